// What the analysis finds. Every *_ns is host time, except a duration.
//
// An event is valid during the call that gives it, and can be copied. The Operators and the text
// that it points to last as long as the Analysis; only a UserRange's message does not, nor an
// Operator with AnalysisOptions::forgets.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/metrics.h"
#include "records/record_sink.h"
#include "records/sample.h"

namespace aclprof {

// One per distinct combination of these fields.
struct Operator {
  uint32_t id = 0;  // Dense, from 0.
  std::string_view name;
  // False at task time level 0, or with only a kernel's name: then `type` is empty, and `kind` and
  // the block counts are what the runtime's own record says, if anything.
  bool detailed = false;
  std::string_view type;
  OperatorKind kind = OperatorKind::kInvalid;
  uint32_t blocks = 0;
  uint32_t mix_blocks = 0;  // Of the other kind of core, in a mixed kernel.
  bool hf32 = false;
  bool is_static = false;  // Part of a static or captured graph.
  // False if a table lacks the column.
  bool has_hf32 = true;
  bool has_state = true;
  std::vector<Tensor> tensors;  // Inputs and outputs, as reported.
};

// The host call behind a task or a collective. In a graph, that is the call which built the graph.
struct Launch {
  uint32_t thread = 0;  // 0 if the host never reported it.
  bool in_graph = false;
  int64_t host_ns = 0;
  uint64_t connection = 0;  // The ApiRange::connection of the call, or 0.
  uint64_t stack = 0;       // A CallStack::id, or 0.
  // Add it to the device's times to compare them with the host's. Only when ordered.
  int64_t clock_offset_ns = 0;
};

// The step that something belongs to. Set only with AnalysisOptions::ordered.
struct StepRef {
  uint64_t id = 0;  // Step::id, or 0 outside every step.
  uint64_t index = 0;
};

struct AicpuDetails {
  int64_t start_ns = 0;
  uint32_t compute_us = 0;
  uint32_t copy_us = 0;
  uint32_t dispatch_us = 0;
  uint32_t total_us = 0;
};

struct Copy {
  uint64_t bytes = 0;
  uint32_t direction = 0;  // As aclrtMemcpyKind.
};

// One execution of anything on a stream. A task that has subtasks appears only as those.
struct Task {
  uint32_t device = 0;
  uint32_t stream = 0;
  uint32_t id = 0;
  uint32_t batch = 0;  // How often the stream's ids have started over during the capture.
  uint32_t context = kNoContext;
  uint32_t model = kNoModel;
  int64_t start_ns = 0;  // An error between the clocks can put it before the launch.
  int64_t end_ns = 0;
  double duration_ns = 0;        // Ticks over the reported frequency, so free of clock corrections.
  const Operator* op = nullptr;  // Null for a task that is no operator, or could not be named.
  std::string_view kernel;       // The compiled kernel's name, if the runtime gave one.
  std::string_view host_type;    // "KERNEL_AICORE", "MEMCPY_ASYNC"; empty without a host report.
  std::string_view device_type;  // "AI_CORE", "Notify Wait"; empty if the device does not say.
  // "Notify_Wait", or empty. Such a task is given again inside its Collective.
  std::string_view collective_type;
  bool communicates = false;  // It is, or drives, part of a collective, and so is no computation.
  Launch launch;
  Launch trigger;  // The same, but in a graph the call that ran the graph. Only when ordered.
  StepRef step;
  std::optional<Copy> copy;
  std::optional<AicpuDetails> aicpu;
  std::optional<L2Counters> l2;
  std::optional<TaskCounters> counters;  // For a MetricEvaluator.

  // How long before its own launch it seems to start, which only an error of the clocks explains.
  int64_t lead_ns() const {
    const bool eager = launch.thread != 0 && !launch.in_graph;
    return eager && launch.host_ns > start_ns ? launch.host_ns - start_ns : 0;
  }

  // The operator's name, else the most telling type.
  std::string_view name() const {
    if (op != nullptr) return op->name;
    if (!collective_type.empty()) return collective_type;
    return host_type.empty() ? device_type : host_type;
  }
};

// Numbers that the host left out are kUnset; records/names.h spells the others.
struct CollectiveTask {
  std::string_view type;  // "Memcpy", "Reduce_Inline", "Notify_Wait", ...
  uint32_t stream = 0;
  uint32_t id = 0;
  uint32_t context = kNoContext;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  double duration_ns = 0;
  bool main = false;  // On the collective's main stream.
  uint32_t plane = kUnset;
  uint32_t local_rank = kUnset;
  uint32_t remote_rank = kUnset;
  uint32_t transport = kUnset;
  uint32_t link = kUnset;
  uint32_t rdma_kind = kUnset;
  uint32_t data_type = kUnset;
  uint32_t reduce_op = kUnset;
  uint64_t notify_id = 0;
  uint64_t bytes = 0;
  double estimated_us = 0;
  double gigabytes_per_second = 0;  // Over its whole run, for an RDMA payload.
};

// One execution of an HCCL operator on one rank. analysis/communication.h breaks it down.
struct Collective {
  uint32_t device = 0;
  std::string_view name;  // "hcom_allReduce_"
  std::string_view type;
  std::string_view given_name;  // The DisplayName, if a table gave one.
  uint64_t group = 0;           // The hash of the group's name; 0 if unknown.
  std::string_view group_name;
  uint32_t index = 0;      // From 0 in its group. With `execution`, it is the same on every rank.
  uint32_t execution = 1;  // Above 1 only in a graph.
  bool fused = false;      // MC2: an AI CPU kernel beside a computation is the operator.
  uint32_t model = kNoModel;
  uint32_t rank = kUnset;
  uint32_t ranks = kUnset;
  uint32_t data_type = kUnset;
  uint64_t count = 0;
  std::string_view algorithm;
  bool relay = false;
  bool retry = false;
  int64_t start_ns = 0;  // The span of the main stream's tasks.
  int64_t end_ns = 0;
  Launch launch;
  Launch trigger;  // As a task's.
  StepRef step;
  std::vector<CollectiveTask> tasks;  // In order of start.

