#pragma once

#include <functional>
#include <map>
#include <optional>

#include "export/exporter.h"

namespace aclprof {

// The points of each device's frequency: its value at the start, and each change after that. As in
// the vendor's exports, a 910B that the vendor's collector recorded starts at its rated frequency
// if nothing says otherwise, and has a last point at the end.
class FrequencyCurve {
 public:
  FrequencyCurve(const ExportTarget& target, std::function<void(const FrequencyChange&)> on_point);

  void Add(const FrequencyChange& change);
  void Finish();

 private:
  struct Device {
    int64_t start_ns = 0;
    std::optional<int64_t> end_ns;
    uint32_t mhz = 0;  // 0 while unknown.
    bool started = false;
  };

  void Start(uint32_t id, Device& device);

  std::function<void(const FrequencyChange&)> on_point_;
  int64_t start_ns_;
  std::map<uint32_t, Device> devices_;
};

}  // namespace aclprof
