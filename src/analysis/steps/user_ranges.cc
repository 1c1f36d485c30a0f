#include "analysis/steps/user_ranges.h"

namespace aclprof {
namespace {

using RangeKind = UserRange::Kind;

bool DeclaresStep(const Label& label) {
  return label.payload_type == static_cast<int32_t>(Declaration::kStep);
}

UserRange::Role RoleOf(RangeKind kind, const Label& label) {
  using enum UserRange::Role;
  if (kind != RangeKind::kPushPop) return kRange;
  const auto declared = static_cast<Declaration>(label.payload_type);
  return declared == Declaration::kModule     ? kModule
         : declared == Declaration::kOperator ? kOperator
                                              : kRange;
}

// Depths count modulo 65536.
int DepthAbove(uint32_t depth, uint32_t other) { return static_cast<int16_t>(depth - other); }

}  // namespace

const UserRange& UserRanges::Kept::View() {
  range.label.message = message;
  range.inputs = {};
  if (range.role != UserRange::Role::kOperator) return range;
  const size_t name_bytes = std::min(message.find('\0'), message.size());
  range.inputs = range.label.message.substr(std::min(name_bytes + 1, message.size()));
  range.label.message = range.label.message.substr(0, name_bytes);
  return range;
}

void UserRanges::OnStamp(uint32_t thread, const Stamp& stamp, const Label& label) {
  const int64_t ns = context_.HostNs(kStampClock, stamp.ticks);
  latest_ns_ = std::max(latest_ns_, ns);
  if (stamp.kind == StampKind::kPush) return Push(thread, stamp.id, label, ns);
  if (stamp.kind == StampKind::kPop) return Pop(thread, stamp.id, ns);
  if (stamp.kind == StampKind::kMark) return OnMark(thread, label, ns);
  const bool is_mark = stamp.kind == StampKind::kStreamMark;
  const Key key{is_mark ? RangeKind::kStreamMark : RangeKind::kStartStop, stamp.id};
  Partial& partial = PartialOf(key);
  UserRange& range = partial.kept.range;
  if (stamp.kind != StampKind::kRangeStop) {
    Open(partial.kept, key.first, thread, label, ns);
    partial.started = true;
  }
  if (stamp.kind != StampKind::kRangeStart) {
    range.end_thread = thread;
    range.end_ns = ns;
    partial.stopped = true;
  }
  if (partial.started && partial.stopped)
    Close(partial.kept, range.end_thread, range.end_ns, false);
  Settle(key, partial);
}

void UserRanges::OnMark(uint32_t thread, const Label& label, int64_t ns) {
  const auto kind = static_cast<Declaration>(label.payload_type);
  if (kind == Declaration::kExternalId || kind == Declaration::kNoExternalId) {
    return context_.sink.OnExternalId(
        {thread, ns, label.category,
         kind == Declaration::kExternalId ? std::optional(label.payload) : std::nullopt});
  }
  if (kind < Declaration::kRequestBegin || kind > Declaration::kRequestEnd) {
    if (!context_.options.user_ranges) return;
    return context_.sink.OnUserRange(
        {RangeKind::kMark, label, context_.names.Name(label.domain), thread, thread, 0, 0, ns, ns});
  }
  RequestEvent event{kind, thread, ns, label.message.substr(0, label.message.find('\0'))};
  if (kind == Declaration::kRequestBegin) {
    constexpr uint64_t kLongestWaitNs = uint64_t{1} << 50;
    event.host_ns -= static_cast<int64_t>(std::min(label.payload, kLongestWaitNs));
    event.attributes = label.message.substr(std::min(event.id.size() + 1, label.message.size()));
  } else {
    event.tokens = static_cast<uint32_t>(label.payload);
  }
  context_.sink.OnRequest(event);
}

void UserRanges::ForEachOpen(absl::FunctionRef<void(const UserRange&)> visit) {
  const auto give = [&](Kept& kept) { visit(kept.View()); };
  for (auto& [thread, stack] : stacks_) {
    std::ranges::for_each(std::span(stack.entries).first(stack.size), give);
  }
  for (auto& [key, partial] : partials_) {
    if (partial.started && !partial.stopped) give(partial.kept);
  }
}

void UserRanges::OnDeviceMark(uint64_t index, bool range_edge, uint32_t device, uint32_t stream,
                              int64_t host_ns) {
  if (!context_.options.ordered) return;
  Key key{RangeKind::kStreamMark, static_cast<uint32_t>(index)};
  // Some producers mark a range's edges as plain marks.
  const Key of_range{RangeKind::kStartStop, key.second};
  if (range_edge || (!partials_.contains(key) && partials_.contains(of_range))) key = of_range;
  Partial& partial = PartialOf(key);
  UserRange& range = partial.kept.range;
  if (partial.marks++ == 0) {
    range.device = device;
    range.stream = stream;
    range.device_start_ns = range.device_end_ns = host_ns;
  }
  range.device_start_ns = std::min(range.device_start_ns, host_ns);
  range.device_end_ns = std::max(range.device_end_ns, host_ns);
  Settle(key, partial);
}

Steps::Key UserRanges::StepKey(const UserRange& range) const {
  const bool declared = DeclaresStep(range.label) && context_.options.step_range.empty();
  return {.source = declared ? Step::Source::kDeclared : Step::Source::kUserRange,
          .thread = range.thread,
          .index = uint64_t{range.depth} << 32 | range.id};
}

// Of nested ranges that match, the outermost is the step. Unless the user names any, each call of
// an outermost module is one.
bool UserRanges::IsStep(const UserRange& range, bool in_step) const {
  if (DeclaresStep(range.label) && context_.options.step_range.empty()) return true;
  if (in_step || range.kind == RangeKind::kStreamMark) return false;
  return context_.step_range.empty() ? range.role == UserRange::Role::kModule
                                     : context_.step_range.Match(range.label.message);
}

void UserRanges::Open(Kept& kept, RangeKind kind, uint32_t thread, const Label& label, int64_t ns,
                      bool in_step) {
  kept.range.kind = kind;
  kept.range.role = RoleOf(kind, label);
  kept.range.label = label;
  kept.range.thread = thread;
  kept.range.start_ns = ns;
  kept.message = label.message;
  const UserRange& range = kept.View();
  kept.range.is_step = IsStep(range, in_step);
  kept.in_step = in_step || range.is_step;
  if (range.is_step) steps_.Begin(StepKey(range), ns, range.label.message);
  if (range.role == UserRange::Role::kOperator) cpu_tasks_.Begin(range);
  if (context_.options.user_ranges && kind != RangeKind::kStreamMark) {
    context_.sink.OnScopeBegin(range);
  }
}

void UserRanges::Close(Kept& kept, uint32_t thread, int64_t ns, bool open) {
  kept.range.end_thread = thread;
  kept.range.end_ns = std::max(ns, kept.range.start_ns);
  kept.range.open = open;
  const UserRange& range = kept.View();
  if (range.role == UserRange::Role::kOperator) cpu_tasks_.End(range);
  if (range.is_step && !open) steps_.End(StepKey(range), ns);
  if (context_.options.user_ranges && range.kind != RangeKind::kStreamMark) {
    context_.sink.OnScopeEnd(range);
  }
}

void UserRanges::Give(Kept& kept) {
  if (!context_.options.user_ranges || kept.range.role != UserRange::Role::kRange) return;
  kept.range.domain = context_.names.Name(kept.range.label.domain);
  context_.sink.OnUserRange(kept.View());
}

void UserRanges::Push(uint32_t thread, uint32_t depth, const Label& label, int64_t ns) {
  Stack& stack = stacks_[thread];
  size_t outer = stack.size;
  while (outer > 0 && DepthAbove(depth, stack.entries[outer - 1].range.depth) <= 0) --outer;
  // At the limit the innermost range makes room, which keeps the outer ones right.
  Unwind(stack, std::min(outer, kMaxDepth - 1), ns);
  if (stack.size == stack.entries.size()) stack.entries.emplace_back();
  const bool in_step = stack.size != 0 && stack.entries[stack.size - 1].in_step;
  Kept& kept = stack.entries[stack.size++];
  kept.range.depth = depth;
  Open(kept, RangeKind::kPushPop, thread, label, ns, in_step);
}

void UserRanges::Pop(uint32_t thread, uint32_t depth, int64_t ns) {
  const auto found = stacks_.find(thread);
  if (found == stacks_.end()) return;
  Stack& stack = found->second;
  // The pops of any deeper ranges were lost.
  size_t size = stack.size;
  while (size > 0 && DepthAbove(stack.entries[size - 1].range.depth, depth) > 0) --size;
  Unwind(stack, size, ns);
  if (size == 0 || DepthAbove(stack.entries[size - 1].range.depth, depth) != 0) return;
  Kept& kept = stack.entries[--stack.size];
  Close(kept, thread, ns, false);
  Give(kept);
}

void UserRanges::Unwind(Stack& stack, size_t size, int64_t ns) {
  while (stack.size > size) {
    Kept& kept = stack.entries[--stack.size];
    Close(kept, kept.range.thread, ns, true);
    Give(kept);
  }
}

void UserRanges::ForgetThreads(size_t keep) {
  std::erase_if(stacks_, [](const auto& entry) { return entry.second.size == 0; });
  if (stacks_.size() > keep) {
    std::vector<std::pair<int64_t, uint32_t>> threads;
    threads.reserve(stacks_.size());
    for (const auto& [thread, stack] : stacks_) {
      threads.emplace_back(stack.entries[stack.size - 1].range.start_ns, thread);
    }
    std::sort(threads.begin(), threads.end());
    threads.resize(threads.size() - keep);
    for (const auto& [ns, thread] : threads)
      Unwind(stacks_.extract(thread).mapped(), 0, latest_ns_);
  }
  threads_in_ranges_ = stacks_.size();
}

UserRanges::Partial& UserRanges::PartialOf(Key key) {
  const auto [entry, added] = partials_.try_emplace(key);
  if (added) entry->second.kept.range.id = key.second;
  entry->second.change = ++changes_;
  return entry->second;
}

// Gives it if nothing more can be expected. Ranges of the aclprof calls have no stream.
void UserRanges::Settle(Key key, Partial& partial) {
  if (partial.started && partial.stopped) {
    const bool is_mark = key.first == RangeKind::kStreamMark;
    const bool may_have_marks = is_mark || partial.kept.range.label.domain != 0;
    if (!context_.options.ordered || !may_have_marks || partial.marks >= (is_mark ? 1 : 2)) {
      Give(partial.kept);
      partials_.erase(key);
      return;
    }
  }
  Enqueue(partial.started && !partial.stopped ? running_ : waiting_,
          {key, partial.change, context_.waits.now()});
}

bool UserRanges::IsCurrent(const Arrival& arrival) const {
  const auto found = partials_.find(arrival.key);
  return found != partials_.end() && found->second.change == arrival.change;
}

void UserRanges::Enqueue(Queue<Arrival>& queue, const Arrival& arrival) {
  queue.Push(arrival);
  if (queue.size() < 2 * kMaxStarted) return;
  queue.EraseIf([&](const Arrival& other) { return !IsCurrent(other); });
  while (queue.size() > kMaxStarted) AbandonFirst(queue);
}

void UserRanges::AbandonFirst(Queue<Arrival>& queue) {
  if (IsCurrent(queue.front())) {
    auto node = partials_.extract(queue.front().key);
    Partial& partial = node.mapped();
    if (partial.started && !partial.stopped)
      Close(partial.kept, partial.kept.range.thread, latest_ns_, true);
    if (partial.started) Give(partial.kept);
  }
  queue.Pop();
}

void UserRanges::Release() {
  constexpr size_t kMaxIdleThreads = 256;
  if (stacks_.size() > threads_in_ranges_ + kMaxIdleThreads) ForgetThreads(kMaxThreads);
  const WaitClock::Time wait = marks_expected_ ? WaitClock::kDeviceLag : WaitClock::kLong;
  while (!waiting_.empty() && context_.waits.Waited(waiting_.front().since, wait)) {
    AbandonFirst(waiting_);
  }
}

void UserRanges::Finish(int64_t host_ns) {
  latest_ns_ = std::max(latest_ns_, host_ns);
  ForgetThreads(0);
  while (!running_.empty()) AbandonFirst(running_);
}

}  // namespace aclprof
