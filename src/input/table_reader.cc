// op_summary and kernel_details, in any release's columns.
#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/csv/operator_csv.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "input/results.h"

namespace aclprof {
namespace {

// By OperatorCsv's key of the column.
bool IsMetricColumn(std::string_view key) {
  constexpr std::string_view kEndings[] = {"total_cycles", "_time(us)",    "_ratio",        "_rate",
                                           "_fops",        "(gb/s)",       "(kb)",          "_hit",
                                           "_allocate",    "memory_bound", "utilization(%)"};
  return key.starts_with("aic_") || key.starts_with("aiv_") ||
         std::any_of(std::begin(kEndings), std::end(kEndings),
                     [&](std::string_view ending) { return key.ends_with(ending); });
}

class TableReader {
 public:
  explicit TableReader(Results& results) : results_(results) {}

  absl::Status Read(std::string_view text) {
    if (!OperatorCsv::IsOne(text)) {
      return absl::InvalidArgumentError(
          "not an op_summary or kernel_details table in UTF-8: no Duration(us) column near its "
          "top");
    }
    RETURN_IF_ERROR(
        OperatorCsv::ForEachRow(text, [&](const OperatorCsv& row) { return Add(row); }));
    return has_rows_ ? absl::OkStatus() : absl::InvalidArgumentError("the table has no rows");
  }

  void Finish() {
    for (const auto& [key, step] : steps_) results_.steps.push_back(step);
  }

 private:
  static absl::StatusOr<uint32_t> Id(const OperatorCsv& row, OperatorCsv::Names column,
                                     uint32_t none) {
    ASSIGN_OR_RETURN(const auto number, row.Number(column));
    return number && *number >= 0 && *number < kUnset ? static_cast<uint32_t>(*number) : none;
  }

  absl::Status Add(const OperatorCsv& cells) {
    if (!std::exchange(has_rows_, true)) FindMetrics(cells);
    ASSIGN_OR_RETURN(const OperatorCsv::Run run, cells.ReadRun());
    if (run.duration_us < 0 || run.duration_us * 1000 > Results::kMaxDurationNs) {
      return absl::InvalidArgumentError("its duration is negative, or longer than a day");
    }
    Results::Row row{run.start_ns, run.start_ns + std::llround(run.duration_us * 1000)};
    ASSIGN_OR_RETURN(row.device, Id(cells, {"device_id"}, 0));
    ASSIGN_OR_RETURN(row.model, Id(cells, {"modelid"}, kNoModel));
    ASSIGN_OR_RETURN(row.stream, Id(cells, {"streamid"}, kUnset));
    if (row.device >= kMaxDevices) {
      return absl::InvalidArgumentError(absl::StrCat("its device id is not below ", kMaxDevices));
    }
    ASSIGN_OR_RETURN(const uint32_t step, Id(cells, {"stepid"}, kUnset));
    if (step != kUnset) ExtendStep(step, row);
    // The kernel that carries out a collective on the vector cores has a row beside it.
    if (!run.collective || run.name.ends_with("AivKernel")) return AddTask(cells, run.name, row);
    Collective collective =
        results_.operators.CollectiveOf(run.name, cells.Text({"type", "optype"}));
    collective.device = row.device;
    collective.model = row.model;
    collective.start_ns = row.start_ns;
    collective.end_ns = row.end_ns;
    results_.collectives.push_back(std::move(collective));
    return absl::OkStatus();
  }

  absl::Status AddTask(const OperatorCsv& cells, std::string_view name, Results::Row row) {
    OperatorTexts::Cells op{name,
                            cells.Text({"type", "optype"}),
                            cells.Text({"acceleratorcore", "tasktype"}),
                            cells.Text({"opstate"}),
                            cells.Text({"hf32eligible"}),
                            {cells.Text({"inputshapes"}), cells.Text({"inputdatatypes"}),
                             cells.Text({"inputformats"}), cells.Text({"outputshapes"}),
                             cells.Text({"outputdatatypes"}), cells.Text({"outputformats"})}};
    ASSIGN_OR_RETURN(op.blocks, Id(cells, {"blockdim", "blocknum"}, 0));
    ASSIGN_OR_RETURN(op.mix_blocks, Id(cells, {"mixblockdim", "mixblocknum"}, 0));
    ASSIGN_OR_RETURN(row.id, Id(cells, {"taskid"}, kUnset));
    ASSIGN_OR_RETURN(row.context, Id(cells, {"contextid"}, kNoContext));
    row.op = &results_.operators.Intern(op);

    std::vector<double> values(metric_keys_.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = cells.Metric(metric_keys_[i]);
    if (!std::all_of(values.begin(), values.end(),
                     [](double value) { return std::isnan(value); })) {
      row.metrics = results_.metric_values.size();
      results_.metric_values.push_back(std::move(values));
    }
    results_.rows.push_back(row);
    return absl::OkStatus();
  }

  void FindMetrics(const OperatorCsv& table) {
    for (const std::string& column : table.header()) {
      const std::string key = OperatorCsv::KeyOf(column);
      if (!IsMetricColumn(key) || metric_keys_.size() == Results::kMaxMetrics) continue;
      metric_keys_.push_back(key);
      // Only these have capitals of their own.
      results_.metric_columns.push_back(
          column.ends_with("(GB/s)") || column.ends_with("(KB)") ? column : key);
    }
  }

  // A table does not say when a step began, so it is the span of its rows.
  void ExtendStep(uint32_t index, const Results::Row& row) {
    const Step first{.source = Step::Source::kStepMarks,
                     .index = index,
                     .device = row.device,
                     .start_ns = row.start_ns,
                     .end_ns = row.end_ns,
                     .from_rows = true};
    Step& step = steps_.try_emplace({row.device, index}, first).first->second;
    // As in Results::DropStrayTimes, a start of 0 among Unix times is an unknown one.
    if (row.start_ns - step.end_ns > Results::kMaxDurationNs) step = first;
    if (step.start_ns - row.end_ns > Results::kMaxDurationNs) return;
    step.start_ns = std::min(step.start_ns, row.start_ns);
    step.end_ns = std::max(step.end_ns, row.end_ns);
  }

  Results& results_;
  bool has_rows_ = false;
  std::vector<std::string> metric_keys_;
  std::map<std::pair<uint32_t, uint32_t>, Step> steps_;  // By device and index.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Results>> ReadTable(std::span<const std::filesystem::path> slices) {
  auto results = std::make_unique<Results>(Source::Form::kTable);
  TableReader reader(*results);
  for (const std::filesystem::path& path : slices) {
    ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
    if (const absl::Status status = reader.Read(file.text()); !status.ok()) {
      return absl::DataLossError(absl::StrCat(path.native(), ": ", status.message()));
    }
  }
  reader.Finish();
  return results;
}

std::vector<Step> ReadTableSteps(std::span<const std::filesystem::path> slices) {
  // Without the column, a table is not worth reading through.
  constexpr size_t kHeaderBytes = 4096;
  const auto file = MappedFile::Open(slices.front());
  if (!file.ok() ||
      !absl::StrContains(OperatorCsv::KeyOf(file->text().substr(0, kHeaderBytes)), "stepid"))
    return {};
  const auto results = ReadTable(slices);
  return results.ok() ? (*results)->steps : std::vector<Step>();
}

}  // namespace aclprof
