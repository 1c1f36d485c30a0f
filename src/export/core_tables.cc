// ai_core_utilization and ai_vector_core_utilization: sampled counters, summed for each core.
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"

namespace aclprof {
namespace {

class CoreTables final : public Exporter {
 public:
  explicit CoreTables(const ExportTarget& target) : target_(target) {}

  void OnCoreSample(const CoreSample& sample) override {
    sums_[{sample.side, sample.device}][sample.core] += sample.counters;
  }

  absl::Status Close() override {
    if (sums_.empty() || target_.devices.empty()) return absl::OkStatus();
    absl::Status status = Write("ai_core_utilization", CoreSide::kCube);
    status.Update(Write("ai_vector_core_utilization", CoreSide::kVector));
    return status;
  }

 private:
  absl::Status Write(const char* name, CoreSide side) {
    const MetricEvaluator& metrics = target_.devices.front().total_metrics;
    std::string header = "Device_id,Core ID";
    for (const MetricColumn& column : metrics.columns()) {
      if (column.side != side) continue;
      absl::StrAppend(&header, ",",
                      absl::StripPrefix(absl::StripPrefix(column.name, "aic_"), "aiv_"));
    }
    CsvTable table(target_, name, header);
    const auto write = [&](TextBuffer& row, const std::vector<double>& values) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (metrics.columns()[i].side == side) row << ',' << Decimal{values[i]};
      }
      row << '\n';
    };
    for (const DeviceInfo& device : target_.devices) {
      const std::map<uint32_t, CoreCounters>& cores = sums_[{side, device.id}];
      std::vector<double> values(metrics.columns().size());
      std::vector<double> means(values.size());
      for (const auto& [core, sum] : cores) {
        TaskCounters counters;
        (side == CoreSide::kCube ? counters.cube : counters.vector) = sum;
        metrics.Evaluate(counters, 0, values);
        write(table.Row() << device.id << ",Core" << core, values);
        for (size_t i = 0; i < values.size(); ++i) {
          means[i] += values[i] / static_cast<double>(cores.size());
        }
      }
      if (!cores.empty()) write(table.Row() << device.id << ",Average", means);
    }
    return table.Close();
  }

  const ExportTarget& target_;
  std::map<std::pair<CoreSide, uint32_t>, std::map<uint32_t, CoreCounters>> sums_;
};

}  // namespace

std::unique_ptr<Exporter> MakeCoreTables(const ExportTarget& target) {
  return std::make_unique<CoreTables>(target);
}

}  // namespace aclprof
