#include "runtime/features/capture/outside_capture.h"

#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/vendor_settings.h"

namespace aclprof {

absl::StatusOr<std::filesystem::path> OutsideCapture::Start(const Options& options,
                                                            bool from_producer) {
  constexpr uint64_t kDefaultFlags =
      ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_MSPROFTX;
  const std::lock_guard lock(mutex_);
  if (capture_ != nullptr && capture_->has_ended()) {
    if (const absl::Status ended = capture_->Stop(); !ended.ok()) Warn(Std(ended.message()));
    capture_.reset();
  }
  if (capture_ != nullptr)
    return AclError(ACL_ERROR_PROF_ALREADY_RUN, "another capture is running");
  const uint64_t mask = EffectiveMask(options.flags.value_or(kDefaultFlags));
  ASSIGN_OR_RETURN(const DeviceRequest request, engine_.RequestFor(options, mask));
  CaptureSpec spec{
      .parent = options.output.empty() ? std::filesystem::current_path() : options.output,
      .mask = mask,
      .request = request,
      .host = {options.host_sys, options.host_sys_usage, options.host_sys_hz},
      .notes = UnservedNotes(mask, {}),
      .from_producer = from_producer};
  ASSIGN_OR_RETURN(auto capture, Capture::Start(engine_, options, std::move(spec)));
  std::filesystem::path directory = capture->directory();  // First, since this can throw.
  capture_ = std::move(capture);
  return directory;
}

absl::StatusOr<std::filesystem::path> OutsideCapture::Stop() {
  const std::lock_guard lock(mutex_);
  const std::unique_ptr<Capture> capture = std::move(capture_);
  if (capture == nullptr) return std::filesystem::path();
  RETURN_IF_ERROR(capture->Stop());
  return capture->directory();
}

}  // namespace aclprof
