// op_summary and kernel_details: the same rows under two headers.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/handoff.h"
#include "export/table_metrics.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof {
namespace {

bool HasContexts(const ExportTarget& target) {
  return target.devices.empty() || target.devices.front().has_contexts;
}

std::vector<MetricColumn> MetricColumns(const ExportTarget& target) {
  if (target.devices.empty() || target.devices.front().sample_period_ms != 0) return {};
  return target.devices.front().task_metrics.columns();
}

// From the block counts on.
std::string LaterHeader(const ExportTarget& target, const char* count) {
  const bool contexts = HasContexts(target);
  std::string header = absl::StrCat(
      "Block ", count, contexts ? absl::StrCat(",Mix Block ", count) : "",
      ",HF32 Eligible,Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,"
      "Output Formats",
      contexts ? ",Context ID" : "");
  for (const MetricColumn& column : MetricColumns(target))
    absl::StrAppend(&header, ",", column.name);
  return header;
}

// What every row of an operator has in common, before and after the times.
struct OperatorCells {
  std::string names;
  std::string details;
};

// It points to nothing of the analysis, which can end while the row is being written.
struct OperatorRow {
  const OperatorCells* cells;  // Null for a collective, which has `collective_names` instead.
  std::string collective_names;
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

class OperatorRowWriter {
 public:
  explicit OperatorRowWriter(const ExportTarget& target)
      : summary_(target, "op_summary",
                 "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,"
                 "Task Start Time(us),Task Duration(us),Task Wait Time(us)," +
                     LaterHeader(target, "Num")),
        details_(target, "kernel_details",
                 "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
                 "Start Time(us),Duration(us),Wait Time(us)," +
                     LaterHeader(target, "Dim"),
                 CsvTable::Naming::kPlain),
        has_contexts_(HasContexts(target)) {
    for (const MetricColumn& column : MetricColumns(target)) {
      is_whole_.push_back(column.unit == MetricUnit::kCycles || column.unit == MetricUnit::kCount);
      no_metrics_ += ",N/A";
    }
    values_.resize(is_whole_.size());
    for (const DeviceInfo& device : target.devices) {
      const TableMetrics evaluator(device);
      // The header is the first device's.
      if (evaluator.columns().size() == values_.size() &&
          device.metric_group == target.devices.front().metric_group) {
        devices_[device.id].metrics = evaluator;
      }
    }
  }

  bool wanted() const { return summary_.wanted() || details_.wanted(); }

  void Write(const OperatorRow& row) {
    text_ << row.device << ',' << row.model << ',';
    row.cells != nullptr ? WriteTask(row) : WriteCollective(row);
    text_ << '\n';
    if (summary_.wanted()) summary_.DeviceRow(row.device) << text_.view();
    if (details_.wanted()) {
      TextBuffer& out = details_.DeviceRow(row.device);
      (row.step.id != 0 ? out << row.step.index : out << "N/A") << ',' << text_.view();
    }
    text_.clear();
  }

  absl::Status Close() { return CloseAll({&summary_, &details_}); }

 private:
  struct Device {
    std::optional<TableMetrics> metrics;
    std::optional<int64_t> last_start_ns;
    double last_duration_ns = 0;
  };

  void WriteTask(const OperatorRow& row) {
    Device& device = devices_[row.device];
    text_ << IdCell{row.id} << ',' << IdCell{row.stream} << row.cells->names;
    WriteTimes(device, row.start_ns, row.duration_ns);
    text_ << row.cells->details;
    if (has_contexts_) row.context == kNoContext ? text_ << ",N/A" : text_ << ',' << row.context;
    if (row.counters && device.metrics) {
      device.metrics->Evaluate(*row.counters, row.duration_ns, values_);
      WriteMetrics();
    } else {
      text_ << no_metrics_;
    }
  }

  void WriteCollective(const OperatorRow& row) {
    text_ << "N/A,N/A," << row.collective_names << ",N/A,COMMUNICATION,";
    WriteTimes(devices_[row.device], row.start_ns, row.duration_ns);
    text_ << ",0,N/A,N/A,N/A,N/A,N/A,N/A,N/A" << (has_contexts_ ? ",N/A,N/A" : "") << no_metrics_;
  }

