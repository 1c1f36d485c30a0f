#include "runtime/features/statistics/request_times.h"

#include "analysis/expected/step_meter.h"

namespace aclprof {

void RequestTimes::Add(const RequestEvent& event) {
  if (event.id.empty()) return;
  any_ = true;
  held_.Push(Event{event.host_ns, RequestKey(event.id), event.kind, event.tokens});
  if (held_.size() < kMaxHeld) return;
  held_.Sort();
  while (held_.size() > kMaxHeld / 2) TakeFirst();
}

void RequestTimes::SweepTo(int64_t ns) {
  held_.Sort();
  while (!held_.empty() && held_.front().host_ns < ns) TakeFirst();
}

void RequestTimes::TakeFirst() {
  const Event event = held_.front();
  held_.Pop();
  if (event.kind == Declaration::kRequestBegin) {
    if (open_.size() == kMaxOpen) open_.clear();  // Their ends are not being declared.
    return void(open_.insert_or_assign(event.key, Request{event.host_ns}));
  }
  const auto found = open_.find(event.key);
  if (found == open_.end()) return;
  Request& request = found->second;
  const auto since = [&](int64_t ns) { return static_cast<double>(event.host_ns - ns); };
  if (event.kind == Declaration::kStepServes) {
    if (!std::exchange(request.served, true)) {
      queueing_.Observe(metrics::kQueueing, since(request.arrival_ns));
    }
  } else if (event.kind == Declaration::kRequestTokens) {
    if (request.tokens == 0 && event.tokens != 0) {
      request.first_token_ns = event.host_ns;
      first_tokens_.Observe(metrics::kFirstTokens, since(request.arrival_ns));
    }
    request.tokens += event.tokens;
  } else {
    requests_.Observe(metrics::kRequests, since(request.arrival_ns));
    if (request.tokens > 1) {
      tokens_.Observe(metrics::kTokens,
                      since(request.first_token_ns) / static_cast<double>(request.tokens - 1));
    }
    open_.erase(found);
  }
}

void RequestTimes::AppendTo(std::vector<LiveSeries>& series) const {
  if (!any_) return;
  series.push_back({&metrics::kRequests, kNoDevice, "", requests_});
  series.push_back({&metrics::kFirstTokens, kNoDevice, "", first_tokens_});
  series.push_back({&metrics::kTokens, kNoDevice, "", tokens_});
  series.push_back({&metrics::kQueueing, kNoDevice, "", queueing_});
}

}  // namespace aclprof