  bool is_receive() const { return name.starts_with("hcom_receive"); }
  std::string DisplayName() const;  // "hcom_allReduce__271_0_1"
};

// A call into CANN, or a phase of one.
struct ApiRange {
  uint32_t thread = 0;
  uint16_t level = 0;
  uint32_t type = 0;
  std::string_view name;  // Of the type: "aclrtMemcpy", "launch", "ModelExecute".
  uint64_t item = 0;
  std::string_view item_name;  // If the item is a string's id, as a launch's operator is.
  uint64_t connection = 0;     // Unique, from 1.
  int64_t start_ns = 0;
  int64_t end_ns = 0;
};

struct UserRange {
  enum class Kind : uint8_t { kMark = 0, kPushPop = 1, kStartStop = 2, kStreamMark = 3 };
  enum class Role : uint8_t { kRange, kModule, kOperator };  // The last two are a framework's.
  Kind kind = Kind::kMark;
  Label label;
  std::string_view domain;  // The text of label.domain.
  uint32_t thread = 0;
  uint32_t end_thread = 0;
  uint32_t depth = 0;  // From 1 for a pushed range; otherwise 0.
  uint32_t id = 0;     // Of a started range or a stream mark.
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  bool open = false;     // Its end was not seen: `end_ns` is when it was given up.
  bool is_step = false;  // It declares one, or is named as one.
  // When a stream reached its marks, if it had any.
  uint32_t device = kNoDevice;
  uint32_t stream = 0;
  int64_t device_start_ns = 0;
  int64_t device_end_ns = 0;
  Role role = Role::kRange;
  std::string_view inputs;  // An operator's, as records/packed_tensors.h has them.
  bool selected = true;     // False if it lies outside the steps or times that are wanted.
};

// One thread launched, between two times, what another had queued for it.
struct Dequeue {
  uint32_t thread = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint32_t enqueue_thread = 0;
  int64_t enqueue_ns = 0;
};

// From this time on, a thread's launches have this id of a client's own, or none.
struct ExternalId {
  uint32_t thread = 0;
  int64_t host_ns = 0;
  uint32_t kind = 0;
  std::optional<uint64_t> id;
};

// Where a device's time went, between the first start and the last end of its computation and
// communication: the columns of step_trace_time.csv.
struct StepTime {
  int64_t computing_ns = 0;
  int64_t communication_ns = 0;
  int64_t exposed_ns = 0;  // Communication (Not Overlapped).
  int64_t free_ns = 0;
  int64_t bubble_ns = 0;     // In receives.
  int64_t preparing_ns = 0;  // From the step's start to the first of that work.

  int64_t overlapped_ns() const { return communication_ns - exposed_ns; }
  int64_t stage_ns() const { return computing_ns + exposed_ns + free_ns - bubble_ns; }
};

struct Step {
  // From worst to best. Once a source has appeared, worse ones give no more steps; a consumer that
  // sees a better source should forget the steps that it has.
  enum class Source : uint8_t { kUserRange, kModelCall, kModelMarks, kStepMarks, kDeclared };
  Source source = Source::kUserRange;
  uint64_t id = 0;     // Unique, from 1. A host step is given once per device that worked for it.
  uint64_t index = 0;  // A framework's own number, or else a count that is unique on its device.
  uint32_t device = kNoDevice;
  uint32_t model = kNoModel;
  int64_t start_ns = 0;
  int64_t end_ns = 0;      // When ordered, a host step lasts until the end of the work it launched.
  StepTime time;           // Only when ordered.
  bool from_rows = false;  // It is the span of a table's rows, so its true start is unknown.
  bool open = false;       // Its end was not seen.
  int64_t closed_ns = 0;   // `end_ns` as it was marked, without the work that came after.
  uint32_t thread = 0;     // Of a step on the host.
  std::string name;        // Of a range or a declared step.