  // The vendor's wait is the gap after the row before, on whichever stream that ran.
  void WriteTimes(Device& device, int64_t start_ns, double duration_ns) {
    const int64_t since_ns = ElapsedNs(device.last_start_ns.value_or(start_ns), start_ns);
    const double wait_ns = std::max(0.0, static_cast<double>(since_ns) - device.last_duration_ns);
    text_ << summary_.Time(start_ns) << ',' << Microseconds(duration_ns) << ','
          << Microseconds(wait_ns);
    device.last_start_ns = start_ns;
    device.last_duration_ns = duration_ns;
  }

  // Most of a row's cells, so they get their room at once.
  [[gnu::flatten]] void WriteMetrics() {
    const std::span<const double> values = values_;
    const uint8_t* is_whole = is_whole_.data();
    text_.Append(values.size() * (1 + kNumberBytes), [=](char* at) {
      for (size_t i = 0; i < values.size(); ++i) {
        *at++ = ',';
        at = is_whole[i] != 0 && std::abs(values[i]) < 1e18
                 ? WriteNumber(at, static_cast<int64_t>(values[i]))
                 : WriteNumber(at, Decimal{values[i]});
      }
      return at;
    });
  }

  CsvTable summary_;
  CsvTable details_;
  bool has_contexts_;
  std::vector<uint8_t> is_whole_;  // By metric column.
  std::string no_metrics_;
  std::map<uint32_t, Device> devices_;
  std::vector<double> values_;
  TextBuffer text_;
};

// These rows are a quarter of an export's work, so another core writes them.
class OperatorTables final : public Exporter {
 public:
  explicit OperatorTables(const ExportTarget& target)
      : writer_(target), wanted_(writer_.wanted()), has_contexts_(HasContexts(target)) {}

  void OnTask(const Task& task) override {
    if (!IsSummarized(task) || !wanted_) return;
    rows_.Add({&CellsOf(*task.op),
               {},
               task.device,
               task.model,
               task.id,
               task.stream,
               task.context,
               task.step,
               task.start_ns,
               task.duration_ns,
               task.counters});
  }

  void OnCollective(const Collective& collective) override {
    if (!wanted_) return;
    TextBuffer names;
    names << CsvText{collective.DisplayName()} << ',' << CsvText{OrNa(collective.type)};
    rows_.Add(
        {.collective_names = std::string(names.view()),
         .device = collective.device,
         .model = collective.model,
         .step = collective.step,
         .start_ns = collective.start_ns,
         .duration_ns = static_cast<double>(ElapsedNs(collective.start_ns, collective.end_ns))});
  }

  absl::Status Close() override {
    rows_.Flush();
    return writer_.Close();
  }

 private:
  const OperatorCells& CellsOf(const Operator& op) {
    if (op.id >= cells_.size()) cells_.resize(op.id + 1);
    if (cells_[op.id].names.empty()) cells_[op.id] = Render(op);
    return cells_[op.id];
  }

  OperatorCells Render(const Operator& op) const {
    TextBuffer names;
    TextBuffer details;
    names << ',' << CsvText{OrNa(op.name)} << ',';
    if (op.detailed) {
      names << CsvText{OrNa(op.type)} << (op.is_static ? ",static," : ",dynamic,")
            << OrNa(NodeKindName(op.kind)) << ',';
    } else {
      names << "N/A,N/A,N/A,";
    }
    details << ',' << (op.detailed ? op.blocks : 0);
    if (has_contexts_) details << ',' << (op.detailed ? op.mix_blocks : 0);
    details << (!op.detailed ? ",N/A" : op.hf32 ? ",YES" : ",NO");
    for (const bool outputs : {false, true}) {
      const TensorTexts tensors = DescribeTensors(op, outputs);
      if (tensors.any) {
        details << ',' << CsvText{tensors.shapes} << ',' << tensors.data_types << ','
                << tensors.formats;
      } else {
        details << ",N/A,N/A,N/A";
      }
    }
    return {std::string(names.view()), std::string(details.view())};
  }

  OperatorRowWriter writer_;
  // On a cache line of their own, away from what the other core writes.
  alignas(64) const bool wanted_;
  const bool has_contexts_;
  std::deque<OperatorCells> cells_;  // By Operator::id. Growing moves none.
  Handoff<OperatorRow> rows_{[this](const OperatorRow& row) { writer_.Write(row); }};
};

}  // namespace

std::unique_ptr<Exporter> MakeOperatorTables(const ExportTarget& target) {
  return std::make_unique<OperatorTables>(target);
}

}  // namespace aclprof
