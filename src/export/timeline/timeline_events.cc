// Which lane each event goes to, and with which arguments.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "export/frequency_curve.h"
#include "export/host_usage.h"
#include "export/timeline/sample_counters.h"
#include "export/timeline/timeline_file.h"
#include "export/wording.h"
#include "records/names.h"
#include "records/packed_tensors.h"

namespace aclprof {
namespace {

// Streams have 16-bit ids; the hardware's other lanes follow them.
constexpr uint32_t kUnknownStreamLane = 1 << 16;
constexpr uint32_t kStepLanes = 200'000;
constexpr uint32_t kIterationLanes = 300'000;
constexpr uint32_t kMarkLanes = 100'000;
constexpr uint32_t kLanesPerGroup = 256;

constexpr std::array<std::string_view, 5> kStepLaneNames = {
    "Steps (ranges)", "Steps (model calls)", "Steps (model runs)", "Steps", "Steps (declared)"};

using Args = absl::InlinedVector<TraceArg, 16>;

TraceArg Whole(std::string_view key, uint64_t value) { return {key, value}; }

std::string_view ApiPrefix(uint16_t level) {
  switch (level) {
    case kLevelAcl:
      return "AscendCL@";
    case kLevelModel:
      return "Model@";
    case kLevelNode:
      return "Node@";
    case kLevelHccl:
      return "Communication@";
    case kLevelRuntime:
      return "Runtime@";
    default:
      return "Api@";
  }
}

std::string_view ApiMode(const ApiRange& range) {
  constexpr std::array<std::string_view, 12> kAclFamilies = {
      "other",       "ACL_OP",    "ACL_MODEL", "ACL_RTS",  "ACL_OTHERS", "ACL_NN",
      "ACL_ASCENDC", "HOST_HCCL", "other",     "ACL_DVPP", "ACL_GRAPH",  "ACL_ATB"};
  if (range.level != kLevelAcl) return range.name;
  return kAclFamilies[range.type >> 16 < kAclFamilies.size() ? range.type >> 16 : 0];
}

bool Launches(const ApiRange& range) {
  if (range.level == kLevelNode) return range.name == "launch";
  return range.name == "aclrtRecordEvent" || range.name == "aclrtStreamWaitEvent" ||
         range.name.ends_with("Async") || range.name.find("Launch") != std::string_view::npos;
}

// Task::copy has its size, but only above task time level 0.
bool IsCopy(const Task& task) { return task.host_type == "MEMCPY_ASYNC"; }

// Whether one of those calls made the task. A collective's arrow ends at the collective.
bool WasLaunched(const Task& task) {
  return task.collective_type.empty() && (task.op != nullptr || task.copy || IsCopy(task) ||
                                          task.host_type.find("EVENT") != std::string_view::npos);
}

class TimelineEvents final : public Exporter {
 public:
  TimelineEvents(TimelineFile& timeline, const ExportTarget& target)
      : canvas_(timeline, target.capture),
        frequencies_(target, [this](const FrequencyChange& point) {
          canvas_.Count(LaneGroup::kFrequency, point.device, "AI Core Freq", point.host_ns,
                        {{"MHz", static_cast<double>(point.mhz)}});
        }) {}

  void OnDevice(const DeviceInfo& device) override { on_cpu_ = device.chip == kCpuChip; }

  void OnCallStack(const CallStack& stack) override {
    stacks_[stack.id] = canvas_.symbolizer().Describe(stack);
  }

  // A call inside an operator's launch leaves the arrow to that. Ranges come as they end, so the
  // call waits for its thread's next one.
  void OnApiRange(const ApiRange& range) override {
    const bool of_operator = range.level == kLevelNode;
    if (const auto waiting = waiting_calls_.extract(range.thread)) {
      const ApiRange& call = waiting.mapped();
      DrawCall(call, !(of_operator && Launches(range) && range.start_ns <= call.start_ns));
    }
    if (of_operator || !Launches(range)) return DrawCall(range, Launches(range));
    waiting_calls_[range.thread] = range;
  }

