#include "capture_tables.h"

#include <map>

#include "base/status_macros.h"
#include "export/schema/operators.h"
#include "export/schema/ranges.h"
#include "export/schema/samples.h"
#include "export/schema/steps.h"
#include "input/selection.h"

namespace aclprof::python {
namespace {

class Tabulator final : public EventSink {
 public:
  Tabulator(const Source& source, CaptureTables& tables) : out_(tables) {
    out_.info = source.info();
    for (const DeviceInfo& device : source.devices()) {
      if (device.sample_period_ms != 0) continue;
      operators_.PlacesOf(metrics_.emplace(device.id, device.task_metrics).first->second.columns());
    }
  }

  void OnTask(const Task& task) override {
    if (!IsSummarized(task)) return;
    schema::Metrics metrics;
    if (const auto found = metrics_.find(task.device); task.counters && found != metrics_.end()) {
      values_.resize(found->second.columns().size());
      found->second.Evaluate(*task.counters, task.duration_ns, values_);
      metrics = {found->second.columns(), values_};
    }
    operators_.Add(schema::kPyOperators, Run::Of(task, catalog_.TextsOf(*task.op)),
                   schema::Name{TaskKindName(task)}, metrics);
  }

  void OnCollective(const Collective& op) override {
    const Run run = Run::Of(op);
    operators_.Add(schema::kPyOperators, run, schema::Name{run.op->core}, schema::Metrics{});
  }

  void OnStep(const Step& step) override {
    if (step.source > step_source_) {
      for (Table::Column& column : steps_.columns()) column.wholes.clear();
      step_source_ = step.source;
    }
    steps_.Add(schema::kPySteps, step);
  }

  void OnSample(const Sample& sample) override {
    for (size_t field = 0; field < schema::NamesOf(sample.series).fields.size(); ++field) {
      samples_.Add(schema::kPySamples, sample, field);
    }
  }

  void OnUserRange(const UserRange& range) override { ranges_.Add(schema::kPyRanges, range); }
  void OnApiRange(const ApiRange& call) override { calls_.Add(schema::kPyCalls, call); }
  void OnNote(std::string_view note) override { out_.notes.emplace_back(note); }
  void OnFinish(const LossCounts& losses) override { out_.losses = losses; }

 private:
  using Run = schema::OperatorRun;

  Table& Make(const auto&... table) { return out_.tables.emplace_back(out_.texts, table...); }

  CaptureTables& out_;
  Table& operators_ =
      Make(schema::kPyOperators, Run::Of(Collective{}), schema::Name{}, schema::Metrics{});
  Table& ranges_ = Make(schema::kPyRanges, UserRange{});
  Table& steps_ = Make(schema::kPySteps, Step{});
  Table& calls_ = Make(schema::kPyCalls, ApiRange{});
  Table& samples_ = Make(schema::kPySamples, Sample{}, size_t{0});
  schema::OperatorCatalog catalog_;
  std::map<uint32_t, MetricEvaluator> metrics_;  // By device.
  std::vector<double> values_;
  Step::Source step_source_ = Step::Source::kUserRange;
};

}  // namespace

absl::Status ReadTables(Source& source, CaptureTables& tables) {
  ASSIGN_OR_RETURN(const Selection selection, SelectRecorded(source));
  Tabulator tabulator(source, tables);
  return Analyze(source, selection, {.ordered = true}, tabulator);
}

}  // namespace aclprof::python
