// op_summary and kernel_details: the same rows under two headers.
#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/wording.h"
#include "format/names.h"

namespace aclprof {
namespace {

// Only the A2 has contexts and mixed kernels.
bool HasContexts(const ExportTarget& target) {
  return target.devices.empty() || target.devices.front().chip == driver::Chip::k910B;
}

std::vector<MetricColumn> MetricColumns(const ExportTarget& target) {
  if (target.devices.empty() || target.devices.front().sample_period_ms != 0) return {};
  return MetricEvaluator::ForTasks(target.devices.front()).columns();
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

class OperatorTables final : public Exporter {
 public:
  explicit OperatorTables(const ExportTarget& target)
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
      MetricEvaluator evaluator = MetricEvaluator::ForTasks(device);
      if (evaluator.columns().size() == values_.size()) devices_[device.id].metrics = evaluator;
    }
  }

  void OnTask(const Task& task) override {
    if (!IsSummarized(task) || !wanted()) return;
    Device& device = devices_[task.device];
    const Cells& cells = CellsOf(*task.op);
    row_ << task.device << ',' << task.model << ',' << task.id << ',' << task.stream << cells.names;
    WriteTimes(device, task.start_ns, task.duration_ns);
    row_ << cells.details;
    if (has_contexts_) task.context == kNoContext ? row_ << ",N/A" : row_ << ',' << task.context;
    if (task.counters && device.metrics) {
      device.metrics->Evaluate(*task.counters, task.duration_ns, values_);
      WriteMetrics();
    } else {
      row_ << no_metrics_;
    }
    Commit(task.device, task.step);
  }

  void OnCollective(const Collective& collective) override {
    if (!wanted()) return;
    row_ << collective.device << ',' << collective.model << ",N/A,N/A,"
         << CsvText{collective.DisplayName()} << ',' << CsvText{OrNa(collective.type)}
         << ",N/A,COMMUNICATION,";
    WriteTimes(devices_[collective.device], collective.start_ns,
               static_cast<double>(ElapsedNs(collective.start_ns, collective.end_ns)));
    row_ << ",0,N/A,N/A,N/A,N/A,N/A,N/A,N/A" << (has_contexts_ ? ",N/A,N/A" : "") << no_metrics_;
    Commit(collective.device, collective.step);
  }

  absl::Status Close() override { return CloseAll({&summary_, &details_}); }

 private:
  struct Device {
    std::optional<MetricEvaluator> metrics;
    std::optional<int64_t> last_start_ns;
    double last_duration_ns = 0;
  };
  // What every row of an operator has in common, before and after the times.
  struct Cells {
    std::string names;
    std::string details;
  };

  bool wanted() const { return summary_.wanted() || details_.wanted(); }

  const Cells& CellsOf(const Operator& op) {
    if (op.id >= cells_.size()) cells_.resize(op.id + 1);
    if (cells_[op.id].names.empty()) cells_[op.id] = Render(op);
    return cells_[op.id];
  }

  Cells Render(const Operator& op) const {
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

  // The vendor's wait is the gap after the row before, on whichever stream that ran.
  void WriteTimes(Device& device, int64_t start_ns, double duration_ns) {
    const int64_t since_ns = ElapsedNs(device.last_start_ns.value_or(start_ns), start_ns);
    const double wait_ns = std::max(0.0, static_cast<double>(since_ns) - device.last_duration_ns);
    row_ << summary_.Time(start_ns) << ',' << Microseconds(duration_ns) << ','
         << Microseconds(wait_ns);
    device.last_start_ns = start_ns;
    device.last_duration_ns = duration_ns;
  }

  void WriteMetrics() {
    for (size_t i = 0; i < values_.size(); ++i) {
      const double value = values_[i];
      if (value == 0) {
        row_ << ",0";
      } else if (is_whole_[i] != 0 && std::abs(value) < 1e18) {
        row_ << ',' << static_cast<int64_t>(value);
      } else {
        row_ << ',' << Decimal{value};
      }
    }
  }

  void Commit(uint32_t device, StepRef step) {
    row_ << '\n';
    if (summary_.wanted()) summary_.DeviceRow(device) << row_.view();
    if (details_.wanted()) {
      TextBuffer& out = details_.DeviceRow(device);
      (step.id != 0 ? out << step.index : out << "N/A") << ',' << row_.view();
    }
    row_.clear();
  }

  CsvTable summary_;
  CsvTable details_;
  bool has_contexts_;
  std::vector<uint8_t> is_whole_;  // By metric column.
  std::string no_metrics_;
  std::map<uint32_t, Device> devices_;
  std::vector<Cells> cells_;  // By Operator::id.
  std::vector<double> values_;
  TextBuffer row_;
};

}  // namespace

std::unique_ptr<Exporter> MakeOperatorTables(const ExportTarget& target) {
  return std::make_unique<OperatorTables>(target);
}

}  // namespace aclprof
