// The tables of a device's memory and links. Memory has a row for each sample, the rest summaries.
#include <map>

#include "export/csv/csv_tables.h"
#include "export/schema/samples.h"

namespace aclprof {
namespace {

class SampleTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

  void OnSample(const Sample& sample) override {
    if (sample.series == Series::kApplicationMemory || sample.series == Series::kDeviceMemory) {
      memory_.AddSorted({sample.device, sample.host_ns}, sample);
    } else if (sample.series == Series::kModuleMemory) {
      modules_.AddByDevice(sample.device, sample);
    } else if (sample.series == Series::kHccs) {
      // The vendor's summary leaves out the last interval, unless it is the only one.
      const auto [held, first] = last_hccs_.try_emplace(sample.device, sample);
      if (!first) Summarize(std::exchange(held->second, sample));
    } else if (sample.series != Series::kPcie || IsCumulative(sample.device) ||
               schema::HasPcieTraffic(sample)) {
      Summarize(sample);
    }
  }

  absl::Status Close() override {
    for (const auto& [device, last] : last_hccs_) {
      if (!devices_[device].contains(Series::kHccs)) Summarize(last);
    }
    for (auto& [device, series] : devices_) {
      AddHbm(device, series[Series::kHbmRead], series[Series::kHbmWrite]);
      for (const Series mode : {Series::kLlcRead, Series::kLlcWrite})
        AddLlc(device, mode, series[mode]);
      for (const auto& [id, ddr] : series[Series::kDdr]) {
        ddr_.Add(device, "Average", ddr.rates[Sample::kReadBytes].mean(),
                 ddr.rates[Sample::kWrittenBytes].mean());
      }
      for (const auto& [id, link] : series[Series::kPcie]) AddPcie(link);
      for (const auto& [id, link] : series[Series::kHccs]) {
        hccs_.Add(device, "Tx (MB/s)", link.rates[Sample::kSentBytes]);
        hccs_.Add(device, "Rx (MB/s)", link.rates[Sample::kReceivedBytes]);
      }
      for (const auto& [id, port] : series[Series::kNic]) nic_.Add(port);
      for (const auto& [id, port] : series[Series::kRoce]) roce_.Add(port);
    }
    return CsvGroup::Close();
  }

 private:
  using Instances = std::map<uint32_t, schema::SampleSummary>;

  bool IsCumulative(uint32_t device) const {
    return std::any_of(target_.devices.begin(), target_.devices.end(), [&](const DeviceInfo& info) {
      return info.id == device && info.pcie_is_cumulative;
    });
  }

  // Adds "Average", the mean of the instances' two numbers, and then each instance's.
  static void AddWithAverage(const std::map<uint32_t, std::array<double, 2>>& instances,
                             const auto& add) {
    std::array<schema::Spread, 2> all;
    for (const auto& [id, means] : instances) {
      all[0].Add(means[0]);
      all[1].Add(means[1]);
    }
    if (!instances.empty()) add("Average", all[0].mean(), all[1].mean());
    for (const auto& [id, means] : instances) add(std::to_string(id), means[0], means[1]);
  }

  void AddHbm(uint32_t device, const Instances& reads, const Instances& writes) {
    std::map<uint32_t, std::array<double, 2>> stacks;
    for (const auto& [id, stack] : reads) stacks[id][0] = stack.rates[0].mean();
    for (const auto& [id, stack] : writes) stacks[id][1] = stack.rates[0].mean();
    AddWithAverage(stacks, [&](const auto&... cells) { hbm_.Add(device, cells...); });
  }

  void AddLlc(uint32_t device, Series mode, const Instances& instances) {
    std::map<uint32_t, std::array<double, 2>> slices;
    for (const auto& [id, slice] : instances) {
      slices[id] = {slice.values[Sample::kHitRate].mean(), slice.rates[Sample::kLlcBytes].mean()};
    }
    AddWithAverage(slices, [&](const auto&... cells) { llc_.Add(device, mode, cells...); });
  }

  void Summarize(const Sample& sample) {
    devices_[sample.device][sample.series][sample.instance].Add(sample);
  }

  void AddPcie(const schema::SampleSummary& link) {
    Sample summary = link.last;
    if (!IsCumulative(summary.device)) {
      for (size_t i = 0; i < summary.values.size(); ++i) summary.values[i] = link.values[i].mean();
    }
    for (const schema::PcieGroup& group : schema::kPcieGroups) pcie_.Add(summary, group);
  }

  CsvTable<schema::kNpuMem> memory_{*this};
  CsvTable<schema::kNpuModuleMem> modules_{*this};
  CsvTable<schema::kHbm> hbm_{*this};
  CsvTable<schema::kDdr> ddr_{*this};
  CsvTable<schema::kLlc> llc_{*this};
  CsvTable<schema::kPcie> pcie_{*this};
  CsvTable<schema::kHccs> hccs_{*this};
  CsvTable<schema::kNic> nic_{*this};
  CsvTable<schema::kRoce> roce_{*this};
  std::map<uint32_t, Sample> last_hccs_;
  std::map<uint32_t, std::map<Series, Instances>> devices_;
};

}  // namespace

std::unique_ptr<CsvGroup> MakeSampleTables(const ExportTarget& target) {
  return std::make_unique<SampleTables>(target);
}

}  // namespace aclprof
