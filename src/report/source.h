#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "analysis/events.h"

namespace aclprof::report {

struct Source {
  std::string name;
  // Gives the events of an ordered analysis, OnFinish last. Can be repeated.
  std::function<absl::Status(EventSink&)> replay;
  bool is_table = false;
};

// Reads an op_summary or kernel_details CSV. It has operators, collectives and perhaps steps, and
// says nothing of the host.
absl::StatusOr<Source> OpenTable(const std::filesystem::path& path);

}  // namespace aclprof::report
