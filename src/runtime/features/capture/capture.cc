#include "runtime/features/capture/capture.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/capture_directory.h"
#include "collector/loss_totals.h"
#include "collector/stamp_clock.h"
#include "runtime/engine/errors.h"
#include "runtime/features/capture/clock_files.h"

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
  std::filesystem::path directory = NameCaptureDirectory(spec.parent);
  std::unique_ptr<Capture> capture(new Capture(engine, std::move(spec), directory));
  RETURN_IF_ERROR(capture->Begin(options));
  engine.set_capture_path(std::move(directory));
  return capture;
}

// It still has a recorder only if it failed to start. That leaves no directory.
Capture::~Capture() {
  bounds_.Stop();
  host_sampler_.reset();
  registration_.End().IgnoreError();
  if (recorder_) Guarded([&] { recorder_->Discard(); }).IgnoreError();
}

absl::Status Capture::StartRecorder(const Options& options, PoolRef& pool) {
  absl::StatusOr<PoolRef> made = engine_.MakeSharedPool(info_, directory_);
  if (!made.ok()) {
    spec_.notes.push_back(absl::StrCat("if this process is killed, its last moment will be lost: ",
                                       made.status().message()));
    made = engine_.MakeMemoryPool();
  }
  ASSIGN_OR_RETURN(pool, std::move(made));
  absl::Cleanup undo = [&] {
    if (pool->shared() != nullptr) pool->shared()->Remove();
    recorder_.reset();
  };
  // After a kill, what the rings held joins the segments. So they get up to half of the limit.
  uint64_t limit = spec_.storage_limit != 0 ? spec_.storage_limit : options.storage_limit;
  limit -= std::min<uint64_t>(limit / 2, (pool->page_count() + 1) * rings::kPageBytes);
  RETURN_IF_ERROR(
      recorder_.emplace(info_, pool, engine_.collector().fanout()).Start(directory_, limit));
  std::move(undo).Cancel();
  return absl::OkStatus();
}

// A producer waits only as long as a sound disk takes. The rings can bridge the rest.
absl::Status Capture::AwaitFirstWrite() {
  constexpr int64_t kProducersWaitNs = 10 * kMillisecond;
  bool opened = false;
  engine_.collector().Drain([&] {
    engine_.collector().fanout().Call(*recorder_, [&] {
      recorder_->Open();
      opened = true;
    });
  });
  if (!opened) return OutOfMemory();
  const absl::Status written =
      recorder_->Sync(spec_.from_producer ? kProducersWaitNs : SegmentWriter::kFrozenNs);
  if (written.ok() || (spec_.from_producer && absl::IsDeadlineExceeded(written))) {
    return absl::OkStatus();
  }
  return AsFileError(written);
}

absl::Status Capture::Begin(const Options& options) {
  engine_.Attach().IgnoreError();  // The capture names its backend, if there is one.
  info_ = DescribeProcess(GetBackend().kind(), spec_.mask);
  info_.step_range = options.step_range;
  if (IsTorchFolder(spec_.parent)) first_ticks_ = AnchorCpuCounter(kStampClock);
  losses_before_ = g_loss_totals.Read();
  PoolRef pool;
  RETURN_IF_ERROR(StartRecorder(options, pool));
  for (const std::string& note : spec_.notes) recorder_->OnNote(note);
  BoundBySteps(options);

  ASSIGN_OR_RETURN(registration_, engine_.Add({&*recorder_, steps_ ? &*steps_ : nullptr,
                                               std::move(pool), /*samples_threads=*/true},
                                              spec_.request));
  RETURN_IF_ERROR(AwaitFirstWrite());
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
  spec_.request.devices = request.devices;
  return absl::OkStatus();
}

absl::Status Capture::Stop() {
  bounds_.Stop();
  return ended_ ? *ended_ : End();
}

void Capture::NoteStepWindow(RecordSink& sink) {
  constexpr char kNoSteps[] = "the capture ended before the steps that it was to record";
  info_.step_window = steps_->Window();
  if (info_.step_window) return sink.OnCapture(info_);
  sink.OnNote(kNoSteps);
  Warn(kNoSteps);
}

absl::Status Capture::End() noexcept {
  host_sampler_.reset();
  const absl::Status left = registration_.End();
  absl::Status status = left;
  status.Update(Guarded([&] {
    return recorder_->Close([&](RecordSink& sink) {
      if (!left.ok()) sink.OnNote(Std(left.message()));
      if (steps_) NoteStepWindow(sink);
    });
  }));
  recorder_.reset();
  engine_.UnmapUnusedPools();
  if (first_ticks_ && status.ok()) {
    const DeviceSet devices = spec_.request.devices & GetBackend().open_devices();
    status = Guarded([&] { return WriteClockFiles(directory_, info_, *first_ticks_, devices); });
  }

  return Guarded([&] {
    const std::string lost = DescribeLosses(losses_before_, g_loss_totals.Read());
    if (!status.ok()) {
      return absl::DataLossError(absl::StrCat(directory_.native(), " is incomplete: ",
                                              status.message(), lost.empty() ? "" : "; ", lost));
    }
    if (!lost.empty()) Warn(absl::StrCat(directory_.native(), " lacks ", lost));
    return absl::OkStatus();
  });
}

}  // namespace aclprof
