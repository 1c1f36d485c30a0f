#pragma once

#include "export/exporter.h"

namespace aclprof {

// Writes communication_analyzer.db, if there is any collective.
std::unique_ptr<Exporter> MakeCommunicationDb(const ExportTarget& target);

}  // namespace aclprof
