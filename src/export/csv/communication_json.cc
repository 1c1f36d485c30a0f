#include "export/csv/communication_json.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "export/communication_files.h"
#include "export/escape.h"
#include "export/text_file.h"

namespace aclprof {
namespace {

void WriteTraffic(TextBuffer& out, const Traffic& traffic) {
  out << R"j("Transit Size(MB)":)j" << Exact{Millions(static_cast<double>(traffic.bytes))}
      << R"j(,"Transit Time(ms)":)j" << Exact{Millions(traffic.transit_ns)}
      << R"j(,"Bandwidth(GB/s)":)j" << Exact{FourDecimals(traffic.gigabytes_per_second())};
}

void WriteBandwidth(TextBuffer& out, const CommunicationBreakdown::Bandwidth& bandwidth) {
  WriteTraffic(out << '{', bandwidth);
  out << R"(,"Large Packet Ratio":)" << Exact{FourDecimals(bandwidth.large_ratio())}
      << R"(,"Size Distribution":{)";
  const char* separator = "";
  for (const auto& [bytes, size] : bandwidth.sizes) {
    out << std::exchange(separator, ",") << '"' << Exact{Millions(static_cast<double>(bytes))}
        << "\":[" << size.count << ',' << Exact{Millions(size.transit_ns)} << ']';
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
    out << ",\"" << name << " Time(ms)\":" << Exact{Millions(ns)};
  }
  out << R"(,"Wait Time Ratio":)" << Exact{FourDecimals(op.wait_ratio())}
      << R"(,"Synchronization Time Ratio":)" << Exact{FourDecimals(op.synchronization_ratio())}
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
  explicit CommunicationJson(const ExportTarget& target) : target_(target) {}

  void OnCollective(const Collective& collective) override {
    const std::optional<CommunicationBreakdown> parts = BreakDownForExport(collective);
    if (!parts) return;
    const CommunicationBreakdown& op = *parts;
    auto rank = ranks_.find(collective.device);
    if (rank == ranks_.end()) {
      rank = ranks_.try_emplace(collective.device, AnalysisFolder(target_, collective.device), op)
                 .first;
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
  std::map<uint32_t, Rank> ranks_;  // By device.
};

}  // namespace

std::unique_ptr<Exporter> MakeCommunicationJson(const ExportTarget& target) {
  return std::make_unique<CommunicationJson>(target);
}

}  // namespace aclprof
