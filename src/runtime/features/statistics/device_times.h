#pragma once

#include <map>

#include "analysis/events.h"
#include "runtime/features/statistics/snapshot.h"
#include "runtime/features/statistics/thread_states.h"

namespace aclprof {

// Divides each device's time, up to the start of its latest work, into computing, communicating and
// idling by cause. A gap is the host's until the work that ends it was launched.
class DeviceTimes {
 public:
  explicit DeviceTimes(ThreadStates& states) : states_(states) {}

  void Add(const Task& task);
  void Add(const Collective& collective);
  // Accounts for the work that started before this time.
  void SweepTo(int64_t ns);
  void AppendTo(std::vector<LiveSeries>& series) const;

 private:
  static constexpr size_t kMaxHeld = 1 << 15;

  struct Work {
    int64_t start_ns;
    int64_t end_ns;
    int64_t launch_ns;
    uint32_t thread;  // 0 if the launch is unknown.
    bool communicates;
  };
  struct Device {
    SortedQueue<Work, &Work::start_ns> held;
    std::optional<int64_t> swept_ns;
    int64_t computing_until_ns = INT64_MIN;
    int64_t communicating_until_ns = INT64_MIN;
    double computing_ns = 0;
    double communicating_ns = 0;
    double queued_ns = 0;
    double unknown_ns = 0;
    ThreadStates::Times host_ns{};
  };

  void Hold(uint32_t device, int64_t start_ns, int64_t end_ns, const Launch& launch,
            bool communicates);
  void SweepFirst(Device& device);

  ThreadStates& states_;
  std::map<uint32_t, Device> devices_;
};

}  // namespace aclprof
