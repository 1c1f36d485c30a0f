#include "capture_tables.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "export/schema/operators.h"
#include "export/schema/ranges.h"
#include "export/schema/samples.h"
#include "export/schema/steps.h"
#include "input/selection.h"
#include "report/steps/step_feed.h"
#include "rollup.h"

namespace aclprof::python {
namespace {

using Run = schema::OperatorRun;

constexpr schema::Table kCaptures("captures",
                                  [](auto& column, const CaptureInfo& info, schema::Name chip,
                                     schema::Name model_name, uint64_t lost, schema::Name notes) {
                                    column("host", schema::Name{info.host});
                                    column("pid", info.pid);
                                    column("rank", schema::If(info.rank >= 0, info.rank));
                                    column("program", schema::Name{info.program});
                                    column("model_name", model_name);
                                    column("chip", chip);
                                    column("simulated", info.backend == BackendKind::kSimulator);
                                    column("start_ns", schema::Time{info.start_ns});
                                    column("epoch_ns", info.epoch_ns);
                                    column("lost", lost);
                                    column("notes", notes);
                                  });

// Steps with the same text ran the same operators, as often, on the same shapes.
std::string WorkText(const StepWork& work) {
  uint64_t signature = 0;
  for (const OperatorWork& op : work.operators) signature += op.shapes * op.calls;
  const bool has_rows = std::ranges::any_of(work.operators, &OperatorWork::has_shapes);
  const char* unit = work.load.tokens != 0 ? "tokens" : has_rows ? "rows" : nullptr;
  return absl::StrCat(unit != nullptr ? absl::StrFormat("%.0f %s, ", work.size, unit) : "",
                      absl::StrFormat("%d launches #%08x", work.launches, signature >> 32));
}

class Tabulator final : public EventSink {
 public:
  Tabulator(const Source& source, const TableRequest& request, CaptureTables& tables)
      : source_(source), request_(request), out_(tables) {
    for (const DeviceInfo& device : source.devices()) {
      if (device.sample_period_ms == 0 && request.metrics)
        metrics_[device.id] = &device.task_metrics;
    }
  }

  void OnTask(const Task& task) override {
    if (measures_steps_) step_feed_.OnTask(task);
    Check();
    if (!IsSummarized(task)) return;
    const schema::OperatorTexts& op = catalog_.TextsOf(*task.op);
    if (rollup_table_ != nullptr && !task.communicates) {
      const Rollup::Subject*& subject = subjects_[{task.op->id, task.model}];
      if (subject == nullptr)
        subject = rollup_.Intern({"operator", op.name, op.inputs.shapes, task.model});
      RollUp(subject, task.device, task.start_ns, task.duration_ns);
    }
    if (operators_ == nullptr) return;
    schema::Metrics metrics;
    if (const auto found = metrics_.find(task.device); task.counters && found != metrics_.end()) {
      values_.resize(found->second->columns().size());
      found->second->Evaluate(*task.counters, task.duration_ns, values_);
      metrics = {found->second->columns(), values_};
    }
    Add(operators_, schema::kPyOperators, Run::Of(task, op), schema::Name{TaskKindName(task)},
        metrics);
  }

  void OnCollective(const Collective& op) override {
    if (measures_steps_) step_feed_.OnCollective(op);
    const Run run = Run::Of(op);
    Add(operators_, schema::kPyOperators, run, schema::Name{run.op->core}, schema::Metrics{});
    if (rollup_table_ == nullptr) return;
    const std::string elements = op.count != 0 ? absl::StrCat(op.count) : "";
    RollUp(rollup_.Intern({"collective", std::string(op.name), elements, op.model}), op.device,
           op.start_ns, run.duration_ns);
  }

  void OnStep(const Step& step) override {
    if (measures_steps_) step_feed_.OnStep(step);
  }
  void OnRequest(const RequestEvent& event) override {
    if (measures_steps_) step_feed_.OnRequest(event);
  }

  void OnSample(const Sample& sample) override {
    for (size_t field = 0; field < schema::NamesOf(sample.series).fields.size(); ++field) {
      Add(samples_, schema::kPySamples, sample, field);
    }
  }

  void OnUserRange(const UserRange& range) override {
    Check();
    Add(ranges_, schema::kPyRanges, range);
  }
  void OnApiRange(const ApiRange& call) override { Add(calls_, schema::kPyCalls, call); }
  void OnModelName(uint32_t /*model*/, std::string_view name) override {
    if (model_name_.empty()) model_name_ = name;
  }
  void OnNote(std::string_view note) override { out_.notes.emplace_back(note); }

