#include "ascend/join/collectives/collectives.h"

#include "analysis/communication.h"

namespace aclprof {

bool CompleteCollective(Collective& collective) {
  std::stable_sort(collective.tasks.begin(), collective.tasks.end(),
                   [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });
  SetBandwidths(collective);
  if (collective.end_ns != 0) return true;
  Coverage span;
  for (const CollectiveTask& task : collective.tasks) {
    if (task.main) span.Add(task.start_ns, task.end_ns);
  }
  collective.start_ns = span.start_ns();
  collective.end_ns = span.end_ns();
  return !span.empty();
}

// A collective in a graph can have several runs under way here, because streams are matched one
// after another. A track joins the first that lacks it, unless that run has lost it.
Collectives::Run& Collectives::RunOf(const TaskParts& parts, int64_t start_ns, int64_t end_ns) {
  HostCollective& host = *parts.collective;
  std::vector<Run*>& runs = runs_of_[&host];
  const auto has_track = [&](const Run* run) { return run->HasEnded(parts.track); };
  auto next = std::find_if(runs.rbegin(), runs.rend(), has_track).base();
  if (next != runs.begin() && end_ns <= next[-1]->end_ns) return *next[-1];
  // Runs follow one another, so one that began before this track ends the claim of those before it.
  while (runs.end() - next > 1 && next[1]->start_ns <= start_ns) ++next;
  if (next != runs.end()) return **next;

  Run& run = runs_[next_run_++];
  run.host = parts.collective;
  run.collective = host.description;
  run.collective.execution = ++host.executions;
  run.start_ns = run.end_ns = start_ns;
  runs.push_back(&run);
  return run;
}

Collectives::Run& Collectives::Extend(const TaskParts& parts, int64_t start_ns, int64_t end_ns) {
  Run& run = RunOf(parts, start_ns, end_ns);
  run.start_ns = std::min(run.start_ns, start_ns);
  run.end_ns = std::max(run.end_ns, end_ns);
  run.since = context_.waits.now();
  return run;
}

void Collectives::Add(const TaskParts& parts, const CollectiveTask& task) {
  Extend(parts, task.start_ns, task.end_ns).collective.tasks.push_back(task);
}

void Collectives::AddLate(const TaskParts& parts, const CollectiveTask& task) {
  if (const auto runs = runs_of_.find(parts.collective.get()); runs != runs_of_.end()) {
    // Its own run may have been given while an earlier one waits for a lost track.
    const auto run = std::find_if(runs->second.rbegin(), runs->second.rend(),
                                  [&](const Run* r) { return r->HasEnded(parts.track); });
    if (run != runs->second.rend() && task.start_ns <= (*run)->end_ns) {
      return (*run)->collective.tasks.push_back(task);
    }
  }
  ++context_.losses[Loss::kTasksWithoutCollective];
}

void Collectives::EndTrack(const TaskParts& parts, int64_t start_ns, int64_t end_ns,
                           bool subtasks_left) {
  Run& run = Extend(parts, start_ns, end_ns);
  run.subtasks_left |= subtasks_left;
  if (run.ended.size() <= parts.track) run.ended.resize(parts.collective->tracks);
  if (run.ended[parts.track]) return;
  run.ended[parts.track] = true;
  ++run.tracks_ended;
  run.main_tracks_ended += parts.plain.main;
}

bool Collectives::IsOver(const Run& run, int64_t busy_since_ns) const {
  // What the device logs between the end of one task and the start of the next.
  constexpr int64_t kHandOverNs = 1'000'000;
  if (run.collective.tasks.size() > kMaxTasks) return true;
  if (run.tracks_ended >= run.host->tracks || context_.waits.flushing()) {
    return context_.waits.Waited(run.since,
                                 run.subtasks_left ? WaitClock::kLong : WaitClock::kBrief);
  }
  // A collective can wait for another rank for any length of time, but then a task is running.
  const bool may_be_running =
      run.main_tracks_ended < run.host->main_tracks && busy_since_ns <= run.end_ns + kHandOverNs;
  return !may_be_running && context_.waits.Waited(run.since, WaitClock::kLong);
}

int64_t Collectives::Release(int64_t busy_since_ns) {
  int64_t earliest_ns = INT64_MAX;
  for (auto entry = runs_.begin(); entry != runs_.end();) {
    Run& run = entry->second;
    if (runs_.size() <= kMaxRuns && !IsOver(run, busy_since_ns)) {
      earliest_ns = std::min(earliest_ns, run.start_ns);
      ++entry;
      continue;
    }
    std::vector<Run*>& siblings = runs_of_[run.host.get()];
    siblings.erase(std::find(siblings.begin(), siblings.end(), &run));
    if (siblings.empty()) runs_of_.erase(run.host.get());
    run.collective.model = run.host->description.model;  // Any of its streams can have told.
    if (CompleteCollective(run.collective)) {
      output_.Add(std::move(run.collective));
    } else if (!context_.waits.flushing() || busy_since_ns == INT64_MAX) {
      // Otherwise its main stream may only have yet to end.
      context_.losses[Loss::kTasksWithoutCollective] += run.collective.tasks.size();
    }
    entry = runs_.erase(entry);
  }
  return earliest_ns;
}

}  // namespace aclprof