  void OnTask(const Task& task) override {
    if (task.op != nullptr && task.op->kind == OperatorKind::kHostCpu) return;  // Drawn as a scope.
    // A copy's name says what it is, so the vendor gives the engine that made it as its type.
    const bool by_engine = IsCopy(task) && task.device_type.ends_with("_SQE");
    const std::string_view kind = by_engine ? task.device_type : TaskKindName(task);
    Args args = {Whole("Model Id", task.model),
                 {"Task Type", kind},
                 Whole("Physic Stream Id", task.stream),
                 Whole("Task Id", task.id),
                 Whole("Batch Id", task.batch),
                 Whole("Subtask Id", task.context),
                 Whole("connection_id", task.launch.connection)};
    const auto is_unknown_id = [&](const TraceArg& arg) {
      return (task.stream == kUnset && arg.key == "Physic Stream Id") ||
             (task.id == kUnset && arg.key == "Task Id");
    };
    args.erase(std::remove_if(args.begin(), args.end(), is_unknown_id), args.end());
    if (task.copy) {
      args.push_back(Whole("size(B)", task.copy->bytes));
      args.push_back({"bandwidth(GB/s)", static_cast<double>(task.copy->bytes) / task.duration_ns});
      const std::string_view direction = CopyDirectionName(task.copy->direction);
      args.push_back({"operation", direction.empty() ? kOtherDirection : direction});
    }
    AddStack(task.launch.stack, args);
    const TraceFlow flow = WasLaunched(task) ? FlowTo(task) : TraceFlow{};
    canvas_.Draw(
        {LaneGroup::kHardware, task.device,
         task.stream == kUnset ? kUnknownStreamLane : task.stream},
        [&] { return task.stream == kUnset ? "Stream N/A" : absl::StrCat("Stream ", task.stream); },
        {task.name().empty() ? kind : task.name(), task.start_ns, task.end_ns, args, flow});
  }

  void OnCollective(const Collective& op) override {
    const uint32_t base = GroupLane(op);
    Args args = {Whole("rank_size", op.ranks),       Whole("connection_id", op.launch.connection),
                 Whole("model id", op.model),        {"data_type", HcclDataTypeName(op.data_type)},
                 {"alg_type", op.algorithm},         Whole("count", op.count),
                 {"relay", op.relay ? "yes" : "no"}, {"retry", op.retry ? "yes" : "no"}};
    AddStack(op.launch.stack, args);
    const auto lane_name = [&]() -> std::string {
      if (op.group == 0) return "Communication";
      const std::string id = std::to_string(op.group);
      return absl::StrCat("Group ", op.group_name.empty() ? id : Absl(op.group_name),
                          " Communication");
    };
    canvas_.Draw({LaneGroup::kCommunication, op.device, base}, lane_name,
                 {op.DisplayName(), op.start_ns, op.end_ns, args, FlowTo(op)});
    for (const CollectiveTask& task : op.tasks) {
      if (task.plane != kUnset) DrawOnPlane(op, task, base);
    }
  }

  void OnUserRange(const UserRange& range) override {
    Args args = {{"event_type", RangeKindName(range)}};
    if (IsExtended(range)) {
      args.push_back({"domain", DomainName(range)});
    } else {
      args.push_back(Whole("Category", range.label.category));
      args.push_back(Whole("Payload_type", static_cast<uint32_t>(range.label.payload_type)));
      std::visit(
          [&](auto value) {
            args.push_back({"Payload_value", value});
          },
          PayloadOf(range.label));
      args.push_back(Whole("Message_type", 0));
    }
    if (range.open) args.push_back({"end", "not seen"});
    if (range.end_thread != 0 && range.end_thread != range.thread) {
      args.push_back(Whole("end thread", range.end_thread));
    }
    AddStack(range.label.stack, args);
    TraceFlow flow;
    if (range.device != kNoDevice) flow = {TraceFlow::Kind::kMark, true, canvas_.FlowId(++marks_)};
    DrawOnThread(range, args, flow);
    if (range.device == kNoDevice) return;
    flow.starts = false;
    canvas_.Draw({LaneGroup::kHardware, range.device, kMarkLanes + range.stream},
                 [&] { return absl::StrCat("Stream ", range.stream, " marks"); },
                 {range.label.message, range.device_start_ns, range.device_end_ns, args, flow});
  }

  void OnScopeEnd(const UserRange& range) override {
    if (range.role == UserRange::Role::kRange || !range.selected) return;
    Args args = {{"event_type", range.role == UserRange::Role::kModule ? "module" : "operator"}};
    Operator op;
    UnpackTensors(range.inputs, op.tensors);
    const TensorTexts inputs = DescribeTensors(op, /*outputs=*/false);
    if (inputs.any) {
      args.insert(args.end(), {{"Input Dims", inputs.shapes}, {"Input type", inputs.data_types}});
    }
    DrawOnThread(range, args, {});
  }

