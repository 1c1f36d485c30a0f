#pragma once

#include <map>
#include <optional>

#include "report/advice/device_log.h"
#include "report/roofline/shapes.h"

namespace aclprof::report {

// Knows one device's cores, and their frequency during each operator.
//
// A table does not name its chip, but a kernel's cycles over its core time are its blocks times the
// frequency, as long as each block has a core to itself.
class CoreClock {
 public:
  void Describe(const DeviceInfo& device);
  void AddChange(const FrequencyChange& change);
  // Tasks come in order of start. Zero is unknown.
  uint32_t MhzOf(const Task& task, const Shape& shape);
  // Also clears the frequencies that turn out to be wrong.
  Cores Finish(std::vector<Activity>& activities, const Shapes& shapes) const;

 private:
  struct Side {
    std::optional<size_t> cycles_column;
    std::optional<size_t> time_column;
    std::map<uint32_t, uint32_t> highest_mhz;  // As the counters imply, by blocks.

    uint32_t Measure(const double* values, uint32_t blocks);
  };

  Cores cores_;
  Side cube_;
  Side vector_;
  std::map<int64_t, uint32_t> changes_;  // Those that no task has reached.
  uint32_t mhz_ = 0;
  uint32_t highest_change_mhz_ = 0;
};

}  // namespace aclprof::report
