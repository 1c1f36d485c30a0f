#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "export/findings.h"
#include "export/timeline_file.h"
#include "input/event_router.h"

namespace aclprof {

struct Formats {
  bool csv = false;
  bool json = false;
  bool perfetto = false;
  bool db = false;
};

// The timelines among `formats`, in one directory.
class Timelines {
 public:
  Timelines(const Formats& formats, const ExportTarget& where, bool several);

  void AddExporters(const ExportTarget& target, std::vector<std::unique_ptr<Exporter>>& exporters);
  absl::Status Close();

 private:
  std::vector<std::unique_ptr<TimelineFile>> timelines_;
};

// Everything that is written for one capture, or for one of its devices.
class ExportFolder {
 public:
  // The database and analyze/ go to `root`, the rest to the target's directory. So do timelines,
  // unless they are `shared` with other captures.
  ExportFolder(const Formats& formats, const std::filesystem::path& root, ExportTarget target,
               std::optional<uint32_t> device, Timelines* shared);

  EventSink& sink() { return router_; }
  const ExportTarget& target() const { return target_; }

  // Adds aclprof_notes.txt, which keeps the findings with the data.
  absl::Status Close(const Findings& findings);

 private:
  ExportTarget target_;
  std::optional<Timelines> own_timelines_;
  std::vector<std::unique_ptr<Exporter>> exporters_;
  EventRouter router_;
};

}  // namespace aclprof
