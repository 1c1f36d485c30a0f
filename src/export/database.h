#pragma once

#include <memory>

#include "export/exporter.h"

namespace aclprof {

// The vendor's SQLite schema. `target` must outlive the result.
std::unique_ptr<Exporter> MakeDatabase(const ExportTarget& target, std::filesystem::path path);

}  // namespace aclprof
