#include "runtime/interop/papi.h"

#include <dlfcn.h>

#include <bit>
#include <cmath>
#include <deque>

#include "absl/strings/str_cat.h"
#include "base/loader.h"
#include "base/status_macros.h"
#include "base/warn.h"
#include "runtime/engine/errors.h"
#include "runtime/features/counters/counter_session.h"

namespace aclprof {
namespace {

// The part of libsde that we use. It is opened at run time, so that only its users need it.
struct SdeLibrary {
  static constexpr int kDelta = 0, kInstant = 0x10;
  static constexpr int kLongLong = 0, kDouble = 2;

  void* (*init)(const char* library);
  int (*add)(void* handle, const char* event, int mode, int type, long long (*read)(void*), void*);
  int (*describe)(void* handle, const char* event, const char* description);
};

absl::StatusOr<SdeLibrary> OpenSde() {
  // Globally, because that is where PAPI looks for it.
  void* library = OpenLibrary("libsde.so.1", RTLD_LAZY | RTLD_GLOBAL);
  SdeLibrary sde{};
  const auto bind = [&]<typename Function>(const char* name, Function*& function) {
    return (function = reinterpret_cast<Function*>(dlsym(library, name))) != nullptr;
  };
  if (library != nullptr && bind("papi_sde_init", sde.init) &&
      bind("papi_sde_register_counter_cb", sde.add) &&
      bind("papi_sde_describe_counter", sde.describe)) {
    return sde;
  }
  return absl::FailedPreconditionError(dlerror());
}

// Never destroyed: PAPI can read until the process ends.
class PapiEvents {
 public:
  PapiEvents(Engine& engine, MetricRequest metrics) : session_(engine, std::move(metrics)) {}

  void Publish(const SdeLibrary& sde, void* handle, uint32_t user_id, CounterCatalog described) {
    const CounterCatalog& catalog = catalogs_.emplace_back(std::move(described));
    for (size_t i = 0; i < catalog.metrics.size(); ++i) {
      const CounterMetric& metric = catalog.metrics[i];
      Event& event = events_.emplace_back(Event{this, {&catalog, i}});
      const bool whole = IsWhole(metric.column);
      const bool summed = metric.column.aggregation == Aggregation::kSum;
      const std::string name = absl::StrCat(metric.name, ":device=", user_id);
      sde.add(handle, name.c_str(), summed ? SdeLibrary::kDelta : SdeLibrary::kInstant,
              whole ? SdeLibrary::kLongLong : SdeLibrary::kDouble, Read, &event);
      const std::string description =
          absl::StrCat(catalog.device.metric_group, ": ", metric.column.name, " = ",
                       metric.column.formula, whole ? "" : " (the bits of a double)");
      sde.describe(handle, name.c_str(), description.c_str());
    }
  }

 private:
  struct Event {
    PapiEvents* owner;
    CounterChoice choice;
  };

  static bool IsWhole(const MetricColumn& column) {
    using enum MetricUnit;
    return column.unit == kCycles || column.unit == kCount || column.unit == kMegahertz;
  }

  // PAPI also calls this when it starts or resets an event. It has no way to take an error.
  static long long Read(void* argument) {
    const Event& event = *static_cast<Event*>(argument);
    double value = 0;
    AbiCall("reading a PAPI event", [&] {
      CounterSession& session = event.owner->session_;
      absl::Status status = session.Include(DeviceBit(event.choice.catalog->device.id));
      if (status.ok()) status = session.Read({&event.choice, 1}, &value);
      if (!status.ok() && !event.owner->warned_.exchange(true, std::memory_order_relaxed)) {
        Warn(absl::StrCat("PAPI events are not being counted: ", status.message()));
      }
      return absl::OkStatus();
    });
    return IsWhole(event.choice.column()) ? std::llround(value) : std::bit_cast<long long>(value);
  }

  CounterSession session_;
  std::deque<CounterCatalog> catalogs_;
  std::deque<Event> events_;
  std::atomic<bool> warned_ = false;  // Relaxed: it publishes nothing.
};

absl::Status PublishEvents(Engine& engine, const Options& options) {
  MetricRequest metrics{.name = options.aic_metrics};
  if (options.aic_sampled) {
    ASSIGN_OR_RETURN(metrics.sample_period_ms, SamplingPeriodMs(0, 1000 / options.aic_hz));
  }
  RETURN_IF_ERROR(engine.Attach().status());
  ASSIGN_OR_RETURN(const SdeLibrary sde, OpenSde());
  static auto* const events = new PapiEvents(engine, metrics);
  void* handle = sde.init("aclprof");
  for (uint32_t user_id = 0; user_id == 0 || engine.ToDriverId(user_id).ok(); ++user_id) {
    ASSIGN_OR_RETURN(CounterCatalog catalog, MakeCounterCatalog(engine, user_id, metrics));
    events->Publish(sde, handle, user_id, std::move(catalog));
  }
  return absl::OkStatus();
}

}  // namespace

void PublishToPapi(Engine& engine) noexcept {
  AbiCall("publishing PAPI events", [&] {
    const Options options = engine.options();
    const absl::Status status = options.papi ? PublishEvents(engine, options) : absl::OkStatus();
    if (!status.ok()) Warn(absl::StrCat("no PAPI events: ", status.message()));
    return absl::OkStatus();
  });
}

}  // namespace aclprof
