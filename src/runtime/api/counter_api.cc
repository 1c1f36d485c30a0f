// The calls of acl_prof_counters.h.
#include <set>

#include "acl/acl_prof_counters.h"
#include "base/status_macros.h"
#include "runtime/engine/errors.h"
#include "runtime/features/counters/counter_session.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

struct aclprofxCounters {
  explicit aclprofxCounters(MetricRequest metrics)
      : session(Runtime::Get().engine(), std::move(metrics)) {}

  CounterSession session;
  std::map<uint32_t, CounterCatalog> catalogs;  // By the user's device id.
  std::vector<CounterChoice> choices;
  DeviceSet devices = 0;
};

namespace {

constexpr uint32_t kDefaultPeriodMs = 10;

static_assert(ACLPROFX_COUNTER_SUMMED == static_cast<int>(Aggregation::kSum) &&
              ACLPROFX_COUNTER_AVERAGED == static_cast<int>(Aggregation::kAverage) &&
              ACLPROFX_COUNTER_LAST == static_cast<int>(Aggregation::kLast));

absl::Status NullCounterArgument() { return absl::InvalidArgumentError("an argument is null"); }

const char* InternText(const std::string& text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return texts.insert(text).first->c_str();
}

absl::StatusOr<MetricRequest> MetricRequestOf(const aclprofxCounterConfig& config) {
  if (config.size < sizeof config) {
    return absl::InvalidArgumentError("set the struct's size field to its sizeof");
  }
  if (config.group == nullptr || *config.group == 0 || config.metrics == nullptr ||
      config.metricCount == 0) {
    return absl::InvalidArgumentError("name a group and at least one metric");
  }
  MetricRequest request{.name = config.group};
  if (config.mode == ACLPROFX_COUNTERS_BY_TIME) {
    ASSIGN_OR_RETURN(request.sample_period_ms, SamplingPeriodMs(config.periodNs, kDefaultPeriodMs));
  } else if (config.mode != ACLPROFX_COUNTERS_BY_TASK) {
    return absl::InvalidArgumentError("the mode is unknown");
  } else if (config.periodNs != 0) {
    return absl::InvalidArgumentError("counting by task has no period");
  }
  return request;
}

absl::Status AddCounter(aclprofxCounters& counters, const char* text) {
  if (text == nullptr) return NullCounterArgument();
  ASSIGN_OR_RETURN(const CounterName name, ParseCounterName(text));
  if (!counters.catalogs.contains(name.device)) {
    ASSIGN_OR_RETURN(
        CounterCatalog catalog,
        MakeCounterCatalog(Runtime::Get().engine(), name.device, counters.session.metrics()));
    counters.devices |= DeviceBit(catalog.device.id);
    counters.catalogs.emplace(name.device, std::move(catalog));
  }
  ASSIGN_OR_RETURN(const CounterChoice choice,
                   ChooseCounter(counters.catalogs.at(name.device), name));
  counters.choices.push_back(choice);
  return absl::OkStatus();
}

}  // namespace

aclError aclprofxListCounterGroups(uint32_t deviceId, const char** groups, size_t capacity,
                                   size_t* count) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (count == nullptr || (groups == nullptr && capacity != 0)) return NullCounterArgument();
    ASSIGN_OR_RETURN(const uint32_t id, Runtime::Get().engine().ToDriverId(deviceId));
    ASSIGN_OR_RETURN(const DeviceInfo device, GetBackend().Describe(id, nullptr));
    const std::vector<std::string> all = GetBackend().MetricGroups(device);
    *count = all.size();
    for (size_t i = 0; i < std::min(capacity, all.size()); ++i) groups[i] = InternText(all[i]);
    return absl::OkStatus();
  });
}

aclError aclprofxListCounters(uint32_t deviceId, const char* group, aclprofxCounterInfo* metrics,
                              size_t capacity, size_t* count) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (count == nullptr || (metrics == nullptr && capacity != 0)) return NullCounterArgument();
    if (group == nullptr || *group == 0) return absl::InvalidArgumentError("name a group");
    ASSIGN_OR_RETURN(const CounterCatalog catalog,
                     MakeCounterCatalog(Runtime::Get().engine(), deviceId,
                                        {.name = group, .sample_period_ms = kDefaultPeriodMs}));
    *count = catalog.metrics.size();
    for (size_t i = 0; i < std::min(capacity, *count); ++i) {
      const CounterMetric& metric = catalog.metrics[i];
      metrics[i] = {InternText(metric.name), InternText(metric.unit),
                    InternText(metric.column.formula),
                    static_cast<uint32_t>(metric.column.aggregation)};
    }
    return absl::OkStatus();
  });
}

aclError aclprofxCreateCounters(const aclprofxCounterConfig* config, aclprofxCounters** counters) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (config == nullptr || counters == nullptr) return NullCounterArgument();
    ASSIGN_OR_RETURN(MetricRequest request, MetricRequestOf(*config));
    auto made = std::make_unique<aclprofxCounters>(std::move(request));
    for (const char* text : std::span(config->metrics, config->metricCount)) {
      RETURN_IF_ERROR(AddCounter(*made, text));
    }
    *counters = made.release();
    return absl::OkStatus();
  });
}

void aclprofxDestroyCounters(aclprofxCounters* counters) {
  if (counters == nullptr) return;
  aclprofxStopCounters(counters);
  delete counters;
}

aclError aclprofxStartCounters(aclprofxCounters* counters) {
  return AbiCall(__func__, [&] {
    return counters != nullptr ? counters->session.Start(counters->devices) : NullCounterArgument();
  });
}

aclError aclprofxReadCounters(aclprofxCounters* counters, double* values, size_t capacity) {
  return AbiCall(__func__, [&] {
    if (counters == nullptr || values == nullptr) return NullCounterArgument();
    if (capacity < counters->choices.size()) {
      return absl::InvalidArgumentError("there are more metrics than there is room for");
    }
    return counters->session.Read(counters->choices, values);
  });
}

aclError aclprofxResetCounters(aclprofxCounters* counters) {
  return AbiCall(__func__, [&] {
    return counters != nullptr ? counters->session.Reset() : NullCounterArgument();
  });
}

aclError aclprofxStopCounters(aclprofxCounters* counters) {
  return AbiCall(__func__, [&] {
    return counters != nullptr ? counters->session.Stop() : NullCounterArgument();
  });
}
