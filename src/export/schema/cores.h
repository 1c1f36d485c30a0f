// The sampled counters and the frequency of AI Cores.
#pragma once

#include "export/schema/table.h"

namespace aclprof::schema {

inline Name CoreType(CoreSide side) { return {side == CoreSide::kCube ? "AIC" : "AIV"}; }

inline constexpr auto kCoreColumns =
    [](auto& column, uint32_t device, CoreSide side, std::string_view core, Metrics metrics) {
  column("Device_id", device);
  column("Core ID", core);
  for (size_t i = 0; i < metrics.columns.size(); ++i) {
    if (metrics.columns[i].side != side) continue;
    const std::string_view name = metrics.columns[i].name;
    const bool prefixed = name.starts_with("aic_") || name.starts_with("aiv_");
    column(name.substr(prefixed ? 4 : 0), metrics.values[i]);
  }
};
inline constexpr Table kCubeUtilization{"ai_core_utilization", kCoreColumns};
inline constexpr Table kVectorUtilization{"ai_vector_core_utilization", kCoreColumns};

inline constexpr Table kDbCoreSums("SAMPLE_PMU_SUMMARY",
                                   [](auto& column, uint32_t device, CoreSide side, uint32_t core,
                                      Name metric, double value) {
  column("deviceId", device);
  column("metric", metric);
  column("value", value);
  column("coreId", core);
  column("coreType", CoreType(side));
});

inline constexpr Table kDbCoreSamples("SAMPLE_PMU_TIMELINE",
                                      [](auto& column, const CoreSample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  column("totalCycle", sample.counters.cycles);
  column("usage", sample.utilization);
  column("freq", sample.mhz, "NUMERIC");
  column("coreId", sample.core);
  column("coreType", CoreType(sample.side));
});

inline constexpr Table kDbFrequencies("AICORE_FREQ",
                                      [](auto& column, const FrequencyChange& point) {
  column("deviceId", point.device);
  column("timestampNs", Time{point.host_ns}, "NUMERIC");
  column("freq", point.mhz);
  column("dieId", -1);
});

}  // namespace aclprof::schema
