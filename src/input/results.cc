#include "input/results.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "input/event_pipe.h"
#include "input/scope_feed.h"

namespace aclprof {
namespace {

template <typename Item>
void SortBy(std::vector<Item>& items, int64_t Item::*time) {
  std::stable_sort(items.begin(), items.end(),
                   [=](const Item& a, const Item& b) { return a.*time < b.*time; });
}

// It drives or carries out a collective, and so is no computation.
bool Communicates(const Operator& op) {
  return op.kind == OperatorKind::kHccl || op.name.ends_with("AivKernel") ||
         op.name.ends_with("AicpuKernel");
}

// Takes from a sorted list, up to a time.
template <typename Item>
class Upcoming {
 public:
  Upcoming(const std::vector<Item>& items, int64_t Item::*time) : rest_(items), time_(time) {}

  template <typename Give>
  void GiveUpTo(int64_t ns, Give give) {
    for (; !rest_.empty() && rest_.front().*time_ <= ns; rest_ = rest_.subspan(1))
      give(rest_.front());
  }

 private:
  std::span<const Item> rest_;
  int64_t Item::*time_;
};

}  // namespace

template <typename Visit>
void Results::ForEachTime(Visit visit) {
  const auto spans = [&](auto& items) {
    for (auto& item : items) {
      visit(item.start_ns);
      visit(item.end_ns);
    }
  };
  spans(rows);
  spans(collectives);
  spans(steps);
  spans(calls);
  spans(ranges);
  for (Collective& collective : collectives) {
    spans(collective.tasks);
    visit(collective.launch.host_ns);
  }
  for (Launch& launch : launches) visit(launch.host_ns);
  for (FrequencyChange& change : frequencies) visit(change.host_ns);
  for (UserRange& range : ranges) {
    visit(range.device_start_ns);
    visit(range.device_end_ns);
  }
}

int64_t Results::SinceEpoch(int64_t unix_ns, int64_t epoch_ns) {
  constexpr int64_t kFurthestNs = kMaxTimeNs / 8;
  return static_cast<int64_t>(
      std::clamp<__int128>(__int128{unix_ns} - epoch_ns, -kFurthestNs, kFurthestNs));
}

bool Results::has_operators() const {
  return !collectives.empty() ||
         std::any_of(rows.begin(), rows.end(), [](const Row& row) { return row.op != nullptr; });
}

std::optional<int64_t> Results::FirstOperatorUnixNs() const {
  const auto first =
      std::find_if(rows.begin(), rows.end(), [](const Row& row) { return row.op != nullptr; });
  return first == rows.end() ? std::nullopt : std::optional(first->start_ns + capture.epoch_ns);
}

// The vendor writes a time that it does not know as 0, which would make the run last since 1970.
void Results::DropStrayTimes() {
  if (rows.empty()) return;
  const int64_t middle_ns = rows[rows.size() / 2].start_ns;
  const auto is_stray = [=](const auto& item) {
    return std::abs(item.start_ns - middle_ns) > 365 * kMaxDurationNs;
  };
  impossible_rows += std::erase_if(rows, is_stray) + std::erase_if(collectives, is_stray) +
                     std::erase_if(calls, is_stray) + std::erase_if(ranges, is_stray);
  std::erase_if(steps, is_stray);
  if (is_stray(capture)) capture.start_ns = 0;
}

void Results::Seal() {
  SortBy(rows, &Row::start_ns);
  DropStrayTimes();
  if (impossible_rows != 0) {
    notes.push_back(
        absl::StrCat("left out ", impossible_rows, " row(s) with impossible times or device ids"));
  }
  SortBy(collectives, &Collective::start_ns);
  SortBy(steps, &Step::start_ns);
  SortBy(calls, &ApiRange::end_ns);
  SortBy(ranges, &UserRange::end_ns);

  // Host time counts from the start, because the analysis has no room for Unix times.
  if (capture.start_ns == 0) {
    capture.start_ns = std::min(rows.empty() ? kMaxTimeNs : rows[0].start_ns,
                                collectives.empty() ? kMaxTimeNs : collectives[0].start_ns);
  }
  capture.epoch_ns = std::exchange(capture.start_ns, 0);
  ForEachTime([&](int64_t& ns) { ns = SinceEpoch(ns, capture.epoch_ns); });

  metrics_ = MetricEvaluator::ForTable(metric_columns);
  std::set<uint32_t> ids;
  for (const Row& row : rows) ids.insert(row.device);
  for (const Collective& collective : collectives) ids.insert(collective.device);
  for (const uint32_t id : ids)
    devices_.push_back(
        {.id = id, .name = chip, .task_metrics = metrics_, .total_metrics = metrics_});
  for (std::vector<double>& values : metric_values) values.resize(metric_columns.size(), NAN);
}

Task Results::TaskOf(const Row& row) const {
  Task task{.device = row.device,
            .stream = row.stream,
            .id = row.id,
            .context = row.context,
            .model = row.model,
            .start_ns = row.start_ns,
            .end_ns = row.end_ns,
            .duration_ns = static_cast<double>(row.end_ns - row.start_ns),
            .op = row.op};
  if (row.op != nullptr) task.kernel = row.op->name;  // Results do not name the compiled kernel.
  if (row.type != nullptr) task.host_type = *row.type;
  if (row.collective_type != nullptr) task.collective_type = *row.collective_type;
  task.communicates =
      row.collective_type != nullptr || (row.op != nullptr && Communicates(*row.op));
  if (row.launch != nullptr) task.launch = *row.launch;
  // The tasks of a dynamic-shape model are launched anew in each execution.
  task.launch.in_graph = row.launch != nullptr && row.model != kNoModel &&
                         (row.op == nullptr || !row.op->detailed || row.op->is_static) &&
                         task.host_type != "MODEL_EXECUTE";
  if (row.copy != nullptr) task.copy = *row.copy;
  if (row.metrics != kUnset) {
    task.counters = metrics_.Recover(metric_values[row.metrics].data(), task.duration_ns);
  }
  return task;
}

absl::Status Results::Analyze(EventSink& last, const AnalysisOptions& options,
                              const ReadOptions& read) {
  constexpr size_t kRowsPerProgress = 4096;
  EventPipe pipe(last);
  EventSink& sink = read.pipelined ? pipe : last;
  Analysis analysis(sink, /*make_decoder=*/nullptr, options);
  analysis.OnCapture(capture);
  for (const DeviceInfo& device : devices_) analysis.OnDevice(device);
  for (const std::string& note : notes) analysis.OnNote(note);
  for (const Operator& op : operators.all()) sink.OnOperator(op);
  for (const FrequencyChange& change : frequencies) sink.OnFrequency(change);

  ScopeFeed next_ranges(ranges, sink);
  const std::vector<Step> chosen =
      options.step_range.empty() ? steps : next_ranges.StepsNamed(options.step_range);
  Upcoming next_steps(chosen, &Step::start_ns);
  Upcoming next_collectives(collectives, &Collective::start_ns);
  Upcoming next_calls(calls, &ApiRange::end_ns);
  const absl::Cleanup before_those_go = [&] { pipe.Abandon(); };
  const auto give_steps_for = [&](int64_t start_ns, const Launch& launch) {
    next_steps.GiveUpTo(std::max(start_ns, launch.host_ns),
                        [&](const Step& step) { analysis.AddStep(step); });
  };
  const auto give_up_to = [&](int64_t ns) {
    next_collectives.GiveUpTo(ns, [&](const Collective& collective) {
      give_steps_for(collective.start_ns, collective.launch);
      analysis.AddCollective(collective);
    });
    if (options.api_ranges)
      next_calls.GiveUpTo(ns, [&](const ApiRange& call) { sink.OnApiRange(call); });
    if (options.user_ranges) next_ranges.GiveUpTo(ns);
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    const Task task = TaskOf(rows[i]);
    give_up_to(task.start_ns);
    give_steps_for(task.start_ns, task.launch);
    analysis.AddTask(task);
    if (i % kRowsPerProgress == 0 && read.on_progress) {
      read.on_progress(static_cast<double>(i) / static_cast<double>(rows.size()));
    }
  }
  give_up_to(INT64_MAX);
  give_steps_for(INT64_MAX, {});
  analysis.Finish();
  return absl::OkStatus();
}

}  // namespace aclprof
