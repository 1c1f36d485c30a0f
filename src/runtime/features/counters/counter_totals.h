#pragma once

#include <map>

#include "runtime/engine/listener.h"
#include "runtime/features/counters/counter_catalog.h"

namespace aclprof {

// The listener that adds up samples, or the counters of tasks. Every call needs the collector's
// lock.
class CounterTotals : public Listener {
 public:
  void Reset();
  double Value(const CounterChoice& choice) const;

 private:
  static constexpr uint32_t kAllCores = UINT32_MAX;

  // By frequency, since a cycle is not always the same time.
  using Cycles = std::map<uint32_t, TaskCounters>;

  void OnTask(const Task& task) override;
  void OnCoreSample(const CoreSample& sample) override;
  void OnFrequency(const FrequencyChange& change) override { mhz_[change.device] = change.mhz; }
  void OnPass(int64_t read_ns, const LossCounts& losses) override;

  std::map<std::pair<uint32_t, uint32_t>, Cycles> by_core_;  // By device, then core or kAllCores.
  std::map<uint32_t, uint32_t> mhz_;                         // The latest, by device.
  uint64_t lost_ = 0;
  uint64_t lost_before_ = 0;  // At the last Reset.
};

}  // namespace aclprof
