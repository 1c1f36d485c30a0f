#include "analysis/steps/steps.h"

namespace aclprof {

void Steps::Begin(const Key& key, int64_t host_ns, std::string_view name, const Step* given) {
  if (key.source < source_) return;
  if (key.source != Step::Source::kUserRange && !context_.options.step_range.empty()) return;
  if (key.source > source_ && !context_.options.every_step_source) {
    source_ = key.source;
    windows_.clear();
    next_index_ = 1;
  }
  const StepWindow wanted = context_.capture.step_window.value_or(StepWindow());
  if (host_ns < wanted.from_ns || host_ns > wanted.to_ns) return;
  uint64_t index = key.index;
  const bool counted = given == nullptr && !Step::IsMarkedOnDevice(key.source);
  if (counted && !context_.options.ordered) index = next_index_++;
  if (given == nullptr && key.source == Step::Source::kModelMarks) {
    // Each model counts its own executions, and a step's number must be unique on the device.
    const auto [last, first] = last_index_.try_emplace(key.device, index);
    index = last->second = first ? index : std::max(index, last->second + 1);
  }
  latest_ids_[static_cast<size_t>(key.source)] = next_id_;
  Windows& windows = windows_[key.device];
  windows.Push(Window{key,
                      {.source = key.source,
                       .id = next_id_++,
                       .index = index,
                       .device = key.device,
                       .model = key.model,
                       .start_ns = host_ns,
                       .end_ns = Context::kEndOfTime,
                       .from_rows = given != nullptr && given->from_rows,
                       .open = true,
                       .closed_ns = Context::kEndOfTime,
                       .thread = key.thread,
                       .name = std::string(name)},
                      !counted || !context_.options.ordered});
  windows.Sort();
  if (windows.size() > (context_.options.ordered ? kMaxPending : 16 * kMaxConcurrent)) {
    ReleaseFirst(windows);
  }
}

void Steps::End(const Key& key, int64_t host_ns) {
  if (key.source != source_ && !context_.options.every_step_source) return;
  Windows& windows = windows_[key.device];
  const std::span<Window> all = windows.items();
  const auto window = std::find_if(all.rbegin(), all.rend(),
                                   [&](const Window& w) { return w.step.open && w.key == key; });
  if (window == all.rend()) return;
  window->step.open = false;
  window->step.end_ns = window->step.closed_ns = std::max(host_ns, window->step.start_ns);
  if (context_.options.ordered) return;
  context_.sink.OnStep(window->step);
  windows.Erase({&*window, 1});
}

void Steps::ForEachOpen(absl::FunctionRef<void(const Step&)> visit) {
  for (auto& [device, windows] : windows_) {
    for (const Window& window : windows.items()) {
      if (window.step.open) visit(window.step);
    }
  }
}

// Each thread's stamps come in batches, so steps are counted only when their order is known.
void Steps::Number(Windows& windows, Window& last) {
  Window* first = &last + 1;
  while (first != &windows.front() && !first[-1].numbered) --first;
  const uint64_t skipped = context_.capture.step_window.value_or(StepWindow()).skipped;
  for (Window& window : std::span(first, &last + 1)) {
    window.step.index = skipped + next_index_++;
    window.numbered = true;
  }
}

// The latest step around the work, but for concurrent ones the one of its own model or thread.
Steps::Window* Steps::Find(const Work& work) {
  const bool marked = Step::IsMarkedOnDevice(source_);
  const auto found = windows_.find(marked ? work.device : kNoDevice);
  if (found == windows_.end()) return nullptr;
  const int64_t ns = marked ? work.start_ns : work.launch_ns;
  Windows& windows = found->second;
  const size_t begun = windows.size() - windows.From(ns + 1).size();
  Window* best = nullptr;
  for (size_t back = 1; back <= std::min(begun, kMaxConcurrent); ++back) {
    Window& window = windows[begun - back];
    if (ns > window.step.end_ns) continue;
    const uint32_t model = window.key.model;
    if (model != kNoModel && work.model != kNoModel && model != work.model) continue;
    if (marked || window.key.thread == work.thread) return &window;
    if (best == nullptr) best = &window;
  }
  return best;
}

StepRef Steps::Add(const Work& work) {
  if (windows_.empty()) return {};
  if (!Step::IsMarkedOnDevice(source_)) {
    int64_t& latest = latest_launch_.try_emplace(work.device, work.launch_ns).first->second;
    latest = std::max(latest, work.launch_ns);
  }
  Window* window = Find(work);
  if (window == nullptr) return {};
  if (!window->numbered) Number(windows_[kNoDevice], *window);
  auto share = std::find_if(window->shares.begin(), window->shares.end(),
                            [&](const Share& s) { return s.device == work.device; });
  if (share == window->shares.end()) {
    share = window->shares.insert(share, Share{.device = work.device, .end_ns = work.end_ns});
  }
  share->end_ns = std::max(share->end_ns, work.end_ns);
  if (work.kind != Work::Kind::kOther) {
    (work.kind == Work::Kind::kComputing ? share->computing : share->communication)
        .Add(work.start_ns, work.end_ns);
    share->either.Add(work.start_ns, work.end_ns);
  }
  if (work.kind == Work::Kind::kReceive) {
    share->bubble_ns =
        std::min(share->bubble_ns + work.end_ns - work.start_ns, Context::kEndOfTime);
  }
  return {window->step.id, window->step.index};
}

void Steps::Reach(uint32_t device, int64_t host_ns) {
  const auto found = windows_.find(device);
  if (found == windows_.end()) return;
  Windows& windows = found->second;
  // A step whose end was lost is given up once this many later ones have begun and been passed.
  const auto done = [&] {
    if (!windows.front().step.open) return windows.front().step.end_ns < host_ns;
    return windows.size() > kMaxConcurrent && StartOf(windows[kMaxConcurrent]) < host_ns;
  };
  while (!windows.empty() && done()) ReleaseFirst(windows);
  if (!context_.waits.flushing()) return;
  while (!windows.empty()) ReleaseFirst(windows);
}

// Streams overlap, so a step's last work can start after the next step's first; but not after work
// that was launched later still.
bool Steps::IsLeftBehind(Windows& windows) const {
  if (windows.size() < 2) return false;
  const Window& first = windows.front();
  const size_t next = first.step.open ? kMaxConcurrent : 1;
  if (windows.size() <= next) return false;
  const int64_t ns = windows[next].step.open ? StartOf(windows.back()) : windows[next].step.end_ns;
  if (windows[next].step.open && next + 1 == windows.size()) return false;
  if (first.shares.empty()) {
    return std::any_of(latest_launch_.begin(), latest_launch_.end(),
                       [=](const auto& latest) { return latest.second > ns; });
  }
  return std::all_of(first.shares.begin(), first.shares.end(),
                     [&](const Share& share) { return latest_launch_.at(share.device) > ns; });
}

void Steps::ReleaseHostSteps(int64_t settled_ns) {
  const auto found = windows_.find(kNoDevice);
  if (found == windows_.end()) return;
  Windows& windows = found->second;
  while (!windows.empty() && (context_.waits.flushing() ||
                              windows.front().step.end_ns < settled_ns || IsLeftBehind(windows))) {
    ReleaseFirst(windows);
  }
}

// A step that never ended is given if it has work, which already points to it.
void Steps::ReleaseFirst(Windows& windows) {
  Number(windows, windows.front());
  const Window& window = windows.front();
  if (window.shares.empty() && !window.step.open) context_.sink.OnStep(window.step);
  for (const Share& share : window.shares) {
    Step step = window.step;
    step.device = share.device;
    if (window.step.open) step.end_ns = step.start_ns;
    if (window.step.open || !Step::IsMarkedOnDevice(step.source))
      step.end_ns = std::max(step.end_ns, share.end_ns);
    const Coverage& either = share.either;
    step.time = {
        .computing_ns = share.computing.covered_ns(),
        .communication_ns = share.communication.covered_ns(),
        .exposed_ns = either.covered_ns() - share.computing.covered_ns(),
        .free_ns = either.end_ns() - either.start_ns() - either.covered_ns(),
        .bubble_ns = share.bubble_ns,
        .preparing_ns = either.empty() ? 0 : either.start_ns() - step.start_ns,
    };
    context_.sink.OnStep(step);
  }
  windows.Pop();
}

}  // namespace aclprof
