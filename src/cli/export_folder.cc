#include "cli/export_folder.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "cli/command.h"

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
  for (const auto& exporter : exporters_) router_.Add(exporter->sink());
}

void ExportFolder::Add(std::unique_ptr<Exporter> exporter) {
  router_.Add(exporters_.emplace_back(std::move(exporter))->sink());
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

const std::string& ExportStamp() {
  static const std::string stamp =
      absl::FormatTime("%Y%m%d%H%M%S", absl::Now(), absl::LocalTimeZone());
  return stamp;
}

ExportTarget TargetFor(const Input& input, std::filesystem::path root,
                       std::filesystem::path directory) {
  return {.root = std::move(root),
          .directory = std::move(directory),
          .stamp = ExportStamp(),
          .capture = input.source->info(),
          .devices = input.source->devices(),
          .windowed = !input.selection.all_times() || input.selection.step_spans != nullptr};
}

void PrintFindings(const Input& input, const Findings& findings) {
  for (const std::string& line : findings.Lines()) Complain(absl::StrCat(input.name(), ": ", line));
}

absl::Status Fill(std::list<ExportFolder>& folders, const Input& input, bool framework,
                  Findings findings) {
  EventRouter sinks;
  sinks.Add(findings);
  for (ExportFolder& folder : folders) sinks.Add(folder.sink());
  const absl::Status read =
      input.Analyze({.ordered = true, .overlap = true, .framework = framework}, sinks);
  PrintFindings(input, findings);
  RETURN_IF_ERROR(read);
  for (ExportFolder& folder : folders) RETURN_IF_ERROR(folder.Close(findings));
  return absl::OkStatus();
}

}  // namespace aclprof
