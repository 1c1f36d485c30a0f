#pragma once

#include <memory>

#include "export/exporter.h"

namespace aclprof {

// communication.json and communication_matrix.json, in `directory`. They describe one rank, so
// with several devices each gets a folder device_<id> in it.
std::unique_ptr<Exporter> MakeCommunicationJson(const ExportTarget& target,
                                                std::filesystem::path directory);

}  // namespace aclprof
