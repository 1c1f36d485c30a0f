// step_trace and step_trace_time.
#include <algorithm>
#include <map>

#include "base/status_macros.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"

namespace aclprof {
namespace {

class StepTables final : public Exporter {
 public:
  explicit StepTables(const ExportTarget& target)
      : target_(target),
        times_(target, "step_trace_time",
               "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,"
               "Free,Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing",
               CsvTable::Naming::kPlain),
        iterations_(target.directory / ".iterations.sorting") {}

  void OnStep(const Step& step) override {
    if (step.source > source_) times_.ForgetSortedRows();
    source_ = std::max(source_, step.source);
    if (step.source < source_ || step.device == kNoDevice) return;
    has_steps_ = true;
    AddTimes(step.device, step.start_ns, step.index, step.time);
  }

  void OnOverlap(const OverlapInterval& interval) override {
    // By OverlapInterval::Lane.
    constexpr int64_t StepTime::*kLanes[] = {&StepTime::computing_ns, &StepTime::communication_ns,
                                             &StepTime::exposed_ns, &StepTime::free_ns};
    whole_runs_[interval.device].*kLanes[static_cast<size_t>(interval.lane)] +=
        interval.end_ns - interval.start_ns;
  }

  void OnCollective(const Collective& collective) override {
    if (!collective.is_receive()) return;
    int64_t& bubble_ns = whole_runs_[collective.device].bubble_ns;
    bubble_ns = std::min(bubble_ns + (collective.end_ns - collective.start_ns), INT64_MAX / 4);
  }

  void OnIteration(const Iteration& iteration) override {
    using Moment = std::optional<int64_t>;
    TextBuffer& row = iterations_.Add({iteration.device, iteration.start_ns});
    const auto time = [&](Moment ns) { ns ? row << ',' << times_.Time(*ns) : row << ",N/A"; };
    const auto span = [&](Moment from, Moment to) {
      (from && to) ? row << ',' << Thousandths{ElapsedNs(*from, *to)} : row << ",N/A";
    };
    row << iteration.device << ',' << iteration.index;
    time(iteration.forward_start_ns);
    time(iteration.backward_end_ns);
    time(iteration.end_ns);
    span(iteration.start_ns, iteration.end_ns);
    span(iteration.forward_start_ns, iteration.backward_end_ns);
    span(iteration.backward_end_ns, iteration.end_ns);
    span(iteration.previous_end_ns, iteration.forward_start_ns);
    row << ',' << iteration.model;
    for (const Iteration::Span& reduce : iteration.all_reduces) {
      time(reduce.start_ns);
      span(reduce.start_ns, reduce.end_ns);
    }
    most_reduces_ = std::max(most_reduces_, iteration.all_reduces.size());
  }

  absl::Status Close() override {
    if (!has_steps_) {
      for (const auto& [device, time] : whole_runs_) AddTimes(device, 0, std::nullopt, time);
    }
    std::string header =
        "Device_id,Iteration ID,FP Start(us),BP End(us),Iteration End(us),Iteration Time(us),"
        "FP to BP Time(us),Iteration Refresh(us),Data Aug Bound(us),Model ID";
    for (size_t i = 0; i < most_reduces_; ++i) header += ",Reduce Start(us),Reduce Duration(us)";
    const auto commas = [](std::string_view row) {
      return std::count(row.begin(), row.end(), ',');
    };
    const auto width = commas(header);
    CsvTable trace(target_, "step_trace", header);
    RETURN_IF_ERROR(iterations_.Drain([&](std::string_view cells) {
      TextBuffer& row = trace.Row() << cells;
      for (auto missing = width - commas(cells); missing > 0; --missing) row << ",N/A";
      row << '\n';
    }));
    return CloseAll({&trace, &times_});
  }

 private:
  void AddTimes(uint32_t device, int64_t start_ns, std::optional<uint64_t> index,
                const StepTime& time) {
    TextBuffer& row = times_.SortedRow({device, start_ns});
    row << device << ',';
    if (index) row << *index;
    for (const int64_t ns : {time.computing_ns, time.exposed_ns, time.overlapped_ns(),
                             time.communication_ns, time.free_ns, time.stage_ns(), time.bubble_ns,
                             time.exposed_ns - time.bubble_ns, time.preparing_ns}) {
      row << ',' << Thousandths{ns};
    }
    row << '\n';
  }

  const ExportTarget& target_;
  CsvTable times_;
  Step::Source source_ = Step::Source::kUserRange;
  bool has_steps_ = false;
  std::map<uint32_t, StepTime> whole_runs_;  // By device: the rows of a run without steps.
  RowSorter iterations_;  // They wait for the header, which is as wide as the widest.
  size_t most_reduces_ = 0;
};

}  // namespace

std::unique_ptr<Exporter> MakeStepTables(const ExportTarget& target) {
  return std::make_unique<StepTables>(target);
}

}  // namespace aclprof
