#include "report/advice/core_clock.h"

#include <algorithm>
#include <cmath>

namespace aclprof::report {

void CoreClock::Describe(const DeviceInfo& device) {
  cores_ = {device.cube_cores, device.vector_cores, device.core_mhz, device.core_mhz};
  const std::vector<MetricColumn>& columns = device.task_metrics.columns();
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = columns[i].name;
    if (name == "aic_total_cycles" || name == "total_cycles") cube_.cycles_column = i;
    if (name == "aicore_time(us)") cube_.time_column = i;
    if (name == "aiv_total_cycles") vector_.cycles_column = i;
    if (name == "aiv_time(us)") vector_.time_column = i;
  }
}

void CoreClock::AddChange(const FrequencyChange& change) {
  constexpr size_t kMaxChanges = 1 << 20;
  if (changes_.size() < kMaxChanges) changes_[change.host_ns] = change.mhz;
  highest_change_mhz_ = std::max(highest_change_mhz_, change.mhz);
}

uint32_t CoreClock::Side::Measure(const double* values, uint32_t blocks) {
  constexpr double kLeastMicroseconds = 5;  // A shorter time has too few digits.
  constexpr double kMostMhz = 10'000;
  if (!cycles_column || !time_column || blocks == 0) return 0;
  const double us = values[*time_column];
  const double exact = values[*cycles_column] / (us * blocks);
  if (!(us >= kLeastMicroseconds && exact > 0 && exact < kMostMhz)) return 0;
  const auto mhz = static_cast<uint32_t>(10 * std::lround(exact / 10));
  highest_mhz[blocks] = std::max(highest_mhz[blocks], mhz);
  return mhz;
}

uint32_t CoreClock::MhzOf(const Task& task, const Shape& shape) {
  for (; !changes_.empty() && changes_.begin()->first <= task.start_ns;
       changes_.erase(changes_.begin())) {
    mhz_ = changes_.begin()->second;
  }
  const bool on_cores = shape.on_cube_cores() || shape.on_vector_cores();
  if (!on_cores) return shape.kind == OperatorKind::kInvalid ? mhz_ : 0;
  if (!task.counters || task.counters->values == nullptr) return mhz_;
  const uint32_t measured =
      (shape.on_vector_cores() ? vector_ : cube_).Measure(task.counters->values, shape.blocks);
  return mhz_ != 0 ? mhz_ : measured;
}

Cores CoreClock::Finish(std::vector<Activity>& activities, const Shapes& shapes) const {
  Cores cores = cores_;
  for (const Activity& activity : activities) cores.top_mhz = std::max(cores.top_mhz, activity.mhz);
  if (cores_.cube != 0) return cores;

  // With more blocks than cores, the frequency seems to be a half or less.
  const auto count = [&](const Side& side) {
    uint32_t most = 0;
    for (const auto& [blocks, mhz] : side.highest_mhz) {
      if (mhz > 0.6 * cores.top_mhz) most = blocks;
    }
    return most;
  };
  const uint32_t rated_mhz = std::max(cores.top_mhz, highest_change_mhz_);
  cores = {count(cube_), count(vector_), rated_mhz, rated_mhz, /*inferred=*/true};
  for (Activity& activity : activities) {
    if (activity.mhz == 0 || highest_change_mhz_ != 0) continue;
    const Shape& shape = shapes[activity.id];
    if (shape.blocks > (shape.on_vector_cores() ? cores.vector : cores.cube)) activity.mhz = 0;
  }
  return cores;
}

}  // namespace aclprof::report
