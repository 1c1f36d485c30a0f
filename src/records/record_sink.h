// The one interface between where records come from (a live process, our captures, the vendor's
// directories) and what is done with them (analysis, conversion).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/bytes.h"
#include "records/ids.h"
#include "records/loss.h"
#include "records/metrics.h"
#include "records/operator.h"
#include "records/wall_clock.h"

namespace aclprof {

enum class BackendKind : uint8_t { kNone = 0, kSimulator = 1, kAscend = 2, kOther = 3 };

// The steps that a capture was asked to record are those that start between these times.
struct StepWindow {
  int64_t from_ns = INT64_MIN;
  int64_t to_ns = INT64_MAX;
  uint64_t skipped = 0;  // How many came before them.
};

// When the vendor's collector says that it was recording. Our own captures do not say.
struct CollectionSpan {
  int64_t start_ns = 0;
  std::optional<int64_t> end_ns;
};

struct CaptureInfo {
  BackendKind backend = BackendKind::kNone;
  uint32_t pid = 0;
  int32_t rank = -1;
  std::string program;
  std::string host;
  uint64_t flags = 0;    // The effective ACL_PROF_* mask.
  int64_t start_ns = 0;  // Host time: CLOCK_MONOTONIC_RAW, like every *_ns in this project.
  int64_t epoch_ns = 0;  // Added to a host time near the start, gives Unix time.
  uint32_t host_cpus = 0;
  uint64_t host_memory_bytes = 0;
  std::string step_range;  // NamePatterns: the ranges that are steps, if there is nothing better.
  std::optional<StepWindow> step_window;
  std::optional<CollectionSpan> collected;
  std::shared_ptr<const WallClock> wall_clock;  // Set by a reader, if `epoch_ns` did not hold.
};

struct DeviceInfo {
  uint32_t id = 0;  // The driver's id.
  ChipId chip{};
  std::string name;
  double counter_hz = 0;
  uint32_t cube_cores = 0;
  uint32_t vector_cores = 0;
  uint32_t ai_cpu_cores = 0;
  uint32_t core_mhz = 0;
  // What the counter slots hold. Empty without AI Core metrics.
  std::string metric_group;
  std::vector<uint16_t> cube_events;
  std::vector<uint16_t> vector_events;
  uint32_t sample_period_ms = 0;    // 0: counters come per task.
  std::optional<uint32_t> user_id;  // What the program calls it, if that is known.
  std::optional<CollectionSpan> collected;

  // What follows from the above, for those who know no chip. Captures do not store it.
  bool has_contexts = true;          // Its tasks can have subtasks, and its kernels can be mixed.
  bool has_frequency_curve = false;  // Its frequency is drawn even if it never changes.
  bool pcie_is_cumulative = false;   // Each PCIe sample covers the whole collection so far.
  MetricEvaluator task_metrics;      // The metric columns of op_summary.
  // For counters summed over any samples, cores or tasks. Times are then core time, block counts
  // and the duration play no part, and the last column is the frequency.
  MetricEvaluator total_metrics;
};

// On a machine without an NPU, the operators that a framework ran on the CPU are this one's tasks.
inline constexpr uint32_t kCpuDevice = 0;
inline constexpr ChipId kCpuChip{kUnset};

// Clocks below kReporterClock are the counters of the devices with those ids.
inline constexpr uint32_t kReporterClock = kMaxDevices;  // Times in reporter records.
inline constexpr uint32_t kStampClock = kReporterClock + 1;
// The clock of a device's operating system, in nanoseconds. Counter samples are stamped with it.
constexpr uint32_t MonotonicClock(uint32_t device) { return kStampClock + 1 + device; }
inline constexpr uint32_t kUnixClock = MonotonicClock(kMaxDevices);  // In nanoseconds.
inline constexpr uint32_t kClockCount = kUnixClock + 1;

// One instant on two clocks. A clock's first anchor precedes its first record.
struct ClockAnchor {
  uint32_t clock;
  uint32_t error_ns;  // How far `host_ns` can be from the truth.
  uint64_t ticks;
  int64_t host_ns;
  double nominal_hz;
};

// What a stamp said when it was used.
struct Label {
  std::string_view message;
  uint64_t domain = 0;  // A string id; 0 for the aclprof calls, which have no domain.
  uint64_t stack = 0;   // A CallStack::id, or 0.
  uint64_t payload = 0;
  int32_t payload_type = 0;
  uint32_t category = 0;
};

// The payload types by which a stamp declares something.
enum class Declaration : int32_t {
  kStep = 0x41500000,  // A pushed range.

  // Marks whose message is a request's id.
  kRequestBegin,   // A NUL and the attributes follow the id. The payload is how long it has waited.
  kRequestTokens,  // The payload counts the tokens that were produced,
  kStepServes,     // or that the step takes in. The id can be empty.
  kRequestEnd,

  // Pushed ranges of a framework.
  kModule,
  // A NUL and the inputs follow the name: for each, a byte of data type, a byte of rank, and 32
  // bits a dimension. With a payload of 1, it is a task of kCpuDevice.
  kOperator,

