// step_trace and step_trace_time.
#include <algorithm>
#include <map>

#include "base/status_macros.h"
#include "export/csv/csv_tables.h"
#include "export/schema/steps.h"

namespace aclprof {
namespace {

class StepTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

  void OnStep(const Step& step) override {
    if (step.source > source_) times_.ForgetSortedRows();
    source_ = std::max(source_, step.source);
    if (step.source < source_ || step.device == kNoDevice) return;
    has_steps_ = true;
    times_.AddSorted({step.device, step.start_ns}, step, /*whole_run=*/false);
  }

  void OnOverlap(const OverlapInterval& interval) override {
    whole_runs_[interval.device].*schema::TimeOfLane(interval.lane) +=
        interval.end_ns - interval.start_ns;
  }

  void OnCollective(const Collective& collective) override {
    if (!collective.is_receive()) return;
    int64_t& bubble_ns = whole_runs_[collective.device].bubble_ns;
    bubble_ns = std::min(bubble_ns + (collective.end_ns - collective.start_ns), INT64_MAX / 4);
  }

  void OnIteration(const Iteration& iteration) override {
    if (!trace_.wanted()) return;
    trace_.Render(iterations_.Add({iteration.device, iteration.start_ns}), iteration);
    if (iteration.all_reduces.size() > widest_.all_reduces.size()) widest_ = iteration;
  }

  absl::Status Close() override {
    for (const auto& [device, time] : whole_runs_) {
      if (!has_steps_) times_.Add(Step{.device = device, .time = time}, /*whole_run=*/true);
    }
    const schema::ColumnList columns = schema::Describe(schema::kStepTrace, widest_);
    trace_.SetHeader(columns);
    RETURN_IF_ERROR(iterations_.Drain([&](std::string_view cells) {
      TextBuffer& row = trace_.Row() << cells.substr(0, cells.size() - 1);
      for (size_t i = std::count(cells.begin(), cells.end(), ',') + 1; i < columns.size(); ++i)
        row << ",N/A";
      row << '\n';
    }));
    return CsvGroup::Close();
  }

 private:
  CsvTable<schema::kStepTrace> trace_{*this};
  CsvTable<schema::kStepTraceTime> times_{*this, CsvFile::Naming::kPlain};
  Step::Source source_ = Step::Source::kUserRange;
  bool has_steps_ = false;
  std::map<uint32_t, StepTime> whole_runs_;  // By device: the rows of a run without steps.
  // They wait for the header, which is as wide as the widest.
  RowSorter iterations_{target_.directory / ".iterations.sorting"};
  Iteration widest_;
};

}  // namespace

std::unique_ptr<CsvGroup> MakeStepTables(const ExportTarget& target) {
  return std::make_unique<StepTables>(target);
}

}  // namespace aclprof
