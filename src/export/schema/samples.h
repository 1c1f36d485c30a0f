// Samples of a device's memory and links. The vendor's MB is 2^20 bytes.
#pragma once

#include <algorithm>
#include <cmath>

#include "export/schema/memory.h"
#include "records/sample.h"

namespace aclprof::schema {

inline constexpr double kMegabyte = 1 << 20;

inline double MegabytesPerSecond(const Sample& sample, size_t field = 0) {
  return sample.PerSecond(field) / kMegabyte;
}
inline bool Writes(Series series) {
  return series == Series::kHbmWrite || series == Series::kLlcWrite;
}
inline std::string_view ModeOf(Series series) { return Writes(series) ? "write" : "read"; }
inline std::string_view OwnerOf(const Sample& memory) {
  return memory.series == Series::kApplicationMemory ? "APP" : "Device";
}
inline int64_t Whole(double value) { return std::llround(value); }
inline double Share(double part, double whole) { return whole != 0 ? part / whole : 0; }

// Memory in use.

inline constexpr Table kNpuMem("npu_mem", [](auto& column, const Sample& sample) {
  const double ddr = sample.values[Sample::kDdrBytes];
  const double hbm = sample.values[Sample::kHbmBytes];
  column("Device_id", sample.device);
  column("event", OwnerOf(sample));
  column("ddr(KB)", Kilobytes(ddr));
  column("hbm(KB)", Kilobytes(hbm));
  column("memory(KB)", Kilobytes(ddr + hbm));
  column("timestamp(us)", Time{sample.host_ns});
});

inline constexpr Table kDbMemory("NPU_MEM", [](auto& column, const Sample& sample) {
  column("type", Name{sample.series == Series::kApplicationMemory ? "app" : "device"});
  column("ddr", sample.values[Sample::kDdrBytes]);
  column("hbm", sample.values[Sample::kHbmBytes]);
  column("timestampNs", Time{sample.host_ns});
  column("deviceId", sample.device);
});

inline constexpr Table kNpuModuleMem("npu_module_mem", [](auto& column, const Sample& sample) {
  column("Device_id", sample.device);
  column("Component", sample.instance_name);
  column("Timestamp(us)", Time{sample.host_ns});
  column("Total Reserved(KB)",
         sample.values[0] > 0 ? Kilobytes(sample.values[0]) : sample.values[0]);
  column("Device", NpuName(sample.device));
});

inline constexpr Table kDbModuleMemory("NPU_MODULE_MEM", [](auto& column, const Sample& sample) {
  column("moduleId", sample.instance);
  column("timestampNs", Time{sample.host_ns});
  column("totalReserved", sample.values[0]);
  column("deviceId", sample.device);
});

// Memory bandwidth. The CSV tables have means, for one unit or as "Average" for all.

inline constexpr auto kBandwidthColumns =
    [](auto& column, uint32_t device, std::string_view unit, double read, double write) {
  column("Device_id", device);
  column("Metric", unit);
  column("Read(MB/s)", read / kMegabyte);
  column("Write(MB/s)", write / kMegabyte);
};
inline constexpr Table kHbm("hbm", kBandwidthColumns);
inline constexpr Table kDdr("ddr", kBandwidthColumns);

inline constexpr Table kLlc("llc_read_write",
                            [](auto& column, uint32_t device, Series series, std::string_view slice,
                               double hit_rate, double bytes_per_second) {
  column("Device_id", device);
  column("Mode", ModeOf(series));
  column("Task", slice);
  column("Hit Rate(%)", 100 * hit_rate);
  column("Throughput(MB/s)", bytes_per_second / kMegabyte);
});

inline constexpr Table kDbHbm("HBM", [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  column("bandwidth", std::trunc(sample.PerSecond()));
  column("hbmId", sample.instance);
  column("type", Name{ModeOf(sample.series)});
});

inline constexpr Table kDbDdr("DDR", [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  column("read", std::trunc(sample.PerSecond(Sample::kReadBytes)));
  column("write", std::trunc(sample.PerSecond(Sample::kWrittenBytes)));
});

inline constexpr Table kDbLlc("LLC", [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("llcId", sample.instance);
  column("timestampNs", Time{sample.host_ns});
  column("hitRate", 100 * sample.values[Sample::kHitRate], "REAL");
  column("throughput", Whole(std::trunc(sample.PerSecond(Sample::kLlcBytes))));
  column("mode", Name{ModeOf(sample.series)});
});

// PCIe and HCCS.

struct PcieGroup {
  size_t field;
  const char* csv_row;
  const char* db_prefix;

