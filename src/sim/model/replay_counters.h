#pragma once

#include "base/csv/operator_csv.h"
#include "sim/model/model.pb.h"

namespace aclprof::sim {

// Works back from a row's metric columns to the counts that give them. Bandwidths need the
// frequency of the chip that made the table, for which `mhz` stands in.
absl::Status RecoverCounters(const OperatorCsv& row, uint32_t mhz, pb::Kernel& kernel);

}  // namespace aclprof::sim
