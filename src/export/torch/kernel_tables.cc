#include "export/torch/kernel_tables.h"

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace aclprof::torch_npu {

KernelTables::KernelTables(const ExportTarget& target, const Settings& settings)
    : SummaryRows(target), settings_(settings) {
  wanted_ = settings.level >= 0;
}

void KernelTables::OnCollective(const Collective& collective) {
  SummaryRows::OnCollective(collective);
  if (!collective.is_receive()) return;
  receives_.push_back({collective.device, {}, collective.start_ns, collective.end_ns});
}

void KernelTables::Write(const schema::OperatorRun& run, const schema::RunContext& context) {
  if (rows_.empty()) columns_ = schema::Describe(schema::kTorchKernels, run, context, settings_);
  const size_t offset = text_.size();
  kernels_.Render(text_, run, context, settings_);
  rows_.push_back({run.device, run.start_ns, offset, text_.size() - offset});
}

void KernelTables::AddSteps(const Framework& framework, const OperatorTree& tree) {
  if (!rows_.empty()) AddKernels(tree);
  if (wanted_) AddStepTimes(framework, tree);
}

void KernelTables::AddKernels(const OperatorTree& tree) {
  const bool has_steps = !tree.steps().empty();
  if (has_steps) columns_.insert(columns_.begin(), {"Step Id"});
  for (schema::Column& column : columns_) {
    if (!settings_.before_cann_9) absl::StrReplaceAll({{"Block Dim", "Block Num"}}, &column.name);
  }
  kernels_.SetHeader(columns_);
  std::ranges::stable_sort(rows_, {}, &Row::device);
  for (const Row& row : rows_) {
    TextBuffer& out = kernels_.Row();
    if (const StepWindow* step = tree.StepAt(row.start_ns)) out << CsvText{step->id};
    out << (has_steps ? "," : "") << text_.view().substr(row.offset, row.bytes);
  }
}

// An interval counts in full toward the step in which it starts.
void KernelTables::AddStepTimes(const Framework& framework, const OperatorTree& tree) {
  using enum OverlapInterval::Lane;
  struct Sums {
    Step step;
    int64_t first_work_ns = INT64_MAX;
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = INT64_MIN;
  };
  const bool whole_run = tree.steps().empty();
  std::map<std::pair<uint32_t, uint64_t>, Sums> all;  // By device and step.
  const auto add = [&](const OverlapInterval& interval, int64_t StepTime::*sum, bool is_work) {
    const StepWindow* window = tree.StepAt(interval.start_ns);
    uint64_t index = 0;
    if (!whole_run && (window == nullptr || !absl::SimpleAtoi(Absl(window->id), &index))) return;
    Sums& sums = all[{interval.device, index}];
    sums.step.device = interval.device;
    sums.step.index = index;
    if (window != nullptr) sums.step.start_ns = window->host_start_ns;
    int64_t& ns = sums.step.time.*sum;
    ns = std::min(ns + (interval.end_ns - interval.start_ns), INT64_MAX / 8);
    if (is_work) sums.first_work_ns = std::min(sums.first_work_ns, interval.start_ns);
    sums.first_ns = std::min(sums.first_ns, interval.start_ns);
    sums.last_ns = std::max(sums.last_ns, interval.end_ns);
  };
  for (const OverlapInterval& interval : intervals_) {
    add(interval, schema::TimeOfLane(interval.lane),
        interval.lane == kComputing || interval.lane == kCommunication);
  }
  for (const OverlapInterval& receive : receives_) add(receive, &StepTime::bubble_ns, false);
  for (auto& [place, sums] : all) {
    Step& step = sums.step;
    if (whole_run) {
      step.start_ns = framework.ops.empty() ? sums.first_work_ns : framework.ops.front().start_ns;
    }
    if (sums.first_work_ns != INT64_MAX)
      step.time.preparing_ns = sums.first_work_ns - step.start_ns;
    times_.Add(step, whole_run, sums.last_ns - sums.first_ns - step.time.bubble_ns);
  }
}

}  // namespace aclprof::torch_npu
