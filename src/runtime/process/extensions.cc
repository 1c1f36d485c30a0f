#include "runtime/process/extensions.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/warn.h"
#include "hal/exit_handler.h"

namespace aclprof {
namespace {

void WarnUnlessOk(const char* what, const absl::Status& status) {
  if (!status.ok()) Warn(absl::StrCat(what, ": ", status.message()));
}

bool WantsStats(const Options& options) { return options.stats || !options.stats_file.empty(); }

}  // namespace

Extensions::Extensions(Engine& engine, int64_t loaded_ns)
    : engine_(engine),
      environment_(engine.options()),
      loaded_ns_(loaded_ns),
      capture_(engine),
      statistics_(engine),
      flight_(engine),
      control_(engine, capture_, flight_, statistics_) {
  pending_ = commands_capture() || WantsStats(environment_) ||
             !environment_.flight_output.empty() || environment_.control;
  if (pending_) stamps_.emplace();
}

// The environment says which features to start. They take the current options, which the program
// may have changed since.
void Extensions::StartPending() {
  if (!has_pending()) return;
  const std::lock_guard lock(mutex_);
  if (!has_pending()) return;
  const absl::Cleanup mark_started = [&] { pending_.store(false, std::memory_order_release); };
  ArmExitHandler();
  const Options options = engine_.options();
  if (commands_capture()) StartCaptureWhenDue(options);
  if (WantsStats(environment_)) WarnUnlessOk("no statistics", statistics_.Start(options));
  if (!environment_.flight_output.empty())
    WarnUnlessOk("no flight recorder", flight_.Start(options));
  if (environment_.control) WarnUnlessOk("no control", control_.Start());
}

void Extensions::StartCaptureWhenDue(const Options& options) {
  const auto start_if_due = [this, options] {
    const int64_t early_ns = loaded_ns_ + options.delay_ns - HostNs();
    if (early_ns > 0) return early_ns;
    WarnUnlessOk("no capture", capture_.Start(options).status());
    return Ticker::kUntilWoken;
  };
  if (start_if_due() == Ticker::kUntilWoken) return;
  WarnUnlessOk("no capture", delay_.Start("aclprof-delay", start_if_due));
}

void Extensions::Shutdown() {
  const std::lock_guard lock(mutex_);
  pending_ = false;
  delay_.Stop();
  control_.Stop();
  WarnUnlessOk("at exit", capture_.Stop().status());
  WarnUnlessOk("at exit", flight_.Stop());
  WarnUnlessOk("at exit", statistics_.Stop());
}

}  // namespace aclprof
