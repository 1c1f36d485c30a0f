#include "export/csv/communication_json.h"

#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "analysis/communication.h"
#include "export/escape.h"
#include "export/text_file.h"

namespace aclprof {
namespace {

Exact Millions(double count) { return {std::isfinite(count) ? count / 1e6 : 0}; }
Exact FourDecimals(double value) {
  return {std::isfinite(value) ? std::round(value * 1e4) / 1e4 : 0};
}

void WriteTraffic(TextBuffer& out, const Traffic& traffic) {
  out << R"j("Transit Size(MB)":)j" << Millions(static_cast<double>(traffic.bytes))
      << R"j(,"Transit Time(ms)":)j" << Millions(traffic.transit_ns) << R"j(,"Bandwidth(GB/s)":)j"
      << FourDecimals(traffic.gigabytes_per_second());
}

void WriteBandwidth(TextBuffer& out, const CommunicationBreakdown::Bandwidth& bandwidth) {
  WriteTraffic(out << '{', bandwidth);
  out << R"(,"Large Packet Ratio":)" << FourDecimals(bandwidth.large_ratio())
      << R"(,"Size Distribution":{)";
  const char* separator = "";
  for (const auto& [bytes, size] : bandwidth.sizes) {
    out << std::exchange(separator, ",") << '"' << Millions(static_cast<double>(bytes)) << "\":["
        << size.count << ',' << Millions(size.transit_ns) << ']';
  }
  out << "}}";
}

void WriteTimes(TextBuffer& out, const CommunicationBreakdown& op, const CaptureInfo& capture) {
  out << R"j({"Communication Time Info":{"Start Timestamp(us)":)j"
      << Thousandths{UnixNs(capture, op.start_ns)};
  for (const auto& [name, ns] :
       {std::pair("Elapse", op.elapsed_ns), std::pair("Transit", op.transit_ns),
        std::pair("Wait", op.wait_ns), std::pair("Synchronization", op.synchronization_ns),
        std::pair("Idle", op.idle_ns())}) {
    out << ",\"" << name << " Time(ms)\":" << Millions(ns);
  }
  out << R"(,"Wait Time Ratio":)" << FourDecimals(op.wait_ratio())
      << R"(,"Synchronization Time Ratio":)" << FourDecimals(op.synchronization_ratio())
      << R"(},"Communication Bandwidth Info":{)";
  for (size_t i = 0; i < op.bandwidth.size(); ++i) {
    out << (i == 0 ? "" : ",") << JsonText{CommunicationBreakdown::kTransportNames[i]} << ':';
    WriteBandwidth(out, op.bandwidth[i]);
  }
  out << "}}";
}

void WriteMatrix(TextBuffer& out, const CommunicationBreakdown& op) {
  const char* separator = "";
  out << '{';
  for (const auto& [ranks, link] : op.matrix) {
    out << std::exchange(separator, ",") << '"' << ranks.first << '-' << ranks.second
        << R"(":{"Transport Type":)" << JsonText{link.transport} << ',';
    WriteTraffic(out, link);
    out << '}';
  }
  out << '}';
}

class CommunicationJson final : public Exporter {
 public:
  CommunicationJson(const ExportTarget& target, std::filesystem::path directory)
      : target_(target), directory_(std::move(directory)) {}

  void OnCollective(const Collective& collective) override {
    if (collective.tasks.empty() && !collective.given_name.empty()) return;  // A table's row.
    CommunicationBreakdown op = BreakDown(collective);
    // msprof-analyze knows a rank by its link to itself, and drops the links of one that has none.
    if (collective.rank != kUnset)
      op.matrix[{collective.rank, collective.rank}].transport = "LOCAL";
    auto rank = ranks_.find(collective.device);
    if (rank == ranks_.end()) {
      const std::filesystem::path folder =
          target_.devices.size() > 1 ? directory_ / absl::StrCat("device_", collective.device)
                                     : directory_;
      rank = ranks_.try_emplace(collective.device, folder, op).first;
    } else {
      rank->second.total += op;
    }
    Write(rank->second, absl::StrCat(collective.DisplayName(), "@", collective.group), op, ",\n");
  }

  absl::Status Close() override {
    absl::Status status;
    for (auto& [device, rank] : ranks_) {
      Write(rank, "Total HCCL Operators", rank.total, "}\n");
      status.Update(rank.times.Close());
      status.Update(rank.matrix.Close());
    }
    return status;
  }

 private:
  struct Rank {
    Rank(const std::filesystem::path& folder, CommunicationBreakdown first)
        : times(folder / "communication.json"),
          matrix(folder / "communication_matrix.json"),
          total(std::move(first)) {
      times.text() << '{';
      matrix.text() << '{';
    }
    TextFile times;
    TextFile matrix;
    CommunicationBreakdown total;
  };

  void Write(Rank& rank, std::string_view key, const CommunicationBreakdown& op, const char* end) {
    WriteTimes(rank.times.text() << JsonText{key} << ':', op, target_.capture);
    WriteMatrix(rank.matrix.text() << JsonText{key} << ':', op);
    for (TextFile* file : {&rank.times, &rank.matrix}) {
      file->text() << end;
      file->Spill();
    }
  }

  const ExportTarget& target_;
  std::filesystem::path directory_;
  std::map<uint32_t, Rank> ranks_;  // By device.
};

}  // namespace

std::unique_ptr<Exporter> MakeCommunicationJson(const ExportTarget& target,
                                                std::filesystem::path directory) {
  return std::make_unique<CommunicationJson>(target, std::move(directory));
}

}  // namespace aclprof
