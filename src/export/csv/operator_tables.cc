// op_summary and kernel_details: the same rows under two headers.
#include <algorithm>
#include <map>

#include "export/csv/csv_tables.h"
#include "export/csv/handoff.h"
#include "export/schema/operators.h"
#include "export/table_metrics.h"

namespace aclprof {
namespace {

// These rows are a quarter of an export's work, so another core writes them.
class OperatorTables final : public CsvGroup {
 public:
  explicit OperatorTables(const ExportTarget& target) : CsvGroup(target) {
    if (target.devices.empty()) return;
    const DeviceInfo& first = target.devices.front();  // The header is this one's.
    context_.has_contexts = first.has_contexts;
    if (first.sample_period_ms == 0) context_.metrics.columns = first.task_metrics.columns();
    values_.resize(context_.metrics.columns.size());
    for (const DeviceInfo& device : target.devices) {
      if (device.task_metrics.columns().size() == values_.size() &&
          device.metric_group == first.metric_group) {
        devices_[device.id].metrics.emplace(device);
      }
    }
  }

  void OnTask(const Task& task) override {
    if (wanted_ && IsSummarized(task)) runs_.Add(Run::Of(task, catalog_.TextsOf(*task.op)));
  }

  void OnCollective(const Collective& collective) override {
    if (wanted_) runs_.Add(Run::Of(collective));
  }

  absl::Status Close() override {
    runs_.Flush();
    return CsvGroup::Close();
  }

 private:
  using Run = schema::OperatorRun;
  struct Device {
    std::optional<TableMetrics> metrics;
    std::optional<int64_t> last_start_ns;
    double last_duration_ns = 0;
  };

  void Write(const Run& run) {
    Device& device = devices_[run.device];
    // The vendor's wait is the gap after the row before, on whichever stream that ran.
    const int64_t since_ns = ElapsedNs(device.last_start_ns.value_or(run.start_ns), run.start_ns);
    context_.wait_ns = std::max(0.0, static_cast<double>(since_ns) - device.last_duration_ns);
    device.last_start_ns = run.start_ns;
    device.last_duration_ns = run.duration_ns;
    context_.metrics.values = {};
    if (run.counters && device.metrics) {
      device.metrics->Evaluate(*run.counters, run.duration_ns, values_);
      context_.metrics.values = values_;
    }
    text_.clear();
    details_.Render(text_, run, context_);
    const std::string_view row = text_.view();
    if (details_.Takes(run, context_)) details_.DeviceRow(run.device) << row;
    // The same cells without the step.
    if (summary_.Takes(run, context_))
      summary_.DeviceRow(run.device) << row.substr(row.find(',') + 1);
  }

  // Each core's members start a cache line. These are the writing core's.
  alignas(64) CsvTable<schema::kOpSummary> summary_{*this};
  CsvTable<schema::kKernelDetails> details_{*this, CsvFile::Naming::kPlain};
  schema::RunContext context_{.has_contexts = true};
  std::map<uint32_t, Device> devices_;
  std::vector<double> values_;
  TextBuffer text_;

  alignas(64) const bool wanted_ = summary_.wanted() || details_.wanted();
  schema::OperatorCatalog catalog_;
  Handoff<Run> runs_{[this](const Run& run) { Write(run); }};
};

}  // namespace

std::unique_ptr<CsvGroup> MakeOperatorTables(const ExportTarget& target) {
  return std::make_unique<OperatorTables>(target);
}

}  // namespace aclprof
