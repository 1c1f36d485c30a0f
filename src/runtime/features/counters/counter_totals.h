#pragma once

#include <map>

#include "analysis/analysis.h"
#include "collector/consumer.h"
#include "hal/backend.h"
#include "runtime/features/counters/counter_catalog.h"

namespace aclprof {

// The consumer that adds up samples, or the counters of tasks. Every call needs the collector's
// lock.
class CounterTotals : public Consumer {
 public:
  CounterTotals()
      : analysis_(sums_, GetBackend().decoder(), {.api_ranges = false, .user_ranges = false}) {
    Add(analysis_);
  }

  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override {
    logs_ += GetBackend().LogsTasks(channel) ? 1 : 0;
    Consumer::OnChannel(device, channel, records);
  }

  // Grows whenever tasks start or end.
  uint64_t logs() const { return logs_; }
  // Takes in every task that has ended, with or without its counters.
  void Flush() { analysis_.Flush(); }
  // Counts what never completed. No record may follow.
  void Finish() { analysis_.Finish(); }
  void Reset();
  double Value(const CounterChoice& choice) const;

 private:
  static constexpr uint32_t kAllCores = UINT32_MAX;

  // By frequency, since a cycle is not always the same time.
  using Cycles = std::map<uint32_t, TaskCounters>;

  struct Sums : EventSink {
    void OnTask(const Task& task) override;
    void OnCoreSample(const CoreSample& sample) override;
    void OnFrequency(const FrequencyChange& change) override;

    std::map<std::pair<uint32_t, uint32_t>, Cycles> by_core;  // By device, then core or kAllCores.
    std::map<uint32_t, uint32_t> mhz;                         // The latest, by device.
  };

  uint64_t Lost() const;

  Sums sums_;
  Analysis analysis_;
  uint64_t logs_ = 0;
  uint64_t lost_before_ = 0;
};

}  // namespace aclprof
