#include "runtime/capture.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/capture_directory.h"
#include "collector/loss_totals.h"
#include "runtime/errors.h"

namespace aclprof {
namespace {

absl::Status AsFileError(const absl::Status& status) {
  return AclError(ACL_ERROR_INVALID_FILE, status.message());
}

// Of the causes that leave something out of a capture.
std::string DescribeLosses(const LossCounts& before, const LossCounts& after) {
  std::vector<std::string> parts;
  for (size_t i = 0; i <= static_cast<size_t>(Loss::kRecordsNotWritten); ++i) {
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
  std::error_code ignored;
  std::filesystem::remove_all(*directory, ignored);
  return status;
}

absl::Status Capture::Begin(const Options& options) {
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

  CaptureInfo info = DescribeProcess(engine_.backend(), spec_.mask);
  info.step_range = options.step_range;
  losses_before_ = g_loss_totals.Read();
  recorder_.emplace(directory_, std::move(info), limit, *pool, engine_.collector());
  for (const std::string& note : spec_.notes) recorder_->OnNote(note);

  absl::Status status = engine_.Add(*recorder_, spec_.request, *std::move(pool));
  if (status.ok()) {
    engine_.collector().Drain([&] { recorder_->Cut(); });
    status = recorder_->Sync();
    if (!status.ok()) {
      status = AsFileError(status);
      engine_.Remove(*recorder_).IgnoreError();
    }
  }
  if (!status.ok()) {
    recorder_->Close().IgnoreError();
    return status;
  }
  if (spec_.host.process != 0 || spec_.host.system != 0) {
    host_sampler_.emplace(spec_.host, engine_.collector());
  }
  if (!spec_.notes.empty()) Warn(absl::StrJoin(spec_.notes, "; "));
  return absl::OkStatus();
}

absl::Status Capture::AddDevices(DeviceSet devices) {
  DeviceRequest request = spec_.request;
  request.devices |= devices;
  if (request.devices == spec_.request.devices) return absl::OkStatus();
  RETURN_IF_ERROR(engine_.Change(*recorder_, request));
  spec_.request = request;
  return absl::OkStatus();
}

absl::Status Capture::Stop() {
  host_sampler_.reset();
  absl::Status status = engine_.Remove(*recorder_);
  if (!status.ok()) recorder_->OnNote(Std(status.message()));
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
