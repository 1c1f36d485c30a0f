#include "export/scopes/queue_matcher.h"

#include "absl/strings/ascii.h"

namespace aclprof {
namespace {

// torch_npu writes HcclAllreduce for HcclAllReduce, and an ATB operation's call ends in ::Execute.
uint64_t CallKey(std::string_view name) {
  if (name.ends_with("::Execute")) name = name.substr(0, name.find("::"));
  uint64_t key = 0;
  for (const char c : name) key = key * 131 + static_cast<uint8_t>(absl::ascii_tolower(c));
  return key;
}

}  // namespace

void QueueMatcher::OnScope(const UserRange& range) {
  const std::string_view name = range.label.message;
  // PyTorch's own operators have a namespace.
  if (range.role != UserRange::Role::kOperator || name.find("::") != std::string_view::npos) return;
  const uint64_t key = CallKey(name);
  if (enqueues_.size() == kMaxNames && !enqueues_.contains(key)) return;
  std::deque<Enqueue>& waiting = enqueues_[key];
  if (waiting.size() == kMaxWaiting) waiting.pop_front();
  waiting.push_back({range.thread, range.start_ns});
}

void QueueMatcher::OnCall(const ApiRange& call) {
  if (call.level != kLevelAcl) return;
  std::deque<Call>& calls = consumers_[call.thread].calls;
  if (calls.size() == kMaxWaiting) calls.pop_front();
  calls.push_back({call.name, call.start_ns, call.end_ns});
}

// Calls come as they end, so the one around a launch can follow inner ones that start after it.
void QueueMatcher::Match(const Launch& launch, absl::FunctionRef<void(const Dequeue&)> give) {
  constexpr int64_t kLongestCallNs = 10'000'000;
  const auto found = consumers_.find(launch.thread);
  if (found == consumers_.end()) return;
  Consumer& consumer = found->second;
  std::deque<Call>& calls = consumer.calls;
  for (; !calls.empty() && consumer.matched_until_ns < launch.host_ns; calls.pop_front()) {
    const Call& call = calls.front();
    // The enqueue of a call that is this new may not have come yet.
    if (call.start_ns > launch.host_ns + kLongestCallNs) return;
    const auto named = enqueues_.empty() ? enqueues_.end() : enqueues_.find(CallKey(call.name));
    if (named == enqueues_.end()) continue;
    std::deque<Enqueue>& waiting = named->second;
    // Those that the queue has passed made no call of their name.
    while (!waiting.empty() && waiting.front().ns < consumer.last_enqueue_ns) waiting.pop_front();
    if (waiting.empty() || waiting.front().ns > call.start_ns) continue;
    const Enqueue enqueue = waiting.front();
    waiting.pop_front();
    consumer.last_enqueue_ns = enqueue.ns;
    consumer.matched_until_ns = call.end_ns;
    give({launch.thread, call.start_ns, call.end_ns, enqueue.thread, enqueue.ns});
  }
}

}  // namespace aclprof