  void OnStep(const Step& step) override {
    const auto source = static_cast<uint32_t>(step.source);
    const TraceArg args[] = {Whole("Step", step.index),
                             {"Computing(us)", Us(step.time.computing_ns)},
                             {"Communication(Not Overlapped)(us)", Us(step.time.exposed_ns)},
                             {"Free(us)", Us(step.time.free_ns)}};
    const uint32_t device = on_cpu_ ? kNoDevice : step.device;
    const LaneGroup group = device == kNoDevice ? LaneGroup::kApplication : LaneGroup::kHardware;
    canvas_.Draw({group, device, kStepLanes + source},
                 [&] { return std::string(kStepLaneNames[source]); },
                 {absl::StrCat("Step ", step.index), step.start_ns, step.end_ns, args});
  }

  void OnIteration(const Iteration& run) override {
    using Moment = std::optional<int64_t>;
    enum Row : uint32_t { kWhole, kPhases, kBeside, kRows };
    const uint32_t model = models_.try_emplace(run.model, models_.size()).first->second;
    const auto draw = [&](Row row, const char* name, Moment from, Moment to) {
      if (!from || !to) return;
      const TraceArg args[] = {Whole("Iteration ID", run.index),
                               {"Time(us)", Us(ElapsedNs(*from, *to))}};
      canvas_.Draw({LaneGroup::kHardware, run.device, kIterationLanes + model * kRows + row},
                   [&] { return absl::StrCat("Step Trace(Model ID:", run.model, ")"); },
                   {absl::StrCat(name, " ", run.index), *from, *to, args});
    };
    draw(kWhole, "Iteration", run.start_ns, run.end_ns);
    draw(kBeside, "Data_aug Bound", run.previous_end_ns, run.forward_start_ns);
    draw(kPhases, "FP_BP Time", run.forward_start_ns, run.backward_end_ns);
    draw(kPhases, "Iteration Refresh", run.backward_end_ns, run.end_ns);
    for (const Iteration::Span& at : run.data_fetches)
      draw(kBeside, "GetNext", at.start_ns, at.end_ns);
    for (const Iteration::Span& at : run.all_reduces)
      draw(kBeside, "Reduce", at.start_ns, at.end_ns);
  }

  void OnOverlap(const OverlapInterval& interval) override {
    if (on_cpu_) return;
    const auto lane = static_cast<uint32_t>(interval.lane);
    canvas_.Draw({LaneGroup::kOverlap, interval.device, lane, /*nested=*/true},
                 [&] { return std::string(kOverlapNames[lane]); },
                 {kOverlapNames[lane], interval.start_ns, interval.end_ns});
  }

  void OnFrequency(const FrequencyChange& change) override { frequencies_.Add(change); }

  void OnSample(const Sample& sample) override { DrawSample(sample, canvas_); }

  void OnCoreSample(const CoreSample& sample) override {
    const char* core = sample.side == CoreSide::kCube ? "Core " : "Vector Core ";
    canvas_.Count(LaneGroup::kCoreUsage, sample.device, absl::StrCat(core, sample.core),
                  sample.host_ns, {{"Utilization(%)", sample.utilization}});
  }

  void OnAllocation(const Allocation& block) override {
    for (const auto& moment : {block.allocated, block.released}) {
      if (!moment) continue;
      canvas_.Count(LaneGroup::kMemory, block.device, "Operators Allocated", moment->host_ns,
                    {{"KB", static_cast<double>(moment->total_allocated) / 1024}});
    }
  }

  void OnHostSample(const HostSample& sample) override {
    const HostUsage::Reading reading = host_usage_.Read(sample);
    if (reading.busy_cpus) {
      canvas_.Count(LaneGroup::kHostUsage, kNoDevice, "CPU Usage", sample.host_ns,
                    {{"Usage(%)", 100 * *reading.busy_cpus}});
    }
    if (reading.memory_bytes) {
      canvas_.Count(LaneGroup::kHostUsage, kNoDevice, "Memory Usage", sample.host_ns,
                    {{"KB", static_cast<double>(*reading.memory_bytes) / 1024}});
    }
  }

  void OnFinish(const LossCounts&) override {
    for (const auto& [thread, call] : std::exchange(waiting_calls_, {})) DrawCall(call, true);
    frequencies_.Finish();
  }

  absl::Status Close() override { return absl::OkStatus(); }

 private:
  static double Us(int64_t ns) { return static_cast<double>(ns) / 1000; }

