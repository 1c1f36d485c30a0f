#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/csv/operator_csv.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "report/source.h"

namespace aclprof::report {
namespace {

// Its rows can be in any order, so a table is held: 40 bytes a row.
class HeldTable {
 public:
  absl::Status Add(const OperatorCsv& table) {
    constexpr double kDayUs = 86'400e6;
    ASSIGN_OR_RETURN(const OperatorCsv::Run run, table.ReadRun());
    ASSIGN_OR_RETURN(const auto device, Id(table, {"device_id"}));
    ASSIGN_OR_RETURN(const auto stream, Id(table, {"streamid"}));
    ASSIGN_OR_RETURN(const auto step_index, Id(table, {"stepid"}));
    if (run.duration_us < 0 || run.duration_us > kDayUs) {
      return absl::InvalidArgumentError("its duration is negative, or longer than a day");
    }
    const Row& row =
        rows_.emplace_back(Row{&OperatorOf(run, table.Text({"type", "optype"})), run.start_ns,
                               run.start_ns + std::llround(run.duration_us * 1000),
                               device.value_or(0), stream.value_or(0), run.collective});
    if (!step_index) return absl::OkStatus();
    const Step first{Step::Source::kStepMarks,
                     steps_.size() + 1,
                     *step_index,
                     row.device,
                     kNoModel,
                     row.start_ns,
                     row.end_ns};
    Step& step = steps_.try_emplace({row.device, *step_index}, first).first->second;
    step.start_ns = std::min(step.start_ns, row.start_ns);
    step.end_ns = std::max(step.end_ns, row.end_ns);
    return absl::OkStatus();
  }

  absl::Status Finish() {
    if (rows_.empty()) return absl::InvalidArgumentError("the table has no rows");
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return a.start_ns < b.start_ns; });
    return absl::OkStatus();
  }

  void Replay(EventSink& sink) const {
    sink.OnCapture({.start_ns = rows_.front().start_ns});
    for (const Row& row : rows_) {
      if (row.collective) {
        sink.OnCollective({.device = row.device,
                           .name = row.op->name,
                           .start_ns = row.start_ns,
                           .end_ns = row.end_ns});
      } else {
        sink.OnTask({.device = row.device,
                     .stream = row.stream,
                     .start_ns = row.start_ns,
                     .end_ns = row.end_ns,
                     .duration_ns = static_cast<double>(row.end_ns - row.start_ns),
                     .op = row.op});
      }
    }
    for (const auto& [key, step] : steps_) sink.OnStep(step);
    sink.OnFinish({});
  }

 private:
  struct Row {
    const Operator* op;
    int64_t start_ns;
    int64_t end_ns;
    uint32_t device;
    uint32_t stream;
    bool collective;
  };
  struct Named {
    std::string type;
    Operator op;
  };

  static absl::StatusOr<std::optional<uint32_t>> Id(const OperatorCsv& table,
                                                    OperatorCsv::Names column) {
    ASSIGN_OR_RETURN(const auto number, table.Number(column));
    if (!number || *number < 0 || *number >= kUnset) return std::nullopt;
    return static_cast<uint32_t>(*number);
  }

  const Operator& OperatorOf(const OperatorCsv::Run& run, std::string_view type) {
    std::string_view name = run.name;
    // "hcom_allReduce__271_0_1" is one execution of "hcom_allReduce_".
    if (const size_t split = name.rfind("__"); run.collective && split != std::string_view::npos) {
      name = name.substr(0, split + 1);
    }
    const auto [entry, added] = operators_.try_emplace(Absl(name));
    Named& named = entry->second;
    if (added) {
      named.type = type;
      named.op = {static_cast<uint32_t>(operators_.size() - 1), entry->first, true, named.type};
    }
    return named.op;
  }

  absl::node_hash_map<std::string, Named> operators_;
  std::vector<Row> rows_;
  std::map<std::pair<uint32_t, uint32_t>, Step> steps_;  // By device and index.
};

absl::Status ReadTable(std::string_view text, HeldTable& table) {
  if (!OperatorCsv::IsOne(text)) {
    return absl::InvalidArgumentError(
        "not an op_summary or kernel_details table in UTF-8: no Duration(us) column near its top");
  }
  RETURN_IF_ERROR(
      OperatorCsv::ForEachRow(text, [&](const OperatorCsv& row) { return table.Add(row); }));
  return table.Finish();
}

}  // namespace

absl::StatusOr<Source> OpenTable(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  const auto table = std::make_shared<HeldTable>();
  if (const absl::Status status = ReadTable(file.text(), *table); !status.ok()) {
    return absl::DataLossError(absl::StrCat(path.native(), ": ", status.message()));
  }
  return Source{path.filename(),
                [table](EventSink& sink) {
                  table->Replay(sink);
                  return absl::OkStatus();
                },
                /*is_table=*/true};
}

}  // namespace aclprof::report
