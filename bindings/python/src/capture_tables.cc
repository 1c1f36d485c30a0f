#include "capture_tables.h"

#include <map>

#include "base/status_macros.h"
#include "export/exporter.h"
#include "export/wording.h"
#include "input/selection.h"
#include "records/names.h"

namespace aclprof::python {
namespace {

constexpr bool kText = true;

int64_t OrNone(uint32_t id) { return id == kUnset ? -1 : int64_t{id}; }

double PayloadOrNan(const Label& label) {
  if (label.payload_type == 0 && label.payload == 0) return NAN;
  return std::visit([](auto value) { return static_cast<double>(value); }, PayloadOf(label));
}

class Tabulator final : public EventSink {
 public:
  Tabulator(const Source& source, CaptureTables& tables) : out_(tables) {
    out_.info = source.info();
    out_.operators.integers = {{"name", kText},
                               {"type", kText},
                               {"core", kText},
                               {"start_ns"},
                               {"duration_ns"},
                               {"device"},
                               {"model"},
                               {"stream"},
                               {"task"},
                               {"step"},
                               {"blocks"},
                               {"input_shapes", kText},
                               {"output_shapes", kText}};
    out_.ranges.integers = {{"message", kText},  {"domain", kText},     {"kind", kText},
                            {"start_ns"},        {"duration_ns"},       {"thread"},
                            {"depth"},           {"category"},          {"device"},
                            {"device_start_ns"}, {"device_duration_ns"}};
    out_.ranges.reals = {{"payload"}};
    out_.steps.integers = {
        {"step"},         {"device"},           {"model"},      {"start_ns"}, {"duration_ns"},
        {"computing_ns"}, {"communication_ns"}, {"exposed_ns"}, {"free_ns"}};
    out_.api_calls.integers = {{"name", kText}, {"level", kText}, {"item", kText},
                               {"start_ns"},    {"duration_ns"},  {"thread"}};
    for (const DeviceInfo& device : source.devices()) {
      if (device.sample_period_ms == 0) AddMetricsOf(device);
    }
  }

  void OnOperator(const Operator& op) override {
    operators_.push_back({Text(op.name), Text(op.type), ShapesOf(op, false), ShapesOf(op, true)});
  }

  void OnTask(const Task& task) override {
    if (!IsSummarized(task)) return;
    const OperatorTexts& op = operators_[task.op->id];
    out_.operators.AddRow(op.name, op.type, Text(TaskKindName(task)), task.start_ns,
                          std::llround(task.duration_ns), task.device, OrNone(task.model),
                          OrNone(task.stream), OrNone(task.id), StepOf(task.step), task.op->blocks,
                          op.inputs, op.outputs);
    const auto found = metrics_.find(task.device);
    if (!task.counters || found == metrics_.end()) return;
    auto& [evaluator, columns, values] = found->second;
    evaluator.Evaluate(*task.counters, task.duration_ns, values);
    for (size_t i = 0; i < values.size(); ++i) out_.operators.SetInLastRow(columns[i], values[i]);
  }

  void OnCollective(const Collective& op) override {
    out_.operators.AddRow(Text(op.DisplayName()), Text(op.type), Text("COMMUNICATION"), op.start_ns,
                          ElapsedNs(op.start_ns, op.end_ns), op.device, OrNone(op.model), -1, -1,
                          StepOf(op.step), 0, Text(""), Text(""));
  }

  void OnUserRange(const UserRange& range) override {
    const bool on_device = range.device != kNoDevice;
    out_.ranges.AddRow(Text(range.label.message), Text(DomainName(range)),
                       Text(RangeKindName(range)), range.start_ns,
                       range.open ? -1 : ElapsedNs(range.start_ns, range.end_ns), range.thread,
                       range.depth, range.label.category, OrNone(range.device),
                       on_device ? range.device_start_ns : -1,
                       on_device ? ElapsedNs(range.device_start_ns, range.device_end_ns) : -1);
    out_.ranges.SetInLastRow(0, PayloadOrNan(range.label));
  }

  void OnStep(const Step& step) override {
    if (step.source > step_source_) {
      for (Table::IntegerColumn& column : out_.steps.integers) column.values.clear();
      step_source_ = step.source;
    }
    out_.steps.AddRow(step.index, OrNone(step.device), OrNone(step.model), step.start_ns,
                      ElapsedNs(step.start_ns, step.end_ns), step.time.computing_ns,
                      step.time.communication_ns, step.time.exposed_ns, step.time.free_ns);
  }

  void OnApiRange(const ApiRange& call) override {
    out_.api_calls.AddRow(Text(call.name), Text(LevelName(call.level)), Text(call.item_name),
                          call.start_ns, ElapsedNs(call.start_ns, call.end_ns), call.thread);
  }

  void OnNote(std::string_view note) override { out_.notes.emplace_back(note); }
  void OnFinish(const LossCounts& losses) override { out_.losses = losses; }

 private:
  struct OperatorTexts {
    int64_t name, type, inputs, outputs;
  };
  struct DeviceMetrics {
    MetricEvaluator evaluator;
    std::vector<size_t> columns;
    std::vector<double> values;
  };

  static int64_t StepOf(StepRef step) {
    return step.id != 0 ? static_cast<int64_t>(step.index) : -1;
  }

  int64_t Text(std::string_view text) { return out_.texts.NumberOf(text); }

  int64_t ShapesOf(const Operator& op, bool outputs) {
    const std::string quoted = DescribeTensors(op, outputs).shapes;
    return Text(std::string_view(quoted).substr(1, quoted.size() - 2));
  }

  void AddMetricsOf(const DeviceInfo& device) {
    DeviceMetrics metrics{device.task_metrics};
    for (const MetricColumn& column : metrics.evaluator.columns()) {
      metrics.columns.push_back(out_.operators.RealColumnNamed(column.name));
    }
    metrics.values.resize(metrics.columns.size());
    metrics_.emplace(device.id, std::move(metrics));
  }

  CaptureTables& out_;
  std::vector<OperatorTexts> operators_;  // By Operator::id.
  std::map<uint32_t, DeviceMetrics> metrics_;
  Step::Source step_source_ = Step::Source::kUserRange;
};

}  // namespace

absl::Status ReadTables(Source& source, CaptureTables& tables) {
  ASSIGN_OR_RETURN(const Selection selection, SelectRecorded(source));
  Tabulator tabulator(source, tables);
  return Analyze(source, selection, {.ordered = true}, tabulator);
}

}  // namespace aclprof::python
