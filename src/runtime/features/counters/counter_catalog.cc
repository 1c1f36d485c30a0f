#include "runtime/features/counters/counter_catalog.h"

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

// "aic_mac_time(us)" has the name "aic_mac_time" and the unit "us".
CounterMetric MetricOfColumn(const MetricColumn& column) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(column.name, absl::ByAnyChar("()"));
  return {parts.first, parts.second, column};
}

}  // namespace

absl::StatusOr<CounterCatalog> MakeCounterCatalog(Engine& engine, uint32_t user_id,
                                                  const MetricRequest& request) {
  ASSIGN_OR_RETURN(const uint32_t id, engine.ToDriverId(user_id));
  CounterCatalog catalog;
  ASSIGN_OR_RETURN(catalog.device, GetBackend().Describe(id, &request));
  for (const MetricColumn& column : catalog.device.total_metrics.columns()) {
    catalog.metrics.push_back(MetricOfColumn(column));
  }
  catalog.metrics.push_back(
      MetricOfColumn({"lost_records", CoreSide::kBoth, Aggregation::kSum, MetricUnit::kCount, "",
                      "records known to be missing, on any device"}));
  return catalog;
}

absl::StatusOr<uint32_t> SamplingPeriodMs(uint64_t period_ns, uint32_t default_ms) {
  std::string given = absl::StrCat("a period of ", period_ns, " ns");
  if (period_ns == 0) {
    const absl::string_view text = absl::NullSafeStringView(std::getenv("METRICS_SAMPLING_PERIOD"));
    if (text.empty()) return default_ms;
    given = absl::StrCat("METRICS_SAMPLING_PERIOD=", text);
    if (!absl::SimpleAtoi(text, &period_ns)) period_ns = 0;
  }
  const uint64_t ms = period_ns / kMillisecond;
  if (period_ns % kMillisecond == 0 && ms >= 10 && ms <= 1000) return static_cast<uint32_t>(ms);
  return absl::InvalidArgumentError(
      absl::StrCat("the device cannot serve ", given,
                   "; it samples in whole milliseconds, from 10000000 to 1000000000 ns"));
}

absl::StatusOr<CounterName> ParseCounterName(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  CounterName name{std::string(parts[0])};
  for (size_t i = 1; i < parts.size(); ++i) {
    absl::string_view value = parts[i];
    uint32_t* target = absl::ConsumePrefix(&value, "device=") ? &name.device
                       : absl::ConsumePrefix(&value, "core=") ? &name.core.emplace()
                                                              : nullptr;
    if (target == nullptr || !absl::SimpleAtoi(value, target)) {
      return absl::InvalidArgumentError(
          absl::StrCat("\"", text, "\" is not of the form NAME[:device=N][:core=M]"));
    }
  }
  return name;
}

absl::StatusOr<CounterChoice> ChooseCounter(const CounterCatalog& catalog,
                                            const CounterName& name) {
  const DeviceInfo& device = catalog.device;
  const auto found = absl::c_find_if(catalog.metrics, [&](const CounterMetric& metric) {
    return absl::EqualsIgnoreCase(metric.name, name.metric) ||
           absl::EqualsIgnoreCase(metric.column.name, name.metric);
  });
  if (found == catalog.metrics.end()) {
    std::string message =
        absl::StrCat(device.metric_group, " has no metric \"", name.metric, "\"; it has");
    for (const CounterMetric& metric : catalog.metrics) absl::StrAppend(&message, " ", metric.name);
    return absl::InvalidArgumentError(message);
  }
  if (name.core) {
    const CoreSide side = found->column.side;
    if (device.sample_period_ms == 0 || side == CoreSide::kBoth) {
      return absl::InvalidArgumentError(absl::StrCat(
          found->name, " is not known by core", side == CoreSide::kBoth ? "" : " when by task"));
    }
    const uint32_t cores = side == CoreSide::kCube ? device.cube_cores : device.vector_cores;
    if (*name.core >= cores) {
      return absl::InvalidArgumentError(absl::StrCat("there is no core ", *name.core, " for ",
                                                     found->name, ": the device has ", cores));
    }
  }
  return CounterChoice{&catalog, static_cast<size_t>(found - catalog.metrics.begin()), name.core};
}

}  // namespace aclprof
