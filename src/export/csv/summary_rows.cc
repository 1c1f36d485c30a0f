#include "export/csv/summary_rows.h"

#include <algorithm>

namespace aclprof {

SummaryRows::SummaryRows(const ExportTarget& target) : CsvGroup(target) {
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

void SummaryRows::OnTask(const Task& task) {
  if (wanted_ && IsSummarized(task)) Complete(Run::Of(task, catalog_.TextsOf(*task.op)));
}

void SummaryRows::OnCollective(const Collective& collective) {
  if (wanted_) Complete(Run::Of(collective));
}

void SummaryRows::Complete(const Run& run) {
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
  Write(run, context_);
}

}  // namespace aclprof
