// Distributions over a whole capture.
#pragma once

#include <cmath>

#include "analysis/histogram.h"
#include "export/schema/table.h"
#include "export/wording.h"

namespace aclprof::schema {

// An operator's type and core, or a call's name and level.
using GroupKey = std::pair<std::string, std::string_view>;

// A collective has no core.
inline constexpr auto kShareColumns =
    [](auto& column, uint32_t device, const GroupKey& key, const Histogram& ns, double all_ns) {
  column("Device_id", device);
  column("OP Type", key.first);
  if (!key.second.empty()) column("Core Type", key.second);
  column("Count", ns.count());
  column("Total Time(us)", Duration{ns.sum()});
  column("Min Time(us)", Duration{ns.min()});
  column("Avg Time(us)", Duration{ns.mean()});
  column("Max Time(us)", Duration{ns.max()});
  column("Ratio(%)", all_ns > 0 ? 100 * ns.sum() / all_ns : 0);
};
inline constexpr Table kOpStatistic{"op_statistic", kShareColumns};
inline constexpr Table kCommunicationStatistic{"communication_statistic", kShareColumns};

inline constexpr Table kApiStatistic("api_statistic",
                                     [](auto& column, const GroupKey& key, const Histogram& ns) {
  column("Device_id", Device{});
  column("Level", OrNa(key.second));
  column("API Name", key.first);
  column("Time(us)", Duration{ns.sum()});
  column("Count", ns.count());
  column("Avg(us)", Duration{ns.mean()});
  column("Min(us)", Duration{ns.min()});
  column("Max(us)", Duration{ns.max()});
  column("Variance", ns.variance() / 1e6);
});

inline constexpr double kRecommendedShare = 0.98;

inline constexpr Table kHostCpuUsage("host_cpu_usage", [](auto& column, const CaptureInfo& capture,
                                                          const Histogram& millicpus) {
  column("Device_id", Device{});
  column("Total Cpu Numbers", capture.host_cpus);
  column("Occupied Cpu Numbers", std::llround(std::ceil(millicpus.max() / 1000)));
  column("Recommend Cpu Numbers",
         std::llround(std::ceil(millicpus.Quantile(kRecommendedShare) / 1000)));
});

inline constexpr Table kHostMemUsage("host_mem_usage", [](auto& column, const CaptureInfo& capture,
                                                          const Histogram& kilobytes) {
  column("Device_id", Device{});
  column("Total Memory(KB)", capture.host_memory_bytes / 1024);
  column("Peak Used Memory(KB)", kilobytes.max());
  column("Recommend Memory(KB)", kilobytes.Quantile(kRecommendedShare));
});

}  // namespace aclprof::schema
