#include "cli/self_test.h"

#include <dlfcn.h>

#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analysis/analysis.h"
#include "ascend/join/join.h"
#include "ascend/layout/reporter.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "export/findings.h"

namespace aclprof {
namespace {

constexpr std::string_view kProbeMessage = "aclprof doctor";
constexpr int kProbeCopies = 10;

// A library's C functions. The arguments must have just the types of the function's parameters.
struct CLibrary {
  void* handle;
  const char* error_text_function;

  template <typename Result, typename... Arguments>
  absl::StatusOr<Result> Invoke(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<Result (*)(Arguments...)>(dlsym(handle, name));
    if (function == nullptr) return absl::FailedPreconditionError(dlerror());
    return function(arguments...);
  }

  absl::Status Failure(const char* name) const {
    const char* text = Invoke<const char*>(error_text_function).value_or(nullptr);
    return absl::FailedPreconditionError(
        absl::StrCat(name, " failed: ", absl::NullSafeStringView(text)));
  }

  template <typename... Arguments>
  absl::Status Call(const char* name, Arguments... arguments) const {
    ASSIGN_OR_RETURN(const int result, Invoke<int>(name, arguments...));
    return result == 0 ? absl::OkStatus() : Failure(name);
  }
};

struct ProbeFindings : EventSink {
  void OnTask(const Task& task) override {
    copies += absl::StrContains(Absl(task.host_type), "MEMCPY") ? 1 : 0;
  }
  void OnUserRange(const UserRange& range) override {
    if (range.label.message == kProbeMessage) mark = range;
  }

  int copies = 0;
  std::optional<UserRange> mark;
};

absl::Status WorkOnDevice(const CLibrary& profiler, const CLibrary& acl) {
  constexpr size_t kBytes = 1 << 20;
  constexpr int kDeviceToDevice = 3;
  void* stream = nullptr;
  void* memory = nullptr;
  RETURN_IF_ERROR(acl.Call("aclrtCreateStream", &stream));
  RETURN_IF_ERROR(acl.Call("aclrtMalloc", &memory, 2 * kBytes, 0));
  RETURN_IF_ERROR(
      profiler.Call("aclprofMarkEx", kProbeMessage.data(), kProbeMessage.size(), stream));
  void* target = static_cast<char*>(memory) + kBytes;
  for (int i = 0; i < kProbeCopies; ++i) {
    RETURN_IF_ERROR(acl.Call("aclrtMemcpyAsync", target, kBytes, static_cast<const void*>(memory),
                             kBytes, kDeviceToDevice, stream));
  }
  RETURN_IF_ERROR(acl.Call("aclrtSynchronizeStream", stream));
  RETURN_IF_ERROR(acl.Call("aclrtFree", memory));
  return acl.Call("aclrtDestroyStream", stream);
}

absl::Status WorkOnHost(const CLibrary& profiler) {
  ASSIGN_OR_RETURN(void* stamp, profiler.Invoke<void*>("aclprofCreateStamp"));
  RETURN_IF_ERROR(profiler.Call("aclprofSetStampTraceMessage", stamp, kProbeMessage.data(),
                                static_cast<uint32_t>(kProbeMessage.size())));
  return profiler.Call("aclprofMark", stamp);
}

// Returns the capture's directory.
absl::StatusOr<const char*> RecordProbe(const CLibrary& profiler, const CLibrary& acl,
                                        uint32_t device, const std::string& parent) {
  constexpr int kNoMetrics = 0xFF;
  const bool on_device = acl.handle != nullptr;
  const uint64_t flags = reporter::kSwitchStamps | (on_device ? reporter::kSwitchTaskTimeL1 : 0);
  ASSIGN_OR_RETURN(void* config,
                   profiler.Invoke<void*>("aclprofCreateConfig", &device, uint32_t{on_device},
                                          kNoMetrics, static_cast<const void*>(nullptr), flags));
  if (config == nullptr) return profiler.Failure("aclprofCreateConfig");
  RETURN_IF_ERROR(profiler.Call("aclprofInit", parent.c_str(), parent.size()));
  absl::Status status = profiler.Call("aclprofStart", config);
  if (status.ok()) status = on_device ? WorkOnDevice(profiler, acl) : WorkOnHost(profiler);
  status.Update(profiler.Call("aclprofFinalize"));
  status.Update(profiler.Call("aclprofDestroyConfig", config));
  RETURN_IF_ERROR(status);
  return profiler.Invoke<const char*>("aclprofxGetCapturePath");
}

void JudgeDevice(const ProbeFindings& found, int64_t end_ns, CheckListener listener) {
  constexpr int64_t kClockErrorNs = 100 * kMicrosecond;
  listener(
      "tasks", found.copies == kProbeCopies,
      absl::StrFormat("%d of %d copies were joined to their launch", found.copies, kProbeCopies));
  if (!found.mark || found.mark->device == kNoDevice) {
    return listener("stream mark", false, "the device did not report it");
  }
  const int64_t delay_ns = found.mark->device_start_ns - found.mark->start_ns;
  listener("stream mark", delay_ns > -kClockErrorNs && found.mark->device_start_ns < end_ns,
           absl::StrFormat("the device reached it %.1f us after the call",
                           static_cast<double>(delay_ns) / kMicrosecond));
}

absl::Status JudgeProbe(const char* directory, bool on_device, CheckListener listener) {
  const int64_t end_ns = HostNs();
  ASSIGN_OR_RETURN(const auto capture, OpenCapture(directory));
  ProbeFindings found;
  Analysis analysis(found, MakeAscendJoin, {.ordered = true});
  RETURN_IF_ERROR(capture->Read(analysis, {}));
  analysis.Finish();
  listener("host mark", found.mark.has_value(), found.mark ? "read back" : "missing");
  if (on_device) JudgeDevice(found, end_ns, listener);
  const std::vector<std::string> lost = DescribeLosses(analysis.losses());
  listener("losses", lost.empty(), lost.empty() ? "none" : absl::StrJoin(lost, "; "));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunSelfTest(void* profiler_handle, void* acl_handle, uint32_t device,
                         CheckListener listener) {
  const CLibrary profiler{profiler_handle, "aclprofxGetLastError"};
  const CLibrary acl{acl_handle, "aclGetRecentErrMsg"};
  std::string parent = std::filesystem::temp_directory_path() / "aclprof-doctor-XXXXXX";
  if (mkdtemp(parent.data()) == nullptr) return FileError("create", parent);
  const absl::Cleanup remove = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(parent, ignored);
  };
  const bool on_device = acl_handle != nullptr;
  if (on_device) {
    RETURN_IF_ERROR(acl.Call("aclInit", static_cast<const char*>(nullptr)));
    RETURN_IF_ERROR(acl.Call("aclrtSetDevice", static_cast<int32_t>(device)));
  }
  const absl::StatusOr<const char*> directory = RecordProbe(profiler, acl, device, parent);
  absl::Status status =
      directory.ok() ? JudgeProbe(*directory, on_device, listener) : directory.status();
  if (on_device) {
    status.Update(acl.Call("aclrtResetDevice", static_cast<int32_t>(device)));
    status.Update(acl.Call("aclFinalize"));
  }
  return status;
}

}  // namespace aclprof
