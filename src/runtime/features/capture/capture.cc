#include "runtime/features/capture/capture.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/capture_directory.h"
#include "collector/loss_totals.h"
#include "runtime/engine/errors.h"

namespace aclprof {
namespace {

absl::Status AsFileError(const absl::Status& status) {
  return AclError(ACL_ERROR_INVALID_FILE, status.message());
}

// Of the causes that leave something out of a capture.
std::string DescribeLosses(const LossCounts& before, const LossCounts& after) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kLossCount; ++i) {
    if (kLossCauses[i].stage != LossStage::kRecording) continue;
    const uint64_t count = after.counts[i] - before.counts[i];
    if (count != 0) parts.push_back(absl::StrCat(count, " ", Absl(kLossCauses[i].meaning)));
  }
  return absl::StrJoin(parts, "; ");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Capture>> Capture::Start(Engine& engine, const Options& options,
                                                        CaptureSpec spec) {
  absl::StatusOr<std::filesystem::path> directory = MakeCaptureDirectory(spec.parent);
  if (!directory.ok()) return AsFileError(directory.status());
  std::unique_ptr<Capture> capture(new Capture(engine, std::move(spec), *directory));
  const absl::Status status = capture->Begin(options);
  if (status.ok()) {
    engine.set_capture_path(*directory);
    return capture;
  }
  capture->Discard();
  std::error_code ignored;
  std::filesystem::remove_all(*directory, ignored);
  return status;
}

absl::Status Capture::Begin(const Options& options) {
  engine_.Attach().IgnoreError();  // The capture names its backend, if there is one.
  absl::StatusOr<PoolRef> pool = engine_.MakeFilePool(directory_ / rings::kFileName);
  if (!pool.ok()) {
    spec_.notes.push_back(absl::StrCat("if this process is killed, its last second will be lost: ",
                                       pool.status().message()));
    pool = engine_.MakeMemoryPool();
    RETURN_IF_ERROR(pool.status());
  }
  // The rings are on the same disk, and so count against the limit, up to half of it.
  uint64_t limit = spec_.storage_limit != 0 ? spec_.storage_limit : options.storage_limit;
  limit -= std::min(limit, options.memory_limit) / 2;

  info_ = DescribeProcess(GetBackend().kind(), spec_.mask);
  info_.step_range = options.step_range;
  losses_before_ = g_loss_totals.Read();
  recorder_.emplace(info_, *pool, engine_.collector());
  if (absl::Status started = recorder_->Start(directory_, limit); !started.ok()) {
    recorder_.reset();
    return started;
  }
  for (const std::string& note : spec_.notes) recorder_->OnNote(note);
  BoundBySteps(options);

  ASSIGN_OR_RETURN(
      registration_,
      engine_.Add({&*recorder_, steps_ ? &*steps_ : nullptr, *std::move(pool)}, spec_.request));
  engine_.collector().Drain([&] { recorder_->Cut(); });
  if (const absl::Status written = recorder_->Sync(); !written.ok()) return AsFileError(written);
  if (spec_.host.process != 0 || spec_.host.system != 0) {
    RETURN_IF_ERROR(host_sampler_.emplace(spec_.host, engine_.collector()).Start());
  }
  if (!spec_.notes.empty()) Warn(absl::StrJoin(spec_.notes, "; "));
  if (options.duration_ns == 0 && options.record_steps == 0) return absl::OkStatus();
  const int64_t deadline_ns = options.duration_ns != 0 ? HostNs() + options.duration_ns : INT64_MAX;
  return bounds_.Start("aclprof-bounds", [this, deadline_ns] { return EndIfDue(deadline_ns); });
}

void Capture::BoundBySteps(const Options& options) {
  if (options.skip_steps == 0 && options.record_steps == 0) return;
  steps_.emplace(options.step_range, options.skip_steps, options.record_steps,
                 [this] { recorder_->CatchUp(); });
  if (options.skip_steps != 0) recorder_->HoldBack();
}

// Returns how soon to call again.
int64_t Capture::EndIfDue(int64_t deadline_ns) {
  constexpr int64_t kStepPollNs = 20 * kMillisecond;
  const std::lock_guard lock(mutex_);
  const int64_t left_ns = deadline_ns - HostNs();
  if (!ended_ && (left_ns <= 0 || (steps_ && steps_->done()))) ended_ = End();
  if (ended_) return Ticker::kUntilWoken;
  return steps_ ? std::min(left_ns, kStepPollNs) : left_ns;
}

bool Capture::has_ended() {
  const std::lock_guard lock(mutex_);
  return ended_.has_value();
}

absl::Status Capture::AddDevices(DeviceSet devices) {
  const std::lock_guard lock(mutex_);
  DeviceRequest request = spec_.request;
  request.devices |= devices;
  if (ended_ || request.devices == spec_.request.devices) return absl::OkStatus();
  RETURN_IF_ERROR(registration_.Change(request));
  spec_.request = request;
  return absl::OkStatus();
}

absl::Status Capture::Stop() {
  bounds_.Stop();
  return ended_ ? *ended_ : End();
}

void Capture::NoteStepWindow() {
  constexpr char kNoSteps[] = "the capture ended before the steps that it was to record";
  info_.step_window = steps_->Window();
  steps_.reset();
  if (info_.step_window) return recorder_->OnCapture(info_);
  recorder_->OnNote(kNoSteps);
  Warn(kNoSteps);
}

// Waits for the writer, so that nothing appears in the directory afterwards.
void Capture::Discard() {
  host_sampler_.reset();
  registration_.End().IgnoreError();
  if (recorder_) recorder_->Close().IgnoreError();
}

absl::Status Capture::End() {
  host_sampler_.reset();
  absl::Status status = registration_.End();
  if (!status.ok()) recorder_->OnNote(Std(status.message()));
  if (steps_) NoteStepWindow();
  status.Update(recorder_->Close());
  recorder_.reset();

  const std::string lost = DescribeLosses(losses_before_, g_loss_totals.Read());
  if (!status.ok()) {
    return absl::DataLossError(absl::StrCat(
        directory_.native(), " is incomplete: ", status.message(), lost.empty() ? "" : "; ", lost));
  }
  if (!lost.empty()) Warn(absl::StrCat(directory_.native(), " lacks ", lost));
  return absl::OkStatus();
}

}  // namespace aclprof
