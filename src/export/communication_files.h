// What the two forms of the vendor's analysis of collectives have in common.
#pragma once

#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "analysis/communication.h"
#include "export/exporter.h"

namespace aclprof {

// For bytes as megabytes, and nanoseconds as milliseconds.
inline double Millions(double count) { return std::isfinite(count) ? count / 1e6 : 0; }
inline double FourDecimals(double value) {
  return std::isfinite(value) ? std::round(value * 1e4) / 1e4 : 0;
}

inline std::filesystem::path AnalysisFolder(const ExportTarget& target, uint32_t device) {
  const std::filesystem::path folder = target.root / "analyze";
  return target.devices.size() > 1 ? folder / absl::StrCat("device_", device) : folder;
}

// Nothing for a table's row, which has no tasks to break down.
inline std::optional<CommunicationBreakdown> BreakDownForExport(const Collective& collective) {
  if (collective.tasks.empty() && !collective.given_name.empty()) return std::nullopt;
  CommunicationBreakdown op = BreakDown(collective);
  // msprof-analyze knows a rank by its link to itself, and drops the links of one that has none.
  if (collective.rank != kUnset) op.matrix[{collective.rank, collective.rank}].transport = "LOCAL";
  return op;
}

}  // namespace aclprof
