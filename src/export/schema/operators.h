// The runs of operators and collectives.
#pragma once

#include <memory>

#include "export/schema/table.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof::schema {

// What all runs of an operator have in common. It can outlive the analysis.
struct OperatorTexts {
  std::string name;
  std::string type;
  std::string_view core = "N/A";
  std::string_view state = "N/A";
  std::string_view hf32 = "N/A";
  bool detailed = false;
  uint32_t blocks = 0;
  uint32_t mix_blocks = 0;
  TensorTexts inputs;
  TensorTexts outputs;
};

class OperatorCatalog {
 public:
  const OperatorTexts& TextsOf(const Operator& op) {
    if (op.id >= texts_.size()) texts_.resize(op.id + 1);
    if (!texts_[op.id]) texts_[op.id] = Spell(op);
    return *texts_[op.id];
  }

 private:
  static std::unique_ptr<OperatorTexts> Spell(const Operator& op) {
    const auto detail = [&](std::string_view text) { return op.detailed ? OrNa(text) : "N/A"; };
    const char* state = op.is_static ? "static" : "dynamic";
    const char* hf32 = op.hf32 ? "YES" : "NO";
    return std::make_unique<OperatorTexts>(OperatorTexts{
        std::string(op.name), std::string(op.type), detail(NodeKindName(op.kind)),
        detail(op.has_state ? state : ""), detail(op.has_hf32 ? hf32 : ""), op.detailed, op.blocks,
        op.mix_blocks, DescribeTensors(op, false), DescribeTensors(op, true)});
  }

  std::vector<std::unique_ptr<OperatorTexts>> texts_;  // By Operator::id.
};

struct OperatorRun {
  static OperatorRun Of(const Task& task, const OperatorTexts& op) {
    return {&op,          nullptr,   task.device,   task.model,       task.id,      task.stream,
            task.context, task.step, task.start_ns, task.duration_ns, task.counters};
  }
  static OperatorRun Of(const Collective& op) {
    auto texts = std::make_unique<OperatorTexts>(
        OperatorTexts{op.DisplayName(), std::string(op.type), "COMMUNICATION"});
    const OperatorTexts* kept = texts.get();
    return {kept,        std::move(texts),
            op.device,   op.model,
            kUnset,      kUnset,
            kNoContext,  op.step,
            op.start_ns, static_cast<double>(ElapsedNs(op.start_ns, op.end_ns))};
  }

  std::optional<uint64_t> step_index() const { return If(step.id != 0, step.index); }

  const OperatorTexts* op;
  std::unique_ptr<OperatorTexts> collective;  // Each run of one has its own name.
  uint32_t device;
  uint32_t model;
  uint32_t id;
  uint32_t stream;
  uint32_t context;
  StepRef step;
  int64_t start_ns;
  double duration_ns;
  std::optional<TaskCounters> counters;
};

// What a row of op_summary has beside the run.
struct RunContext {
  bool has_contexts;
  double wait_ns;
  Metrics metrics;
};

// Where a column has two names, the first is msprof's and the second the PyTorch profiler's.
template <bool kTorch>
void SummaryColumns(auto& column, const OperatorRun& run, const RunContext& context) {
  const auto either = [](const char* msprof, const char* torch) { return kTorch ? torch : msprof; };
  const OperatorTexts& op = *run.op;
  const void* const key = run.collective ? nullptr : &op;
  column("Device_id", run.device);
  column("Model ID", run.model);
  column("Task ID", IfSet(run.id));
  column("Stream ID", IfSet(run.stream));
  Repeated(column, {key, 0}, [&] {
    column(either("Op Name", "Name"), OrNa(op.name));
    column(either("OP Type", "Type"), OrNa(op.type));
    column("OP State", op.state);
    column(either("Task Type", "Accelerator Core"), op.core);
  });
  column(either("Task Start Time(us)", "Start Time(us)"), Time{run.start_ns});
  column(either("Task Duration(us)", "Duration(us)"), Duration{run.duration_ns});
  column(either("Task Wait Time(us)", "Wait Time(us)"), Duration{context.wait_ns});
  Repeated(column, {key, 1}, [&] {
    column(either("Block Num", "Block Dim"), op.detailed ? op.blocks : 0);
    if (context.has_contexts) {
      column(either("Mix Block Num", "Mix Block Dim"),
             If(!run.collective, op.detailed ? op.mix_blocks : 0));
    }
    column("HF32 Eligible", op.hf32);
    column("Input Shapes", op.inputs.QuotedShapes());
    column("Input Data Types", OrNa(op.inputs.data_types));
    column("Input Formats", OrNa(op.inputs.formats));
    column("Output Shapes", op.outputs.QuotedShapes());
    column("Output Data Types", OrNa(op.outputs.data_types));
    column("Output Formats", OrNa(op.outputs.formats));
  });
  if (context.has_contexts) column("Context ID", IfSet(run.context));
  column(context.metrics);
}

inline constexpr Table kOpSummary("op_summary", [](auto& column, const auto&... row) {
  SummaryColumns<false>(column, row...);
});

inline constexpr Table kKernelDetails("kernel_details", [](auto& column, const OperatorRun& run,
                                                           const RunContext& context) {
  column("Step Id", run.step_index());
  SummaryColumns<true>(column, run, context);
});

inline constexpr Table kDbOperators("COMPUTE_TASK_INFO",
                                    [](auto& column, const OperatorTexts& op, uint64_t task) {
  column("name", Name{op.name});
  column("globalTaskId", task, kPrimaryKey);
  column("blockNum", op.blocks);
  column("mixBlockNum", op.mix_blocks);
  column("taskType", Name{op.core});
  column("opType", Name{OrNa(op.type)});
  column("inputFormats", Name{OrNa(op.inputs.formats)});
  column("inputDataTypes", Name{OrNa(op.inputs.data_types)});
  column("inputShapes", Name{op.inputs.QuotedShapes()});
  column("outputFormats", Name{OrNa(op.outputs.formats)});
  column("outputDataTypes", Name{OrNa(op.outputs.data_types)});
  column("outputShapes", Name{op.outputs.QuotedShapes()});
  column("attrInfo", Name{});
  column("opState", Name{op.state});
  column("hf32Eligible", Name{op.hf32});
});

inline constexpr Table kDbMetrics("TASK_PMU_INFO",
                                  [](auto& column, uint64_t task, Name name, double value) {
  column("globalTaskId", task);
  column("name", name);
  column("value", value);
});

inline constexpr Table kPyOperators("operators", [](auto& column, const OperatorRun& run, Name core,
                                                    Metrics metrics) {
  column("name", Name{run.op->name});
  column("type", Name{run.op->type});
  column("core", core);
  column("start_ns", Time{run.start_ns});
  column("duration_ns", Duration{run.duration_ns});
  column("device", run.device);
  column("model", IfSet(run.model));
  column("stream", IfSet(run.stream));
  column("task", IfSet(run.id));
  column("step", run.step_index());
  column("blocks", run.op->blocks);
  column("input_shapes", Name{run.op->inputs.shapes});
  column("output_shapes", Name{run.op->outputs.shapes});
  column(metrics);
});

}  // namespace aclprof::schema
