// msprof_tx, host_cpu_usage and host_mem_usage.
#include <cmath>

#include "analysis/histogram.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/host_usage.h"
#include "export/wording.h"

namespace aclprof {
namespace {

constexpr double kRecommendedShare = 0.98;

class HostTables final : public Exporter {
 public:
  explicit HostTables(const ExportTarget& target)
      : capture_(target.capture),
        ranges_(target, "msprof_tx",
                "Device_id,pid,tid,category,event_type,payload_type,payload_value,Start_time(us),"
                "End_time(us),message_type,message,domain,Device Start_time(us),"
                "Device End_time(us)"),
        cpu_table_(target, "host_cpu_usage",
                   "Device_id,Total Cpu Numbers,Occupied Cpu Numbers,Recommend Cpu Numbers"),
        memory_table_(target, "host_mem_usage",
                      "Device_id,Total Memory(KB),Peak Used Memory(KB),Recommend Memory(KB)") {}

  void OnUserRange(const UserRange& range) override {
    const Label& label = range.label;
    const bool extended = IsExtended(range);
    const bool on_device = range.device != kNoDevice;
    TextBuffer& row = ranges_.SortedRow({range.start_ns, range.depth});
    (on_device ? row << range.device : row << "host") << ',' << capture_.pid << ',' << range.thread;
    if (extended) {
      row << ",N/A," << RangeKindName(range) << ",N/A,N/A,";
    } else {
      row << ',' << label.category << ',' << RangeKindName(range) << ',' << label.payload_type
          << ',';
      std::visit(
          [&]<typename T>(T value) {
            row << std::conditional_t<std::is_integral_v<T>, T, Exact>{value} << ',';
          },
          PayloadOf(label));
    }
    row << ranges_.Time(range.start_ns) << ',';
    (range.open ? row << "N/A" : row << ranges_.Time(range.end_ns))
        << (extended ? ",N/A," : ",0,") << CsvText{label.message} << ','
        << CsvText{extended ? DomainName(range) : "N/A"} << ',';
    if (on_device) {
      row << ranges_.Time(range.device_start_ns) << ',' << ranges_.Time(range.device_end_ns)
          << '\n';
    } else {
      row << "N/A,N/A\n";
    }
  }

  void OnHostSample(const HostSample& sample) override {
    const HostUsage::Reading reading = usage_.Read(sample);
    if (reading.busy_cpus) busy_millicpus_.Add(*reading.busy_cpus * 1000);
    if (reading.memory_bytes)
      used_kilobytes_.Add(static_cast<double>(*reading.memory_bytes) / 1024);
  }

  absl::Status Close() override {
    if (busy_millicpus_.count() != 0) {
      const auto cpus = [](double millicpus) { return Exact{std::ceil(millicpus / 1000)}; };
      cpu_table_.Row() << "host," << capture_.host_cpus << ',' << cpus(busy_millicpus_.max()) << ','
                       << cpus(busy_millicpus_.Quantile(kRecommendedShare)) << '\n';
    }
    if (used_kilobytes_.count() != 0) {
      memory_table_.Row() << "host," << capture_.host_memory_bytes / 1024 << ','
                          << Decimal{used_kilobytes_.max()} << ','
                          << Decimal{used_kilobytes_.Quantile(kRecommendedShare)} << '\n';
    }
    return CloseAll({&ranges_, &cpu_table_, &memory_table_});
  }

 private:
  const CaptureInfo& capture_;
  CsvTable ranges_;
  CsvTable cpu_table_;
  CsvTable memory_table_;
  HostUsage usage_;
  Histogram busy_millicpus_;
  Histogram used_kilobytes_;
};

}  // namespace

std::unique_ptr<Exporter> MakeHostTables(const ExportTarget& target) {
  return std::make_unique<HostTables>(target);
}

}  // namespace aclprof
