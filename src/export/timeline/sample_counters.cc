#include "export/timeline/sample_counters.h"

#include "export/schema/samples.h"

namespace aclprof {
namespace {

struct SampleCounters {
  void Count(LaneGroup group, const std::string& name,
             std::initializer_list<TraceValue> values) const {
    canvas.Count(group, sample.device, name, sample.host_ns, values);
  }

  void Memory() const {
    const std::string owner(schema::OwnerOf(sample));
    const double ddr = schema::Kilobytes(sample.values[Sample::kDdrBytes]);
    const double hbm = schema::Kilobytes(sample.values[Sample::kHbmBytes]);
    Count(LaneGroup::kMemory, owner + "/DDR", {{"KB", ddr}});
    Count(LaneGroup::kMemory, owner + "/HBM", {{"KB", hbm}});
    Count(LaneGroup::kMemory, owner + "/Memory", {{"KB", ddr + hbm}});
  }

  void Bandwidth(LaneGroup group, const std::string& prefix, const std::string& way,
                 size_t field) const {
    Count(group, prefix + way, {{way + "(MB/s)", schema::MegabytesPerSecond(sample, field)}});
  }

  void Cache() const {
    const std::string slice = "LLC " + instance + " " + mode;
    Count(LaneGroup::kLlc, slice + "/Hit Rate", {{"Hit Rate(%)", sample.values[Sample::kHitRate]}});
    Count(LaneGroup::kLlc, slice + "/Throughput",
          {{"Throughput(MB/s)", schema::MegabytesPerSecond(sample, Sample::kLlcBytes)}});
  }

  void Pcie() const {
    if (!schema::HasPcieTraffic(sample)) return;
    const auto mean = [&](size_t field) {
      return schema::PcieGroup{field}.Scaled(sample.values[field + Sample::kMean]);
    };
    const auto both = [&](const char* name, double sent, double received) {
      Count(LaneGroup::kPcie, name, {{"Tx", sent}, {"Rx", received}});
    };
    both("PCIe_post", mean(Sample::kSentPosted), mean(Sample::kReceivedPosted));
    both("PCIe_nonpost", mean(Sample::kSentNonPosted), mean(Sample::kReceivedNonPosted));
    both("PCIe_cpl", mean(Sample::kSentCompletion), mean(Sample::kReceivedCompletion));
    both("PCIe_nonpost_latency", mean(Sample::kNonPostedLatency), 0);
  }

  void Port(LaneGroup group) const {
    const double link_bits = sample.values[Sample::kLinkMegabits] * schema::kMegabyte;
    for (const size_t side : {Sample::kReceived, Sample::kSent}) {
      const std::string way = side == Sample::kSent ? "Tx" : "Rx";
      const auto of = [&](size_t field) { return sample.values[side + field]; };
      Count(group, "Port " + instance + "/" + way,
            {{way + " Bandwidth Efficiency", schema::Share(8 * of(Sample::kByteRate), link_bits)},
             {way + " Packets", of(Sample::kPacketRate)},
             {way + " Error Rate", schema::Share(of(Sample::kErrors), of(Sample::kPackets))},
             {way + " Dropped Rate", schema::Share(of(Sample::kDropped), of(Sample::kPackets))}});
    }
  }

  const Sample& sample;
  Canvas& canvas;
  std::string instance = std::to_string(sample.instance);
  std::string mode = schema::Writes(sample.series) ? "Write" : "Read";
};

}  // namespace

void DrawSample(const Sample& sample, Canvas& canvas) {
  const SampleCounters draw{sample, canvas};
  switch (sample.series) {
    case Series::kApplicationMemory:
    case Series::kDeviceMemory:
      return draw.Memory();
    case Series::kModuleMemory:
      return;
    case Series::kHbmRead:
    case Series::kHbmWrite:
      return draw.Bandwidth(LaneGroup::kHbm, "HBM " + draw.instance + "/", draw.mode, 0);
    case Series::kDdr:
      draw.Bandwidth(LaneGroup::kDdr, "DDR/", "Read", Sample::kReadBytes);
      return draw.Bandwidth(LaneGroup::kDdr, "DDR/", "Write", Sample::kWrittenBytes);
    case Series::kLlcRead:
    case Series::kLlcWrite:
      return draw.Cache();
    case Series::kPcie:
      return draw.Pcie();
    case Series::kHccs:
      draw.Bandwidth(LaneGroup::kHccs, "", "Rx", Sample::kReceivedBytes);
      return draw.Bandwidth(LaneGroup::kHccs, "", "Tx", Sample::kSentBytes);
    case Series::kNic:
      return draw.Port(LaneGroup::kNic);
    case Series::kRoce:
      return draw.Port(LaneGroup::kRoce);
  }
}

}  // namespace aclprof