  // To MB/s, or to microseconds.
  double Scaled(double value) const {
    return field == Sample::kNonPostedLatency ? value / 1000 : value * 1e6 / kMegabyte;
  }
};
inline constexpr PcieGroup kPcieGroups[] = {
    {Sample::kSentPosted, "Tx_p_avg(MB/s)", "txPost"},
    {Sample::kSentNonPosted, "Tx_np_avg(MB/s)", "txNonpost"},
    {Sample::kSentCompletion, "Tx_cpl_avg(MB/s)", "txCpl"},
    {Sample::kNonPostedLatency, "Tx_latency_avg(us)", "txNonpostLatency"},
    {Sample::kReceivedPosted, "Rx_p_avg(MB/s)", "rxPost"},
    {Sample::kReceivedNonPosted, "Rx_np_avg(MB/s)", "rxNonpost"},
    {Sample::kReceivedCompletion, "Rx_cpl_avg(MB/s)", "rxCpl"}};

// The vendor's means, timeline and database leave out the other samples.
inline bool HasPcieTraffic(const Sample& sample) {
  return sample.values[Sample::kSentPosted + Sample::kMax] >=
         sample.values[Sample::kSentPosted + Sample::kMin];
}

inline constexpr Table kPcie("pcie",
                             [](auto& column, const Sample& summary, const PcieGroup& group) {
  const double min = summary.values[group.field + Sample::kMin];
  column("Device_id", summary.device);
  column("Mode", group.csv_row);
  column("Min", min == Sample::kNoTraffic ? 0 : group.Scaled(min));
  column("Max", group.Scaled(summary.values[group.field + Sample::kMax]));
  column("Avg", group.Scaled(summary.values[group.field + Sample::kMean]));
});

inline constexpr Table kDbPcie("PCIE", [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  for (const PcieGroup& group : kPcieGroups) {
    const std::string prefix = group.db_prefix;
    const double scale = group.field == Sample::kNonPostedLatency ? 1 : 1e6;
    column(prefix + "Min", scale * sample.values[group.field + Sample::kMin]);
    column(prefix + "Max", scale * sample.values[group.field + Sample::kMax]);
    column(prefix + "Avg", scale * sample.values[group.field + Sample::kMean]);
  }
});

// Of one number of a series, over the capture.
struct Spread {
  void Add(double value) {
    min = count == 0 ? value : std::min(min, value);
    max = count == 0 ? value : std::max(max, value);
    sum += value;
    ++count;
  }
  double mean() const { return Share(sum, count); }

  double count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
};

inline constexpr Table kHccs("hccs", [](auto& column, uint32_t device, std::string_view mode,
                                        const Spread& bytes_per_second) {
  column("Device_id", device);
  column("Mode", mode);
  column("Max", bytes_per_second.max / kMegabyte);
  column("Min", bytes_per_second.min / kMegabyte);
  column("Average", bytes_per_second.mean() / kMegabyte);
});

inline constexpr Table kDbHccs("HCCS", [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  column("txThroughput", std::trunc(sample.PerSecond(Sample::kSentBytes)));
  column("rxThroughput", std::trunc(sample.PerSecond(Sample::kReceivedBytes)));
});

// NIC and RoCE.

// All samples of one instance of a series.
struct SampleSummary {
  void Add(const Sample& sample) {
    if (values[0].count == 0) first = sample;
    last = sample;
    for (size_t i = 0; i < values.size(); ++i) values[i].Add(sample.values[i]);
    for (size_t i = 0; i < rates.size(); ++i) rates[i].Add(sample.PerSecond(i));
  }

