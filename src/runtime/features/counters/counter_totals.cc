#include "runtime/features/counters/counter_totals.h"

namespace aclprof {

void CounterTotals::OnTask(const Task& task) {
  if (!task.counters) return;
  TaskCounters& sum = by_core_[{task.device, kAllCores}][task.counters->mhz];
  sum.cube += task.counters->cube;
  sum.vector += task.counters->vector;
}

void CounterTotals::OnCoreSample(const CoreSample& sample) {
  for (const uint32_t core : {sample.core, kAllCores}) {
    TaskCounters& sum = by_core_[{sample.device, core}][sample.mhz];
    (sample.side == CoreSide::kVector ? sum.vector : sum.cube) += sample.counters;
  }
}

void CounterTotals::Reset() {
  by_core_.clear();
  lost_before_ = lost_;
}

void CounterTotals::OnPass(int64_t /*read_ns*/, const LossCounts& losses) {
  using enum Loss;
  lost_ = 0;
  for (const Loss cause : {kDeviceRecordsDropped, kDeviceSequenceGaps, kTasksNeverSeen,
                           kTasksWithoutCounters, kCountersWithoutTask, kBlockCountersMissing}) {
    lost_ += losses[cause];
  }
}

double CounterTotals::Value(const CounterChoice& choice) const {
  const CounterCatalog& catalog = *choice.catalog;
  const MetricColumn& column = choice.column();
  if (choice.metric == catalog.losses()) return static_cast<double>(lost_ - lost_before_);
  if (column.aggregation == Aggregation::kLast) {
    const auto mhz = mhz_.find(catalog.device.id);
    return mhz != mhz_.end() ? mhz->second : catalog.device.core_mhz;
  }
  const auto found = by_core_.find({catalog.device.id, choice.core.value_or(kAllCores)});
  if (found == by_core_.end()) return 0;

  std::vector<double> values(catalog.device.total_metrics.columns().size());
  const auto evaluate = [&](const TaskCounters& counters) {
    catalog.device.total_metrics.Evaluate(counters, 0, values);
    return values[choice.metric];
  };
  TaskCounters all;
  double sum = 0, time = 0, over_time = 0;
  for (auto [mhz, counters] : found->second) {
    counters.mhz = mhz != 0 ? mhz : catalog.device.core_mhz;
    const CoreCounters& side = column.side == CoreSide::kVector ? counters.vector : counters.cube;
    const double us = static_cast<double>(side.cycles) / counters.mhz;
    const double value = evaluate(counters);
    sum += value;
    time += us;
    over_time += value * us;
    all.cube += counters.cube;
    all.vector += counters.vector;
  }
  if (column.aggregation == Aggregation::kSum) return sum;
  if (column.unit == MetricUnit::kGigabytesPerSecond) return time > 0 ? over_time / time : 0;
  return evaluate(all);  // A ratio of sums, not a mean of ratios.
}

}  // namespace aclprof