  // Marks. From here on, the thread's launches have the payload as their external id, or have none.
  // The category is the kind of id.
  kExternalId,
  kNoExternalId,
};

enum class StampKind : uint8_t {
  kMark = 0,
  kPush = 1,
  kPop = 2,
  kRangeStart = 3,
  kRangeStop = 4,
  kStreamMark = 5,   // aclprofMarkEx.
  kLaunchStack = 6,  // Gives its label's stack to the launch that this thread reported last.
};

constexpr bool HasLabel(StampKind kind) {
  return kind != StampKind::kPop && kind != StampKind::kRangeStop;
}

// Whether it counts as one range or mark.
constexpr bool IsOpening(StampKind kind) {
  return HasLabel(kind) && kind != StampKind::kLaunchStack;
}

// Also the record that a thread writes into its ring, so that a page can be passed on as it lies.
struct Stamp {
  StampKind kind;
  uint8_t reserved;
  uint16_t label;  // Index into the batch's labels, if HasLabel(kind).
  // Push and pop: the nesting depth from 1, modulo 65536. A pop closes the push of its depth, and
  // means nothing if that is not the innermost open one: its push was dropped, or preceded the
  // capture. A push at or above an open one's depth shows that one's pop was lost.
  // Range start and stop: the range's id; the two can be on different threads, in either order.
  // Ranges and stream marks: also the index of their marks on a device, if they have any.
  uint32_t id;
  uint64_t ticks;  // On kStampClock.
};
static_assert(sizeof(Stamp) == 16 && std::has_unique_object_representations_v<Stamp>);

struct CallStack {
  struct Frame {
    static constexpr uint64_t kNamed = UINT64_MAX;  // As an offset: `module` is the frame's text.
    std::string module;                             // The path of an executable or shared library.
    uint64_t offset;  // The return address, as an address in that file.
  };
  uint64_t id;
  std::vector<Frame> frames;  // Innermost first.
};

struct HostSample {
  static constexpr uint32_t kCpu = 1, kMemory = 2;
  int64_t host_ns;
  uint32_t process;         // Which of kCpu and kMemory were asked for, for this process
  uint32_t system;          // and for the machine.
  uint64_t process_cpu_ns;  // Cumulative.
  uint64_t process_resident_bytes;
  uint64_t system_cpu_ns;  // Cumulative, over all CPUs.
  uint64_t system_used_bytes;
};

// The numbers are stored in captures.
enum class ThreadState : uint8_t {
  kBusy = 0,
  kBlocked = 1,
  // From here on, it is held up by something other than its own code.
  kWaitingForCpu = 2,
  kThrottled = 3,
  kPageFaults = 4,
  // Python's garbage. It overlaps the other states, and stops every Python thread.
  kCollecting = 5,
  kOverdue = 6,  // No state, but a sample of the stack of a thread that has long been silent.
};

inline constexpr size_t kThreadStates = static_cast<size_t>(ThreadState::kOverdue);

// In JSON and in labels.
constexpr std::string_view StateKey(ThreadState state) {
  constexpr std::string_view kKeys[kThreadStates] = {
      "busy", "blocked", "cpu_wait", "cgroup_throttling", "page_faults", "garbage_collection"};
  return kKeys[static_cast<size_t>(state)];
}

// What one of the host's threads was doing. These come up to a tenth of a second late.
struct ThreadSpan {
  uint32_t thread = 0;
  ThreadState state = ThreadState::kBusy;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint64_t stack = 0;  // A CallStack::id, with kOverdue.

  bool is_held_up() const {
    return state >= ThreadState::kWaitingForCpu && state != ThreadState::kOverdue;
  }
};

// One run of an operator, from a backend that has nothing to join.
struct FinishedTask {
  uint32_t device = 0;
  uint32_t stream = 0;
  uint32_t id = 0;
  uint32_t model = kNoModel;
  uint64_t name = 0;  // These two are string ids.
  uint64_t type = 0;
  OperatorKind kind = OperatorKind::kAiCore;
  uint32_t thread = 0;  // That launched it, or 0 if that is unknown.
  int64_t launch_ns = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  std::span<const Tensor> tensors;
};

// Views are valid only during the call. A string or type name precedes the records that use it,
// unless it was lost. Each thread's reports, each thread's stamps and each channel's records keep
// their order; nothing is promised between them, except by OnProgress.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // Both come before the records they describe, and again whenever they change.
  virtual void OnCapture(const CaptureInfo&) {}
  virtual void OnDevice(const DeviceInfo&) {}

  // These four can repeat.
  virtual void OnAnchor(const ClockAnchor&) {}
  virtual void OnString(uint64_t /*id*/, std::string_view /*text*/) {}
  virtual void OnTypeName(uint16_t /*level*/, uint32_t /*type*/, std::string_view /*name*/) {}
  virtual void OnCallStack(const CallStack&) {}

  // These two carry a backend's own bytes, which only its Decoder understands.
  //
  // One report of the host, of at least 24 bytes, at any alignment. It can be shorter than its
  // struct; the rest then counts as zero. A persistent record can be older than the capture and can
  // repeat. A persistent task track is of a task that runs many times; of other records it proves
  // nothing.
  virtual void OnReport(ReportKind, bool /*persistent*/, Bytes /*record*/) {}

  // Whole records of one channel of a device.
  virtual void OnChannel(uint32_t /*device*/, ChannelId, Bytes /*records*/) {}

  virtual void OnFinishedTask(const FinishedTask&) {}
  virtual void OnStamps(uint32_t /*thread*/, std::span<const Stamp>, std::span<const Label>) {}
  virtual void OnHostSample(const HostSample&) {}
  virtual void OnThreadSpan(const ThreadSpan&) {}

  // Adds to the count of its cause.
  virtual void OnLoss(Loss, uint64_t /*count*/) {}
  // Something the user should know: a setting that was not served, a damaged file. Can repeat.
  virtual void OnNote(std::string_view) {}

  // Everything that was reported, stamped or read from a channel before `host_ns` has been given.
  virtual void OnProgress(int64_t /*host_ns*/) {}
};

}  // namespace aclprof
