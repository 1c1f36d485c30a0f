#include "runtime/process/extensions.h"

#include "base/guarded.h"
#include "base/text.h"
#include "base/warn.h"
#include "hal/exit_handler.h"

namespace aclprof {
namespace {

// One feature's failure must not keep the others from starting or stopping.
void WarnIfFails(const char* what, absl::FunctionRef<absl::Status()> action) {
  const absl::Status status = Guarded(action);
  if (!status.ok()) Warn({what, ": ", Std(status.message())});
}

bool WantsStats(const Options& options) {
  return options.stats || !options.stats_file.empty() || !options.stats_dir.empty() ||
         options.stats_listen;
}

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
  const Options options = engine_.options();  // If this throws, the next call tries again.
  ArmExitHandler();
  if (commands_capture()) WarnIfFails("no capture", [&] { return StartCaptureWhenDue(options); });
  if (WantsStats(environment_))
    WarnIfFails("no statistics", [&] { return statistics_.Start(options); });
  if (!environment_.flight_output.empty())
    WarnIfFails("no flight recorder", [&] { return flight_.Start(options); });
  if (environment_.control) WarnIfFails("no control", [&] { return control_.Start(); });
  pending_.store(false, std::memory_order_release);
}

absl::Status Extensions::StartCaptureWhenDue(const Options& options) {
  const auto start_if_due = [this, options] {
    const int64_t early_ns = loaded_ns_ + options.delay_ns - HostNs();
    if (early_ns > 0) return early_ns;
    WarnIfFails("no capture",
                [&] { return capture_.Start(options, /*from_producer=*/true).status(); });
    return Ticker::kUntilWoken;
  };
  if (start_if_due() == Ticker::kUntilWoken) return absl::OkStatus();
  return delay_.Start("aclprof-delay", start_if_due);
}

void Extensions::Shutdown() {
  const std::lock_guard lock(mutex_);
  pending_ = false;
  delay_.Stop();
  control_.Stop();
  WarnIfFails("at exit", [&] { return capture_.Stop().status(); });
  WarnIfFails("at exit", [&] { return flight_.Stop(); });
  WarnIfFails("at exit", [&] { return statistics_.Stop(); });
  activities_.Shutdown();
}

}  // namespace aclprof
