// The vendor's CSV tables, in groups by what they are made of.
#pragma once

#include "export/csv/csv_table.h"

namespace aclprof {

// The target must outlive the group.
using CsvGroupMaker = std::unique_ptr<CsvGroup>(const ExportTarget&);
CsvGroupMaker MakeOperatorTables, MakeEventTables, MakeStatisticTables, MakeStepTables,
    MakeUsageTables, MakeSampleTables;

}  // namespace aclprof
