#pragma once

#include "export/exporter.h"

namespace aclprof {

// Writes communication.json and communication_matrix.json, if there is any collective.
std::unique_ptr<Exporter> MakeCommunicationJson(const ExportTarget& target);

}  // namespace aclprof