  void OnFinish(const LossCounts& losses) override {
    out_.losses = losses;
    FlushRollup();
    uint64_t lost = 0;
    for (const uint64_t count : losses.counts) lost += count;
    const std::string chip = source_.devices().empty() ? "" : source_.devices().front().name;
    Add(Find("captures"), kCaptures, source_.info(), schema::Name{chip}, schema::Name{model_name_},
        lost, schema::Name{absl::StrJoin(out_.notes, "\n")});
  }

 private:
  Table* Find(std::string_view name) {
    const auto table = std::ranges::find(out_.tables, name, &Table::name);
    return table == out_.tables.end() ? nullptr : &*table;
  }

  void Add(Table* to, const auto& table, const auto&... row) {
    if (to == nullptr) return;
    to->Add(table, row...);
    if (request_.take && to->is_full()) request_.take(*to);
  }

  void Check() {
    if (++events_ % 4096 == 0 && request_.check) request_.check();
  }

  // A better source of steps shows early on. Of worse steps, only those not yet taken are dropped.
  void OnWork(const StepWork& work) {
    const Step& step = work.step;
    if (step.source > step_source_ && steps_ != nullptr) steps_->Clear();
    step_source_ = std::max(step_source_, step.source);
    const std::string kind = KindOf(work);
    Add(steps_, schema::kPySteps, step, schema::Name{kind});
    if (rollup_table_ == nullptr || step.open) return;
    RollUp(rollup_.Intern({"step", kind, WorkText(work), step.model}), step.device, step.start_ns,
           work.ns());
  }

  void RollUp(const Rollup::Subject* subject, uint32_t device, int64_t host_ns, double ns) {
    rollup_.Add(subject, device, SteadyUnixNs(source_.info(), host_ns), ns);
    if (rollup_.is_full()) FlushRollup();
  }

  void FlushRollup() {
    rollup_.Flush([&](const Rollup::Row& row) { Add(rollup_table_, Rollup::kTable, row); });
    subjects_.clear();
  }

  const Source& source_;
  const TableRequest& request_;
  CaptureTables& out_;
  Table* const operators_ = Find("operators");
  Table* const ranges_ = Find("ranges");
  Table* const steps_ = Find("steps");
  Table* const calls_ = Find("api_calls");
  Table* const samples_ = Find("samples");
  Table* const rollup_table_ = Find("rollup");
  const bool measures_steps_ = steps_ != nullptr || rollup_table_ != nullptr;

  schema::OperatorCatalog catalog_;
  std::map<uint32_t, const MetricEvaluator*> metrics_;  // By device.
  std::vector<double> values_;
  report::StepFeed step_feed_{[this](const StepWork& work) { OnWork(work); }};
  Step::Source step_source_ = Step::Source::kUserRange;
  Rollup rollup_;
  // By Operator::id and model.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, const Rollup::Subject*> subjects_;
  std::string model_name_;
  uint64_t events_ = 0;
};

}  // namespace

CaptureTables MakeTables(const TableRequest& request, std::span<const DeviceInfo> devices) {
  CaptureTables made;
  const auto make = [&](const auto& table, const auto&... row) {
    return request.names.contains(table.name) ? &made.tables.emplace_back(table, row...) : nullptr;
  };
  const schema::Name none;
  if (Table* operators =
          make(schema::kPyOperators, Run::Of(Collective{}), none, schema::Metrics{})) {
    for (const DeviceInfo& device : devices) {
      if (device.sample_period_ms == 0 && request.metrics)
        operators->AddMetrics(device.task_metrics.columns());
    }
  }
  make(schema::kPyRanges, UserRange{});
  make(schema::kPySteps, Step{}, none);
  make(schema::kPyCalls, ApiRange{});
  make(schema::kPySamples, Sample{}, size_t{0});
  make(Rollup::kTable, Rollup::Row{Rollup::Subject{}});
  make(kCaptures, CaptureInfo{}, none, none, uint64_t{0}, none);
  return made;
}

absl::Status ReadTables(Source& source, const TableRequest& request, CaptureTables& tables) {
  ASSIGN_OR_RETURN(const Selection selection, SelectRecorded(source));
  Tabulator tabulator(source, request, tables);
  return Analyze(source, selection,
                 {.ordered = true, .api_ranges = request.names.contains("api_calls")}, tabulator);
}

}  // namespace aclprof::python
