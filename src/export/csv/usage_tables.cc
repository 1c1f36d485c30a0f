// How busy the host and each AI Core were over the whole capture, from their samples.
#include <map>

#include "absl/strings/str_cat.h"
#include "export/csv/csv_tables.h"
#include "export/host_usage.h"
#include "export/schema/cores.h"
#include "export/schema/statistics.h"

namespace aclprof {
namespace {

class UsageTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

  void OnHostSample(const HostSample& sample) override {
    const HostUsage::Reading reading = usage_.Read(sample);
    if (reading.busy_cpus) millicpus_.Add(*reading.busy_cpus * 1000);
    if (reading.memory_bytes) kilobytes_.Add(static_cast<double>(*reading.memory_bytes) / 1024);
  }

  void OnCoreSample(const CoreSample& sample) override {
    sums_[{sample.side, sample.device}][sample.core] += sample.counters;
  }

  absl::Status Close() override {
    if (millicpus_.count() != 0) cpu_.Add(target_.capture, millicpus_);
    if (kilobytes_.count() != 0) memory_.Add(target_.capture, kilobytes_);
    for (const DeviceInfo& device : target_.devices) {
      AddCores(cube_, device.id, CoreSide::kCube);
      AddCores(vector_, device.id, CoreSide::kVector);
    }
    return CsvGroup::Close();
  }

 private:
  void AddCores(auto& table, uint32_t device, CoreSide side) {
    const MetricEvaluator& metrics = target_.devices.front().total_metrics;
    const std::map<uint32_t, CoreCounters>& cores = sums_[{side, device}];
    std::vector<double> values(metrics.columns().size());
    std::vector<double> means(values.size());
    for (const auto& [core, sum] : cores) {
      TaskCounters counters;
      (side == CoreSide::kCube ? counters.cube : counters.vector) = sum;
      metrics.Evaluate(counters, 0, values);
      table.Add(device, side, absl::StrCat("Core", core),
                schema::Metrics{metrics.columns(), values});
      for (size_t i = 0; i < values.size(); ++i) {
        means[i] += values[i] / static_cast<double>(cores.size());
      }
    }
    if (!cores.empty())
      table.Add(device, side, "Average", schema::Metrics{metrics.columns(), means});
  }

  CsvTable<schema::kHostCpuUsage> cpu_{*this};
  CsvTable<schema::kHostMemUsage> memory_{*this};
  CsvTable<schema::kCubeUtilization> cube_{*this};
  CsvTable<schema::kVectorUtilization> vector_{*this};
  HostUsage usage_;
  Histogram millicpus_;
  Histogram kilobytes_;
  std::map<std::pair<CoreSide, uint32_t>, std::map<uint32_t, CoreCounters>> sums_;
};

}  // namespace

std::unique_ptr<CsvGroup> MakeUsageTables(const ExportTarget& target) {
  return std::make_unique<UsageTables>(target);
}

}  // namespace aclprof
