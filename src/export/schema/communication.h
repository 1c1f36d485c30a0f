// The tables of communication_analyzer.db. Sizes are in MB, and durations in milliseconds.
#pragma once

#include "export/communication_files.h"
#include "export/schema/table.h"

namespace aclprof::schema {

struct CollectiveKey {
  void Columns(auto& column) const {
    column("hccl_op_name", std::string_view(name));
    column("group_name", std::string_view(group));
  }

  std::string name;
  std::string group;
};

void TrafficColumns(auto& column, std::string_view transport, const Traffic& traffic) {
  column("transport_type", transport);
  column("transit_size", Millions(static_cast<double>(traffic.bytes)));
  column("transit_time", Millions(traffic.transit_ns));
  column("bandwidth", FourDecimals(traffic.gigabytes_per_second()));
}

inline constexpr Table kDbCollectiveTimes("CommAnalyzerTime",
                                          [](auto& column, const CollectiveKey& key,
                                             const CommunicationBreakdown& op, int64_t unix_ns) {
  key.Columns(column);
  column("start_timestamp", static_cast<double>(unix_ns) / 1000);
  column("elapse_time", Millions(op.elapsed_ns));
  column("transit_time", Millions(op.transit_ns));
  column("wait_time", Millions(op.wait_ns));
  column("synchronization_time", Millions(op.synchronization_ns));
  column("idle_time", Millions(op.idle_ns()));
});

// A row for each transport and size of packet.
inline constexpr Table kDbBandwidths("CommAnalyzerBandwidth",
                                     [](auto& column, const CollectiveKey& key,
                                        std::string_view transport,
                                        const CommunicationBreakdown::Bandwidth& bandwidth,
                                        uint64_t packet_bytes,
                                        CommunicationBreakdown::Bandwidth::Size packets) {
  key.Columns(column);
  TrafficColumns(column, transport, bandwidth);
  column("large_packet_ratio", FourDecimals(bandwidth.large_ratio()));
  column("package_size", Millions(static_cast<double>(packet_bytes)));
  column("count", packets.count);
  column("total_duration", Millions(packets.transit_ns));
});

inline constexpr Table kDbLinks("CommAnalyzerMatrix", [](auto& column, const CollectiveKey& key,
                                                         std::pair<uint32_t, uint32_t> ranks,
                                                         const CommunicationBreakdown::Link& link) {
  key.Columns(column);
  column("src_rank", ranks.first);
  column("dst_rank", ranks.second);
  TrafficColumns(column, link.transport, link);
});

}  // namespace aclprof::schema