  static constexpr bool IsMarkedOnDevice(Source source) {
    return source == Source::kModelMarks || source == Source::kStepMarks;
  }
};

// A pair of start and end marks on a device, with the marks between them: a row of step_trace, and
// for a model what subscribers get as keypoint_op.
struct Iteration {
  struct Span {
    int64_t start_ns;
    int64_t end_ns;
  };
  uint32_t device = 0;
  uint32_t stream = 0;
  uint32_t model = kNoModel;
  uint64_t index = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  std::optional<int64_t> forward_start_ns;
  std::optional<int64_t> backward_end_ns;
  std::optional<int64_t> previous_end_ns;  // Of the same model's iteration before this one.
  std::vector<Span> all_reduces;
  std::vector<Span> data_fetches;
};

// What the program has declared about a request.
struct RequestEvent {
  Declaration kind;  // From kRequestBegin to kRequestEnd.
  uint32_t thread = 0;
  int64_t host_ns = 0;  // With kRequestBegin, when the request arrived.
  std::string_view id;  // These two last only for the call.
  std::string_view attributes;
  uint32_t tokens = 0;
};

struct OverlapInterval {
  enum class Lane : uint8_t { kComputing = 0, kCommunication = 1, kExposed = 2, kFree = 3 };
  uint32_t device;
  Lane lane;
  int64_t start_ns;
  int64_t end_ns;
};

struct Fusion {
  uint32_t model = kNoModel;
  std::string_view name;
  std::vector<std::string_view> originals;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
  uint64_t weight_bytes = 0;
  uint64_t workspace_bytes = 0;
  uint64_t total_bytes = 0;
};

// One block of an operator's memory, given when it is released or at the end.
struct Allocation {
  struct Moment {
    int64_t host_ns;
    uint64_t total_allocated;
    uint64_t total_reserved;
  };
  uint32_t device = 0;
  std::string_view op;
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::optional<Moment> allocated;  // Absent if that was before the capture.
  std::optional<Moment> released;
};

struct MemoryPeak {
  struct Holder {
    std::string_view op;
    uint64_t bytes;
  };
  uint32_t device = 0;
  int64_t host_ns = 0;
  uint64_t bytes = 0;           // Held by the allocations that the capture saw.
  std::vector<Holder> holders;  // Largest first.
};

struct FrequencyChange {
  uint32_t device;
  int64_t host_ns;
  uint32_t mhz;
};

// What one core counted since its previous sample.
struct CoreSample {
  uint32_t device = 0;
  CoreSide side = CoreSide::kCube;
  uint32_t core = 0;  // From 0 on each side.
  int64_t host_ns = 0;
  uint32_t mhz = 0;
  double utilization = 0;  // In percent.
  CoreCounters counters;
};

class EventSink {
 public:
  virtual ~EventSink() = default;

  // Passed on from the input. Each distinct note and stack is given once.
  virtual void OnCapture(const CaptureInfo&) {}
  virtual void OnDevice(const DeviceInfo&) {}
  virtual void OnCallStack(const CallStack&) {}
  virtual void OnHostSample(const HostSample&) {}
  virtual void OnThreadSpan(const ThreadSpan&) {}
  virtual void OnNote(std::string_view) {}

  // Once each, in order of id, before the first task that points to it.
  virtual void OnOperator(const Operator&) {}
  virtual void OnModelName(uint32_t /*model*/, std::string_view /*name*/) {}
  // The graph engine has compiled this graph into this model.
  virtual void OnGraphOfModel(uint32_t /*model*/, uint32_t /*graph*/) {}

  // When ordered, each device's tasks and collectives come merged in order of start, and a step
  // comes after all of its own.
  virtual void OnTask(const Task&) {}
  virtual void OnCollective(const Collective&) {}
  virtual void OnStep(const Step&) {}
  virtual void OnIteration(const Iteration&) {}
  virtual void OnOverlap(const OverlapInterval&) {}  // In order of time within each lane.

  // Ranges come as they end, so inner ones first.
  virtual void OnApiRange(const ApiRange&) {}
  virtual void OnUserRange(const UserRange&) {}
  // The edges of every range, and of a framework's modules and operators, which come in no other
  // way. These and the next two are in order of time on each thread.
  virtual void OnScopeBegin(const UserRange&) {}
  virtual void OnScopeEnd(const UserRange&) {}
  virtual void OnRequest(const RequestEvent&) {}
  virtual void OnExternalId(const ExternalId&) {}
  virtual void OnDequeue(const Dequeue&) {}  // After the scopes that were open at its enqueue.

  virtual void OnFusion(const Fusion&) {}
  virtual void OnAllocation(const Allocation&) {}
  virtual void OnFrequency(const FrequencyChange&) {}
  virtual void OnCoreSample(const CoreSample&) {}
  virtual void OnSample(const Sample&) {}  // In order of time for each instance of a series.

  // From Finish: the collective that a device was to run next, whose only time is the capture's
  // end; one peak per device that had allocations; and last of all the losses, which are the
  // input's and the analysis's own.
  virtual void OnUnfinishedCollective(const Collective&) {}
  virtual void OnMemoryPeak(const MemoryPeak&) {}
  virtual void OnFinish(const LossCounts&) {}
};

}  // namespace aclprof
