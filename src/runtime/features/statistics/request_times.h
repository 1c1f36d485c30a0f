#pragma once

#include "analysis/events.h"
#include "analysis/queue.h"
#include "runtime/features/statistics/snapshot.h"

namespace aclprof {

// The histograms of requests. Their events come from several threads, and so are put in order
// first.
class RequestTimes {
 public:
  void Add(const RequestEvent& event);
  // Takes in the events before this time.
  void SweepTo(int64_t ns);
  void AppendTo(std::vector<LiveSeries>& series) const;

 private:
  static constexpr size_t kMaxHeld = 1 << 15;
  static constexpr size_t kMaxOpen = 1 << 15;

  struct Event {
    int64_t host_ns;
    uint64_t key;
    Declaration kind;
    uint32_t tokens;
  };
  struct Request {
    int64_t arrival_ns;
    int64_t first_token_ns = 0;
    uint64_t tokens = 0;
    bool served = false;
  };

  void TakeFirst();

  SortedQueue<Event, &Event::host_ns> held_;
  CountedMap<uint64_t, Request, MemoryUse::kStatistics> open_;
  bool any_ = false;
  MetricValue requests_;
  MetricValue first_tokens_;
  MetricValue tokens_;
  MetricValue queueing_;
};

}  // namespace aclprof
