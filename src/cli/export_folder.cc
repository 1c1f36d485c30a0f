#include "cli/export_folder.h"

#include "absl/strings/str_cat.h"
#include "base/file.h"

namespace aclprof {

Timelines::Timelines(const std::vector<std::string>& formats, const ExportTarget& where,
                     bool several) {
  for (TraceFormat* make : FormatsOf<TraceFormat>(formats)) {
    timelines_.emplace_back(make(where.directory / ("msprof_" + where.stamp)), several);
  }
}

void Timelines::AddExporters(const ExportTarget& target, Exporters& exporters) {
  for (TimelineFile& timeline : timelines_) exporters.push_back(timeline.Add(target));
}

absl::Status Timelines::Close() {
  absl::Status status;
  for (TimelineFile& timeline : timelines_) status.Update(timeline.Close());
  return status;
}

ExportFolder::ExportFolder(const std::vector<std::string>& formats, ExportTarget target,
                           std::optional<uint32_t> device, Timelines* shared)
    : target_(std::move(target)), router_({.device = device}) {
  for (FileFormat* add : FormatsOf<FileFormat>(formats)) add(target_, exporters_);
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
