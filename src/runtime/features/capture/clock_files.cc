#include "runtime/features/capture/clock_files.h"

#include "base/file.h"
#include "base/format.h"
#include "base/status_macros.h"
#include "base/thread.h"
#include "collector/stamp_clock.h"

namespace aclprof {

absl::Status WriteClockFiles(const std::filesystem::path& directory, const CaptureInfo& capture,
                             const ClockAnchor& first, DeviceSet devices) {
  // The counter's rate over this very capture, since torch_npu draws one straight line.
  const ClockAnchor last = AnchorCpuCounter(first.clock);
  const double mhz = 1e3 * static_cast<double>(last.ticks - first.ticks) /
                     static_cast<double>(last.host_ns - first.host_ns);
  const int64_t unix_us = (capture.start_ns + capture.epoch_ns) / 1000;
  const std::vector<std::pair<const char*, std::string>> files = {
      {"start_info", Format(R"({"collectionTimeBegin":"%d","clockMonotonicRaw":"%d"})", unix_us,
                            unix_us * 1000 - capture.epoch_ns)},
      {"info.json", Format(R"({"CPU":[{"Frequency":"%.9f"}]})", mhz)},
      {"host_start.log", Format("[Host]\nclock_monotonic_raw: %d\ncntvct: %d\ncntvct_diff: 0\n",
                                first.host_ns, first.ticks)}};
  return RunFileJob("aclprof-write", [=]() -> absl::Status {
    RETURN_IF_ERROR(CreateDirectories(directory / "host"));
    for (const auto& [name, text] : files)
      RETURN_IF_ERROR(WriteFile(directory / "host" / name, text));
    for (uint32_t id = 0; id < kMaxDevices; ++id) {
      if ((devices & DeviceBit(id)) == 0) continue;
      RETURN_IF_ERROR(CreateDirectories(directory / Format("device_%d", id)));
    }
    return absl::OkStatus();
  });
}

}  // namespace aclprof
