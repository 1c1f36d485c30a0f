#include "runtime/extensions.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/warn.h"
#include "runtime/lifecycle.h"

namespace aclprof {
namespace {

void WarnUnlessOk(const char* what, const absl::Status& status) {
  if (!status.ok()) Warn(absl::StrCat(what, ": ", status.message()));
}

}  // namespace

Extensions::Extensions(Engine& engine) : environment_(engine.options()), capture_(engine) {
  if (!commands_capture()) return;
  stamps_.emplace();
  armed_ = true;
}

void Extensions::Awaken() {
  if (!is_armed()) return;
  const std::lock_guard lock(mutex_);
  if (!is_armed()) return;
  const absl::Cleanup disarm = [&] { armed_.store(false, std::memory_order_release); };
  ArmExitHandler();
  if (commands_capture()) StartCaptureWhenDue();
}

void Extensions::StartCaptureWhenDue() {
  const auto start_if_due = [this] {
    const int64_t early_ns = loaded_ns_ + environment_.delay_ns - HostNs();
    if (early_ns > 0) return early_ns;
    WarnUnlessOk("no capture", capture_.Start(environment_).status());
    return Ticker::kUntilWoken;
  };
  if (start_if_due() != Ticker::kUntilWoken) delay_.emplace("aclprof-delay", start_if_due);
}

void Extensions::Shutdown() {
  const std::lock_guard lock(mutex_);
  armed_ = false;
  delay_.reset();
  WarnUnlessOk("at exit", capture_.Stop().status());
}

}  // namespace aclprof
