#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "collector/capture_recorder.h"
#include "collector/host_sampler.h"
#include "runtime/engine/engine.h"
#include "runtime/features/capture/step_bounds.h"

namespace aclprof {

struct CaptureSpec {
  std::filesystem::path parent;
  uint64_t mask = 0;  // Effective.
  DeviceRequest request;
  uint64_t storage_limit = 0;  // 0: that of the options.
  HostSampling host;
  std::vector<std::string> notes;  // For stderr and for the capture.
  // A stamp or a hook is starting it, and must not be held up by a slow disk.
  bool from_producer = false;
};

// One PROF_* directory, from Start to Stop, or to the time or step that the options bound it by.
class Capture {
 public:
  // From its return on the capture can be read, whatever then happens to the process.
  static absl::StatusOr<std::unique_ptr<Capture>> Start(Engine& engine, const Options& options,
                                                        CaptureSpec spec);

  ~Capture();

  absl::Status AddDevices(DeviceSet devices);
  // The capture has stopped even after an error, which says what it lacks.
  absl::Status Stop();
  // Whether it has reached a bound. Stop then only says how that went.
  bool has_ended();

  const CaptureSpec& spec() const { return spec_; }
  const std::filesystem::path& directory() const { return directory_; }

 private:
  Capture(Engine& engine, CaptureSpec spec, std::filesystem::path directory)
      : engine_(engine), spec_(std::move(spec)), directory_(std::move(directory)) {}

  absl::Status Begin(const Options& options);
  absl::Status StartRecorder(const Options& options, PoolRef& pool);
  absl::Status AwaitFirstWrite();
  void BoundBySteps(const Options& options);
  int64_t EndIfDue(int64_t deadline_ns);
  void NoteStepWindow(RecordSink& sink);
  absl::Status End() noexcept;

  Engine& engine_;
  CaptureSpec spec_;
  const std::filesystem::path directory_;
  CaptureInfo info_;
  std::optional<StepBounds> steps_;
  std::optional<CaptureRecorder> recorder_;  // From its start to its end.
  Registration registration_;
  std::optional<HostSampler> host_sampler_;
  std::optional<ClockAnchor> first_ticks_;  // If torch_npu needs the clock files.
  LossCounts losses_before_;
  std::mutex mutex_;  // Between the owner and `bounds_`.
  std::optional<absl::Status> ended_;
  Ticker bounds_;
};

}  // namespace aclprof