  void DrawCall(const ApiRange& range, bool starts_arrow) {
    const std::string_view name = CallName(range);
    text_.assign(ApiPrefix(range.level));
    name.empty() ? text_ += std::to_string(range.type) : text_ += name;
    const std::string item = range.item_name.empty() ? std::to_string(range.item) : "";
    const TraceArg args[] = {Whole("Thread Id", range.thread),
                             {"Mode", ApiMode(range)},
                             {"level", LevelName(range.level)},
                             {"id", range.level == kLevelAcl ? range.name : "0"},
                             {"item_id", range.item_name.empty() ? item : range.item_name},
                             Whole("connection_id", range.connection)};
    const TraceFlow flow{starts_arrow ? TraceFlow::Kind::kLaunch : TraceFlow::Kind::kNone, true,
                         canvas_.FlowId(range.connection)};
    canvas_.Draw({LaneGroup::kCann, kNoDevice, range.thread},
                 [&] { return absl::StrCat("Thread ", range.thread); },
                 {text_, range.start_ns, range.end_ns, args, flow});
  }

  void DrawOnThread(const UserRange& range, const Args& args, const TraceFlow& flow) {
    const bool nested = range.kind != UserRange::Kind::kStartStop && !range.open;
    canvas_.Draw({LaneGroup::kApplication, kNoDevice, range.thread, nested},
                 [&] { return absl::StrCat("Thread ", range.thread, nested ? "" : " ranges"); },
                 {range.label.message, range.start_ns, range.end_ns, args, flow});
  }

  // torch_npu follows an arrow only to its first end. So the tasks of a graph, and any further ones
  // of a launch, each get an arrow of their own.
  TraceFlow FlowTo(const auto& work) {
    constexpr uint64_t kFirstOwnFlow = 1 << 30;  // Above every connection.
    const uint64_t connection = work.launch.connection;
    if (!work.launch.in_graph) {
      if (connection == 0) return {};
      if (std::exchange(ended_flows_[connection % ended_flows_.size()], connection) != connection) {
        return {TraceFlow::Kind::kLaunch, false, canvas_.FlowId(connection)};
      }
    }
    if (work.trigger.thread == 0) return {};
    return {TraceFlow::Kind::kLaunch, false, canvas_.FlowId(kFirstOwnFlow + own_flows_++),
            canvas_.OriginAt(work.trigger.thread, work.trigger.host_ns)};
  }

  void AddStack(uint64_t id, Args& args) const {
    if (id == 0) return;
    if (const auto stack = stacks_.find(id); stack != stacks_.end()) {
      args.push_back({"Call stack", stack->second});
    }
  }

  uint32_t GroupLane(const Collective& op) {
    auto& groups = group_lanes_[op.device];
    return groups.try_emplace({op.group, op.fused}, groups.size() * kLanesPerGroup).first->second;
  }

  void DrawOnPlane(const Collective& op, const CollectiveTask& task, uint32_t base) {
    const std::string notify_id = std::to_string(task.notify_id);
    const TraceArg args[] = {{"notify_id", notify_id},
                             {"duration estimated(us)", task.estimated_us},
                             Whole("stream id", task.stream),
                             Whole("task id", task.id),
                             Whole("context id", task.context),
                             {"task type", task.type},
                             Whole("src rank", task.local_rank),
                             Whole("dst rank", task.remote_rank),
                             {"transport type", HcclTransportName(task.transport)},
                             Whole("size(Byte)", task.bytes),
                             {"data type", HcclDataTypeName(task.data_type)},
                             {"link type", HcclLinkName(task.link)},
                             {"bandwidth(GB/s)", task.gigabytes_per_second},
                             Whole("model id", op.model)};
    const uint32_t plane = std::min(task.plane, kLanesPerGroup - 2);
    canvas_.Draw({LaneGroup::kCommunication, op.device, base + plane + 1},
                 [&] { return absl::StrCat("Plane ", plane); },
                 {task.type, task.start_ns, task.end_ns, args});
  }

  Canvas canvas_;
  FrequencyCurve frequencies_;
  std::map<uint32_t, ApiRange> waiting_calls_;  // By thread.
  std::string text_;
  absl::flat_hash_map<uint64_t, std::string> stacks_;
  std::map<uint32_t, std::map<std::pair<uint64_t, bool>, uint32_t>> group_lanes_;  // By device.
  std::map<uint32_t, uint32_t> models_;  // Numbered from 0.
  uint64_t marks_ = 0;
  std::array<uint64_t, 4096> ended_flows_{};  // Recent connections, direct-mapped.
  uint64_t own_flows_ = 0;
  bool on_cpu_ = false;
  HostUsage host_usage_;
};

}  // namespace

std::unique_ptr<Exporter> TimelineFile::Add(const ExportTarget& target) {
  return std::make_unique<TimelineEvents>(*this, target);
}

}  // namespace aclprof
