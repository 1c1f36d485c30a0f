#include "runtime/features/counters/counter_totals.h"

namespace aclprof {

void CounterTotals::Sums::OnTask(const Task& task) {
  if (!task.counters) return;
  TaskCounters& sum = by_core[{task.device, kAllCores}][task.counters->mhz];
  sum.cube += task.counters->cube;
  sum.vector += task.counters->vector;
}

void CounterTotals::Sums::OnCoreSample(const CoreSample& sample) {
  for (const uint32_t core : {sample.core, kAllCores}) {
    TaskCounters& sum = by_core[{sample.device, core}][sample.mhz];
    (sample.side == CoreSide::kVector ? sum.vector : sum.cube) += sample.counters;
  }
}

void CounterTotals::Sums::OnFrequency(const FrequencyChange& change) {
  mhz[change.device] = change.mhz;
}

void CounterTotals::Reset() {
  sums_.by_core.clear();
  lost_before_ = Lost();
}

uint64_t CounterTotals::Lost() const {
  using enum Loss;
  uint64_t lost = 0;
  for (const Loss cause : {kDeviceRecordsDropped, kDeviceSequenceGaps, kTasksNeverSeen,
                           kTasksWithoutCounters, kCountersWithoutTask, kBlockCountersMissing}) {
    lost += analysis_.losses()[cause];
  }
  return lost;
}

double CounterTotals::Value(const CounterChoice& choice) const {
  const CounterCatalog& catalog = *choice.catalog;
  const MetricColumn& column = choice.column();
  if (choice.metric == catalog.losses()) return static_cast<double>(Lost() - lost_before_);
  if (column.aggregation == Aggregation::kLast) {
    const auto mhz = sums_.mhz.find(catalog.device.id);
    return mhz != sums_.mhz.end() ? mhz->second : catalog.device.core_mhz;
  }
  const auto found = sums_.by_core.find({catalog.device.id, choice.core.value_or(kAllCores)});
  if (found == sums_.by_core.end()) return 0;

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