  Sample first;
  Sample last;
  std::array<Spread, Sample().values.size()> values;
  std::array<Spread, 2> rates;
};

// The vendor's arithmetic, which docs/reference/outputs.md warns of: it divides by nanoseconds
// where its headers say seconds, and gives the length of the collection as its time.
inline constexpr auto kNetworkColumns = [](auto& column, const SampleSummary& port) {
  const int64_t duration_ns = ElapsedNs(port.first.host_ns, port.last.host_ns);
  const auto ns = static_cast<double>(duration_ns);
  const double megabits = port.first.values[Sample::kLinkMegabits];
  const bool single = port.values[0].count == 1;
  const auto rounded = [](double share) { return std::round(share * 1000) / 1000; };
  column("Device_id", port.first.device);
  column("Timestamp(us)", Time{duration_ns});
  column("Bandwidth(MB/s)", megabits);
  for (const size_t side : {Sample::kReceived, Sample::kSent}) {
    const bool sent = side == Sample::kSent;
    const auto of = [&](size_t field) { return port.values[side + field]; };
    const double packets = of(Sample::kPacketRate).sum;
    const auto rate = [&](double count) {
      return single ? Share(count, of(Sample::kPackets).sum) : 100 * rounded(Share(count, packets));
    };
    const double bytes = of(Sample::kBytes).max - of(Sample::kBytes).min;
    column(sent ? "Tx Bandwidth efficiency(%)" : "Rx Bandwidth efficiency(%)",
           Share(8 * bytes, ns * megabits * kMegabyte));
    column(sent ? "txPacket/s" : "rxPacket/s", single ? packets : Share(packets, ns));
    column(sent ? "txError rate(%)" : "rxError rate(%)", rate(of(Sample::kErrors).mean()));
    column(sent ? "txDropped rate(%)" : "rxDropped rate(%)",
           rate(sent ? of(Sample::kDropped).sum : of(Sample::kDropped).mean()));
  }
  column("funcId", port.first.instance);
};
inline constexpr Table kNic("nic", kNetworkColumns);
inline constexpr Table kRoce("roce", kNetworkColumns);

inline constexpr auto kDbNetworkColumns = [](auto& column, const Sample& sample) {
  column("deviceId", sample.device);
  column("timestampNs", Time{sample.host_ns});
  column("bandwidth", Whole(sample.values[Sample::kLinkMegabits] * kMegabyte));
  for (const size_t side : {Sample::kReceived, Sample::kSent}) {
    const std::string prefix = side == Sample::kSent ? "tx" : "rx";
    column(prefix + "PacketRate", sample.values[side + Sample::kPacketRate]);
    column(prefix + "ByteRate", sample.values[side + Sample::kByteRate]);
    column(prefix + "Packets", Whole(sample.values[side + Sample::kPackets]));
    column(prefix + "Bytes", Whole(sample.values[side + Sample::kBytes]));
    column(prefix + "Errors", Whole(sample.values[side + Sample::kErrors]));
    column(prefix + "Dropped", Whole(sample.values[side + Sample::kDropped]));
  }
  column("funcId", sample.instance);
};
inline constexpr Table kDbNic("NIC", kDbNetworkColumns);
inline constexpr Table kDbRoce("ROCE", kDbNetworkColumns);

// Python has one table, with a row for each value of each sample.

struct SeriesNames {
  std::string_view series;
  std::span<const std::string_view> fields;  // By index in Sample::values.
};

inline SeriesNames NamesOf(Series series) {
  static constexpr std::string_view kBytes[] = {"bytes"};
  static constexpr std::string_view kMemory[] = {"ddr_bytes", "hbm_bytes"};
  static constexpr std::string_view kReadWrite[] = {"read_bytes", "written_bytes"};
  static constexpr std::string_view kCache[] = {"hit_rate", "bytes"};
  static constexpr std::string_view kLink[] = {"sent_bytes", "received_bytes"};
  static constexpr std::string_view kBus[] = {"sent_posted_min",
                                              "sent_posted_max",
                                              "sent_posted_mean",
                                              "sent_non_posted_min",
                                              "sent_non_posted_max",
                                              "sent_non_posted_mean",
                                              "sent_completion_min",
                                              "sent_completion_max",
                                              "sent_completion_mean",
                                              "latency_min",
                                              "latency_max",
                                              "latency_mean",
                                              "received_posted_min",
                                              "received_posted_max",
                                              "received_posted_mean",
                                              "received_non_posted_min",
                                              "received_non_posted_max",
                                              "received_non_posted_mean",
                                              "received_completion_min",
                                              "received_completion_max",
                                              "received_completion_mean"};
  static constexpr std::string_view kNetwork[] = {
      "link_megabits",    "received_packets_per_s", "received_bytes_per_s", "received_packets",
      "received_bytes",   "received_errors",        "received_dropped",     "sent_packets_per_s",
      "sent_bytes_per_s", "sent_packets",           "sent_bytes",           "sent_errors",
      "sent_dropped"};
  switch (series) {
    case Series::kApplicationMemory:
      return {"application_memory", kMemory};
    case Series::kDeviceMemory:
      return {"device_memory", kMemory};
    case Series::kModuleMemory:
      return {"module_memory", kBytes};
    case Series::kHbmRead:
      return {"hbm_read", kBytes};
    case Series::kHbmWrite:
      return {"hbm_write", kBytes};
    case Series::kDdr:
      return {"ddr", kReadWrite};
    case Series::kLlcRead:
      return {"llc_read", kCache};
    case Series::kLlcWrite:
      return {"llc_write", kCache};
    case Series::kPcie:
      return {"pcie", kBus};
    case Series::kHccs:
      return {"hccs", kLink};
    case Series::kNic:
      return {"nic", kNetwork};
    case Series::kRoce:
      return {"roce", kNetwork};
  }
  return {};
}

inline constexpr Table kPySamples("samples", [](auto& column, const Sample& sample, size_t field) {
  const SeriesNames names = NamesOf(sample.series);
  const bool no_minimum =
      sample.series == Series::kPcie && sample.values[field] == Sample::kNoTraffic;
  column("series", Name{names.series});
  column("field", Name{names.fields[field]});
  column("device", sample.device);
  column("instance", sample.instance);
  column("module", Name{sample.instance_name});
  column("time_ns", Time{sample.host_ns});
  column("interval_ns", Duration{sample.interval_ns});
  column("value", If(!no_minimum, sample.values[field]));
});

}  // namespace aclprof::schema
