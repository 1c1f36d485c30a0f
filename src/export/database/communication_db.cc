#include "export/database/communication_db.h"

#include <map>

#include "export/database/sqlite_file.h"
#include "export/schema/communication.h"

namespace aclprof {
namespace {

class CommunicationDb final : public Exporter {
 public:
  explicit CommunicationDb(const ExportTarget& target) : target_(target) {}

  void OnCollective(const Collective& collective) override {
    const std::optional<CommunicationBreakdown> op = BreakDownForExport(collective);
    if (!op) return;
    SqliteFile& file = FileOf(collective.device);
    const schema::CollectiveKey key{collective.DisplayName(), std::to_string(collective.group)};
    file.Add(schema::kDbCollectiveTimes, key, *op, UnixNs(target_.capture, op->start_ns));
    for (size_t i = 0; i < op->bandwidth.size(); ++i) {
      const CommunicationBreakdown::Bandwidth& bandwidth = op->bandwidth[i];
      const auto add = [&](uint64_t bytes, CommunicationBreakdown::Bandwidth::Size packets) {
        file.Add(schema::kDbBandwidths, key, CommunicationBreakdown::kTransportNames[i], bandwidth,
                 bytes, packets);
      };
      for (const auto& [bytes, packets] : bandwidth.sizes) add(bytes, packets);
      if (bandwidth.sizes.empty() && bandwidth.bytes != 0) add(0, {});
    }
    for (const auto& [ranks, link] : op->matrix) file.Add(schema::kDbLinks, key, ranks, link);
  }

  absl::Status Close() override {
    absl::Status status;
    for (auto& [device, file] : files_) status.Update(file.Close());
    return status;
  }

 private:
  SqliteFile& FileOf(uint32_t device) {
    if (const auto found = files_.find(device); found != files_.end()) return found->second;
    const auto path = AnalysisFolder(target_, device) / "communication_analyzer.db";
    return files_.try_emplace(device, path, target_.capture).first->second;
  }

  const ExportTarget& target_;
  std::map<uint32_t, SqliteFile> files_;  // By device.
};

}  // namespace

std::unique_ptr<Exporter> MakeCommunicationDb(const ExportTarget& target) {
  return std::make_unique<CommunicationDb>(target);
}

}  // namespace aclprof
