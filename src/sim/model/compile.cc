#include "sim/model/compile.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/switchboard.h"

namespace aclprof::sim {
namespace {

using reporter::NodeKind;
using switchboard::IdOf;
using Tensors = google::protobuf::RepeatedPtrField<pb::Tensor>;

constexpr double kMaxMicroseconds = 3600e6;
constexpr uint64_t kMaxBytes = 1ULL << 40;
constexpr uint64_t kMaxCount = 1ULL << 52;
constexpr int kMaxTensors = 4096;
constexpr uint32_t kMaxBlocks = 65535;
constexpr uint32_t kMaxMixRatio = 7;
constexpr double kBusyShare = 0.95;  // Of a kernel's duration, for estimated cycles.

// Rare types of under 8 bits count as 8.
uint64_t ElementBits(pb::Tensor::Type type) {
  using T = pb::Tensor;
  const auto among = [=](auto... types) { return ((type == types) || ...); };
  if (among(T::FLOAT16, T::BF16, T::INT16, T::UINT16, T::QINT16, T::QUINT16)) return 16;
  if (among(T::FLOAT, T::INT32, T::UINT32, T::QINT32, T::COMPLEX32)) return 32;
  if (among(T::INT64, T::UINT64, T::DOUBLE, T::COMPLEX64, T::STRING, T::RESOURCE)) return 64;
  if (type == T::COMPLEX128) return 128;
  return type == T::UNDEFINED ? 0 : type == T::INT4 ? 4 : 8;
}

// Appends to the task's tensor records, and returns the tensors' bytes.
absl::StatusOr<uint64_t> AddTensors(const Tensors& tensors, bool outputs, Task& task) {
  if (tensors.size() > kMaxTensors) {
    return absl::InvalidArgumentError(absl::StrCat("more than ", kMaxTensors, " tensors"));
  }
  uint64_t total = 0;
  for (const pb::Tensor& tensor : tensors) {
    ASSIGN_OR_RETURN(const uint64_t bytes, TensorBytes(tensor));
    total += bytes;
    Tensor entry{.is_output = outputs,
                 .format = tensor.format() | tensor.sub_format() << 8,
                 .data_type = static_cast<uint32_t>(tensor.type())};
    for (int i = 0; i < tensor.shape_size(); ++i) entry.shape[i] = tensor.shape(i);
    if (task.tensors.empty() || task.tensors.back().count == 5) {
      task.tensors.push_back({.name = task.node.name});
    }
    reporter::TensorInfo& record = task.tensors.back();
    record.tensors[record.count++] = entry;
  }
  return total;
}

void AddFusion(const pb::Fusion& fusion, Task& task) {
  const uint64_t input_bytes = task.input_bytes;
  const auto output_bytes = static_cast<uint64_t>(task.output_bytes);
  for (const std::string& original : fusion.original()) {
    if (task.fusion.empty() || task.fusion.back().count == 8) {
      task.fusion.push_back({.name = task.node.name,
                             .input_bytes = input_bytes,
                             .output_bytes = output_bytes,
                             .total_bytes = input_bytes + output_bytes});
    }
    reporter::FusionInfo& record = task.fusion.back();
    record.originals[record.count++] = IdOf(original);
  }
}

uint64_t Scaled(uint64_t count, double factor) {
  return std::llround(static_cast<double>(std::min(count, kMaxCount)) * factor);
}

Counts GivenEvents(const google::protobuf::RepeatedPtrField<pb::EventCount>& events,
                   double slowdown) {
  Counts counts;
  for (const auto& event : events) {
    counts.given.emplace_back(event.key(), Scaled(event.value(), slowdown));
  }
  return counts;
}

// Gives the task its counts on the cube cores, the vector cores and the L2 cache.
void AddCounts(const pb::Kernel& kernel, const ChipModel& chip, double slowdown, Task& task) {
  const auto count = [&](const pb::Counters& source, uint32_t blocks, uint32_t cores) {
    if (blocks == 0) return Counts{};
    Counts counts = GivenEvents(source.events(), slowdown);
    const uint32_t waves = (blocks + cores - 1) / cores;
    const double busy = kernel.duration_us() * kBusyShare * chip.mhz * blocks / waves;
    counts.blocks = blocks;
    counts.cycles = Scaled(source.has_cycles() ? source.cycles() : std::llround(busy), slowdown);
    counts.overflow = source.overflow();
    // After the model's own, which are found first.
    for (const auto [own, of_a2] : chip.aliases) counts.given.emplace_back(own, counts.Of(of_a2));
    return counts;
  };
  // A table of task time level 0 gives every kernel 0 blocks, yet each ran on a core.
  const uint32_t leading = std::max(kernel.blocks(), 1U);
  const uint32_t other = task.mixed() ? leading * kernel.mix_ratio() : 0;
  if (chip.facts->vector != core::kNone) {
    task.cube = count(kernel.cube(), task.vector_leads() ? other : leading, chip.cube_cores);
    task.vector = count(kernel.vector(), task.vector_leads() ? leading : other, chip.vector_cores);
  } else {
    const bool cube = kernel.core() == pb::Kernel::AI_CORE || kernel.core() == pb::Kernel::MIX_AIC;
    task.cube = count(cube || !kernel.has_vector() ? kernel.cube() : kernel.vector(), leading,
                      chip.cube_cores);
  }
  task.l2 = GivenEvents(kernel.l2_events(), slowdown);
  task.l2.cycles = task.cube.cycles + task.vector.cycles;
}

NodeKind KindOf(const pb::Kernel& kernel, bool aicpu, const ChipModel& chip) {
  if (aicpu) return NodeKind::kAiCpu;
  const auto kind = static_cast<NodeKind>(kernel.core());
  const bool accelerator = kind == NodeKind::kDsa || kind == NodeKind::kDvpp;
  if (accelerator || chip.facts->vector != core::kNone) return kind;
  const bool vector = kind == NodeKind::kAiVector || kind == NodeKind::kMixAiv;
  return vector && chip.facts->has_vector_cores() ? NodeKind::kAiVector : NodeKind::kAiCore;
}

TaskType TypeOf(NodeKind kind, const ChipModel& chip) {
  switch (kind) {
    case NodeKind::kAiCore:
      return task_type::kCube;
    case NodeKind::kAiVector:
      return task_type::kVector;
    case NodeKind::kAiCpu:
      return task_type::kAicpu;
    case NodeKind::kDsa:
      return task_type::kDsa;
    case NodeKind::kDvpp:
      return task_type::kDvpp;
    default:
      if (chip.facts->has_subtasks()) return task_type::kFftsPlus;
      return kind == NodeKind::kMixAiv ? task_type::kMixVector : task_type::kMixCube;
  }
}

std::string KernelName(const pb::Kernel& kernel, const std::string& type) {
  const std::string name = kernel.has_kernel_name() ? kernel.kernel_name() : type + "_kernel";
  return kernel.has_library() ? absl::StrCat(kernel.library(), ":", name) : name;
}

absl::Status CheckKernel(const pb::Task& source, const pb::Kernel& kernel) {
  if (source.name().empty()) return absl::InvalidArgumentError("a kernel needs a name");
  if (!kernel.has_duration_us()) return absl::InvalidArgumentError("a kernel needs a duration_us");
  if (kernel.blocks() > kMaxBlocks || kernel.mix_ratio() > kMaxMixRatio) {
    return absl::InvalidArgumentError(
        absl::StrCat("blocks is at most ", kMaxBlocks, ", and mix_ratio at most ", kMaxMixRatio));
  }
  return absl::OkStatus();
}

absl::StatusOr<Task> CompileKernel(const pb::Task& source, const pb::Kernel& kernel,
                                   const pb::Fusion* fusion, const Settings& settings) {
  RETURN_IF_ERROR(CheckKernel(source, kernel));
  const std::string& type = kernel.type().empty() ? source.name() : kernel.type();
  const bool slowed = settings.slow_operator == source.name() || settings.slow_operator == type;
  const double slowdown = slowed ? settings.operator_slowdown : 1;
  const NodeKind kind = KindOf(kernel, source.has_aicpu(), settings.chip);
  ASSIGN_OR_RETURN(const Nanos duration,
                   ToNanos(kernel.duration_us() * slowdown,
                           slowed ? "duration_us, slowed by ACLSIM_SLOW_OP," : "duration_us"));
  ASSIGN_OR_RETURN(const Nanos compile, ToNanos(kernel.compile_us(), "compile_us"));
  Task task{.type = TypeOf(kind, settings.chip),
            .duration = duration,
            .compile = compile,
            .is_operator = true,
            .generated = kernel.generated(),
            .node = {.name = IdOf(source.name()),
                     .kind = kind,
                     .type = IdOf(type),
                     .block_dim = kernel.blocks(),
                     .flags = kernel.hf32()},
            .kernel_name = IdOf(KernelName(kernel, type))};
  if (task.mixed()) task.node.block_dim |= kernel.mix_ratio() << 16;
  if (task.mixed() || task.Is(task_type::kCube) || task.Is(task_type::kVector)) {
    AddCounts(kernel, settings.chip, slowdown, task);
  }
  ASSIGN_OR_RETURN(task.input_bytes, AddTensors(kernel.input(), false, task));
  ASSIGN_OR_RETURN(task.output_bytes, AddTensors(kernel.output(), true, task));
  if (fusion != nullptr) AddFusion(*fusion, task);
  return task;
}

absl::StatusOr<Task> CompileKind(const pb::Task& source, const pb::Fusion* fusion,
                                 const Target& target) {
  switch (source.kind_case()) {
    case pb::Task::kTbe:
      return CompileKernel(source, source.tbe(), fusion, target.settings);
    case pb::Task::kCce:
      return CompileKernel(source, source.cce(), fusion, target.settings);
    case pb::Task::kAicpu:
      return CompileKernel(source, source.aicpu(), fusion, target.settings);
    case pb::Task::kHccl:
      return CompileCollective(source.name(), source.hccl(), target);
    case pb::Task::kMemcpyAsync:
      if (source.memcpy_async().bytes() > kMaxBytes) {
        return absl::InvalidArgumentError("a copy is at most 1 TiB");
      }
      return CopyTask(source.memcpy_async().bytes(), source.memcpy_async().direction());
    case pb::Task::kEventRecord:
      return Task{.type = task_type::kEventRecord};
    case pb::Task::kEventWait:
      return Task{.type = task_type::kEventWait};
    case pb::Task::kStreamActive:
      return Task{.type = task_type::kStreamActive};
    case pb::Task::kStreamSwitch:
      return Task{.type = task_type::kStreamSwitch};
    case pb::Task::kLabelSet:
      return Task{.type = task_type::kLabelSet};
    case pb::Task::kLabelGoto:
      return Task{.type = task_type::kLabelGoto};
    case pb::Task::kLabelSwitch:
      return Task{.type = task_type::kLabelSwitch};
    case pb::Task::kProfilerTrace:
      if (source.profiler_trace().log_id() > UINT16_MAX) {
        return absl::InvalidArgumentError("log_id is at most 65535");
      }
      return Task{.type = task_type::kMark,
                  .tag = static_cast<uint16_t>(source.profiler_trace().log_id()),
                  .ends_iteration = source.profiler_trace().notify()};
    default:
      return absl::InvalidArgumentError("it needs a kind that runs, such as tbe { ... }");
  }
}

}  // namespace

std::string TaskLabel(const pb::Model& model, int index) {
  const std::string& name = model.task(index).name();
  return absl::StrCat("task ", index + 1, name.empty() ? "" : " (\"" + name + "\")");
}

absl::StatusOr<Nanos> ToNanos(double microseconds, const char* field) {
  if (microseconds >= 0 && microseconds <= kMaxMicroseconds) {
    return std::llround(microseconds * kMicrosecond);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(field, " is ", microseconds, ", which is not between 0 and an hour"));
}

absl::StatusOr<uint64_t> TensorBytes(const pb::Tensor& tensor) {
  if (tensor.shape_size() > 8) return absl::InvalidArgumentError("more than 8 dimensions");
  auto bits = static_cast<double>(ElementBits(tensor.type()));
  for (const uint32_t extent : tensor.shape()) bits *= extent;
  // A shape can be that of a broadcast view, so a huge one is no error.
  return static_cast<uint64_t>(std::min(std::ceil(bits / 8), double{kMaxBytes}));
}

absl::StatusOr<Task> CompileTask(const pb::Task& source, const pb::Fusion* fusion,
                                 const Target& target) {
  ASSIGN_OR_RETURN(Task task, CompileKind(source, fusion, target));
  ASSIGN_OR_RETURN(task.idle, ToNanos(source.idle_us(), "idle_us"));
  if (task.node.name == 0 && !source.name().empty()) task.node.name = IdOf(source.name());
  if (source.tbe().bare() || source.cce().bare() || source.aicpu().bare()) task.node.name = 0;
  return task;
}

}  // namespace aclprof::sim
