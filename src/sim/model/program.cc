#include "sim/model/program.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/csv/operator_csv.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sim/model/compile.h"

namespace aclprof::sim {
namespace {

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    status.Update(absl::InvalidArgumentError(
        absl::StrCat("line ", line + 1, ", column ", column + 1, ": ", message)));
  }
  absl::Status status;
};

absl::Status ParseText(std::string_view text, google::protobuf::Message* message) {
  google::protobuf::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  FirstError errors;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  if (!parser.Parse(&input, message)) errors.AddError(0, 0, "not protobuf text");
  return errors.status;
}

absl::Status About(const std::string& label, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(label, ": ", status.message()));
}

absl::Status CompileTasks(const pb::Model& model, const Target& target, Program& program) {
  struct LaneState {
    uint32_t index;
    int open_fusion = -1;
  };
  std::map<uint32_t, LaneState> lanes;
  for (int i = 0; i < model.task_size(); ++i) {
    const pb::Task& source = model.task(i);
    const std::string label = TaskLabel(model, i);
    const LaneState fresh{static_cast<uint32_t>(lanes.size())};
    LaneState& lane = lanes.try_emplace(source.stream(), fresh).first->second;
    if (lanes.size() > kMaxLanes) {
      return absl::InvalidArgumentError(absl::StrCat(label, ": more than ", kMaxLanes, " streams"));
    }
    Program::Entry& entry = program.tasks.emplace_back(Program::Entry{nullptr, lane.index});
    const bool fused = lane.open_fusion >= 0;
    if (source.has_fusion_start() || source.has_fusion_end()) {
      if (fused == source.has_fusion_start()) {
        return absl::InvalidArgumentError(label + ": fusion starts and ends must alternate");
      }
      lane.open_fusion = fused ? -1 : i;
      continue;
    }
    absl::StatusOr<Task> task =
        CompileTask(source, fused ? &model.task(lane.open_fusion).fusion_start() : nullptr, target);
    if (!task.ok()) return About(label, task.status());
    if (task->collective != nullptr) task->label = label;
    entry.task = std::make_shared<const Task>(*std::move(task));
  }
  for (const auto& [stream, lane] : lanes) {
    if (lane.open_fusion < 0) continue;
    return absl::InvalidArgumentError(TaskLabel(model, lane.open_fusion) +
                                      ": it has no fusion_end");
  }
  program.lanes = lanes.size();
  return absl::OkStatus();
}

// Programs allocate a buffer for the first input and output without asking whether there is one.
absl::StatusOr<std::vector<size_t>> BufferSizes(
    const google::protobuf::RepeatedPtrField<pb::Tensor>& tensors) {
  std::vector<size_t> sizes;
  for (const pb::Tensor& tensor : tensors) {
    ASSIGN_OR_RETURN(sizes.emplace_back(), TensorBytes(tensor));
  }
  if (sizes.empty()) sizes.push_back(sizeof(float));
  return sizes;
}

absl::StatusOr<TaskRef> CompileEager(const pb::Task& source, const Target& target) {
  const bool launchable = source.has_tbe() || source.has_cce() || source.has_aicpu() ||
                          source.has_memcpy_async() || source.has_hccl();
  if (!launchable) {
    return absl::InvalidArgumentError("the kind must be tbe, cce, aicpu, memcpy_async or hccl");
  }
  ASSIGN_OR_RETURN(Task task, CompileTask(source, nullptr, target));
  task.label = source.name().empty() ? "a collective" : absl::StrCat("\"", source.name(), "\"");
  return std::make_shared<const Task>(std::move(task));
}

}  // namespace

absl::StatusOr<Program> ReadProgram(std::string_view text, const Target& target) {
  if (text.size() > kMaxModelBytes) {
    return absl::InvalidArgumentError(absl::StrCat("larger than ", kMaxModelBytes >> 20, " MiB"));
  }
  // The size of a C string may count its end.
  text = Std(absl::StripSuffix(absl::StripPrefix(Absl(text), "\xEF\xBB\xBF"), {"", 1}));
  if (text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError(
        "not UTF-8 text; the simulator loads protobuf text and CSV, not UTF-16 or .om files");
  }
  pb::Model model;
  Program program;
  const bool replay = OperatorCsv::IsOne(text);
  if (!replay && text.find('{') == std::string_view::npos) {
    return absl::InvalidArgumentError(
        "neither a model with tasks nor a table with a \"Duration(us)\" column");
  }
  RETURN_IF_ERROR(replay ? ReadReplay(text, target, &model, &program.steps)
                         : ParseText(text, &model));
  if (model.task().empty()) return absl::InvalidArgumentError("the model has no tasks");
  program.name = model.name().empty() ? "model" : model.name();
  program.dynamic = model.dynamic_shape();
  ASSIGN_OR_RETURN(program.input_bytes, BufferSizes(model.input()));
  ASSIGN_OR_RETURN(program.output_bytes, BufferSizes(model.output()));
  RETURN_IF_ERROR(CompileTasks(model, target, program));
  if (!replay) {
    ASSIGN_OR_RETURN(program.steps, Unroll(model, program));
  }
  return program;
}

absl::StatusOr<TaskRef> ReadTask(std::string_view text, const Target& target) {
  pb::Task source;
  RETURN_IF_ERROR(ParseText(text, &source));
  return CompileEager(source, target);
}

absl::StatusOr<TaskRef> MakeKernel(const char* name, const char* type, reporter::NodeKind kind,
                                   uint32_t blocks, uint64_t duration_ns, const Target& target) {
  pb::Task source;
  source.set_name(name);
  const bool aicpu = kind == reporter::NodeKind::kAiCpu;
  pb::Kernel& kernel = aicpu ? *source.mutable_aicpu() : *source.mutable_tbe();
  if (!aicpu) {
    if (!pb::Kernel::Core_IsValid(static_cast<int>(kind))) {
      return absl::InvalidArgumentError("no such kind of core");
    }
    kernel.set_core(static_cast<pb::Kernel::Core>(kind));
  }
  kernel.set_type(type);
  kernel.set_blocks(std::max(blocks, 1U));
  kernel.set_duration_us(static_cast<double>(duration_ns) / kMicrosecond);
  return CompileEager(source, target);
}

}  // namespace aclprof::sim
