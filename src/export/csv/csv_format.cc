#include "export/csv/communication_json.h"
#include "export/csv/csv_tables.h"
#include "export/formats.h"

namespace aclprof {

constexpr std::array kCsvGroups = {MakeOperatorTables, MakeEventTables, MakeStatisticTables,
                                   MakeStepTables,     MakeUsageTables, MakeSampleTables};

void AddCsvTables(const ExportTarget& target, Exporters& exporters) {
  for (const auto make : kCsvGroups) exporters.push_back(make(target));
  if (!target.tables.empty()) return;
  exporters.push_back(MakeCommunicationJson(target));
}

std::vector<std::string> CsvTableNames() {
  const ExportTarget nothing;
  std::vector<std::string> names;
  for (const auto make : kCsvGroups) {
    const auto group = make(nothing);
    for (const CsvFile* file : group->files()) names.push_back(file->name());
  }
  return names;
}

}  // namespace aclprof
