#include "cli/export_folder.h"

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "export/communication_json.h"
#include "export/csv_tables.h"
#include "export/database.h"

namespace aclprof {

Timelines::Timelines(const Formats& formats, const ExportTarget& where, bool several) {
  const std::string base = where.directory / ("msprof_" + where.stamp);
  if (formats.json) {
    timelines_.push_back(std::make_unique<TimelineFile>(MakeJsonTrace(base + ".json"), several));
  }
  if (formats.perfetto) {
    timelines_.push_back(
        std::make_unique<TimelineFile>(MakePerfettoTrace(base + ".pftrace"), several));
  }
}

void Timelines::AddExporters(const ExportTarget& target,
                             std::vector<std::unique_ptr<Exporter>>& exporters) {
  for (const auto& timeline : timelines_) exporters.push_back(timeline->Add(target));
}

absl::Status Timelines::Close() {
  absl::Status status;
  for (const auto& timeline : timelines_) status.Update(timeline->Close());
  return status;
}

ExportFolder::ExportFolder(const Formats& formats, const std::filesystem::path& root,
                           ExportTarget target, std::optional<uint32_t> device, Timelines* shared)
    : target_(std::move(target)), router_({.device = device}) {
  if (formats.csv) {
    for (const auto make : kCsvTableMakers) exporters_.push_back(make(target_));
    if (target_.tables.empty())
      exporters_.push_back(MakeCommunicationJson(target_, root / "analyze"));
  }
  if (formats.db) {
    exporters_.push_back(
        MakeDatabase(target_, root / absl::StrCat("msprof_", target_.stamp, ".db")));
  }
  if (shared == nullptr) shared = &own_timelines_.emplace(formats, target_, /*several=*/false);
  shared->AddExporters(target_, exporters_);
  for (const auto& exporter : exporters_) router_.Add(*exporter);
}

absl::Status ExportFolder::Close(const Findings& findings) {
  absl::Status status;
  for (const auto& exporter : exporters_) status.Update(exporter->Close());
  if (own_timelines_) status.Update(own_timelines_->Close());
  std::string text = "Exported by aclprof " ACLPROF_VERSION ".\n";
  for (const std::string& line : findings.Lines()) absl::StrAppend(&text, line, "\n");
  status.Update(CreateDirectories(target_.directory));
  status.Update(WriteFile(target_.directory / "aclprof_notes.txt", text));
  return status;
}

}  // namespace aclprof
