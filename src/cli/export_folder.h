#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <vector>

#include "cli/inputs.h"
#include "export/findings.h"
#include "export/formats.h"
#include "export/timeline/timeline_file.h"
#include "input/event_router.h"

namespace aclprof {

// The functions of one kind among the formats that are `named`.
template <typename Kind>
std::vector<Kind*> FormatsOf(const std::vector<std::string>& named) {
  std::vector<Kind*> found;
  for (const Format& format : kFormats) {
    const auto* write = std::get_if<Kind*>(&format.write);
    if (write && std::count(named.begin(), named.end(), format.name) != 0) found.push_back(*write);
  }
  return found;
}

// The timelines among `formats`, in one directory.
class Timelines {
 public:
  Timelines(const std::vector<std::string>& formats, const ExportTarget& where, bool several);

  void AddExporters(const ExportTarget& target, Exporters& exporters);
  absl::Status Close();

 private:
  std::list<TimelineFile> timelines_;
};

// Everything that is written for one capture, or for one of its devices.
class ExportFolder {
 public:
  // Timelines go to the target's directory, unless they are `shared` with other captures.
  ExportFolder(const std::vector<std::string>& formats, ExportTarget target,
               std::optional<uint32_t> device, Timelines* shared);

  void Add(std::unique_ptr<Exporter> exporter);

  EventSink& sink() { return router_; }
  const ExportTarget& target() const { return target_; }

  // Adds aclprof_notes.txt, which keeps the findings with the data.
  absl::Status Close(const Findings& findings);

 private:
  ExportTarget target_;
  std::optional<Timelines> own_timelines_;
  Exporters exporters_;
  EventRouter router_;
};

// For file names: when this process first asked.
const std::string& ExportStamp();
ExportTarget TargetFor(const Input& input, std::filesystem::path root,
                       std::filesystem::path directory);

void PrintFindings(const Input& input, const Findings& findings);
// Reads the input into the folders, and closes them. `framework` is as in AnalysisOptions.
absl::Status Fill(std::list<ExportFolder>& folders, const Input& input, bool framework = true,
                  Findings findings = {});

}  // namespace aclprof
