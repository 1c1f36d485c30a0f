#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "runtime/features/counters/counter_totals.h"

namespace aclprof {

// Counts one group from Start to Stop, and keeps the totals until the next Start. Any thread.
class CounterSession {
 public:
  CounterSession(Engine& engine, MetricRequest metrics)
      : engine_(engine), request_{.metrics = std::move(metrics)} {}

  const MetricRequest& metrics() const { return *request_.metrics; }

  absl::Status Start(DeviceSet devices);
  // Starts if need be, and adds the devices without disturbing the others.
  absl::Status Include(DeviceSet devices);
  absl::Status Read(std::span<const CounterChoice> choices, double* values);
  absl::Status Reset();
  // It has stopped even after an error.
  absl::Status Stop();

 private:
  absl::Status CheckNotForked() const;
  absl::Status StartLocked(DeviceSet devices);
  // Runs `action` once the totals have all finished work.
  absl::Status WithAllWork(absl::FunctionRef<void()> action);

  Engine& engine_;
  std::mutex mutex_;
  DeviceRequest request_;
  std::unique_ptr<CounterTotals> totals_ = std::make_unique<CounterTotals>();
  Registration registration_;  // From Start to Stop.
};

}  // namespace aclprof
