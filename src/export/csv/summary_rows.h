#pragma once

#include <map>

#include "export/csv/csv_table.h"
#include "export/schema/operators.h"
#include "export/table_metrics.h"

namespace aclprof {

// Makes the rows of op_summary.
class SummaryRows : public CsvGroup {
 public:
  explicit SummaryRows(const ExportTarget& target);

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;

 protected:
  virtual void Write(const schema::OperatorRun& run, const schema::RunContext& context) = 0;

  bool wanted_ = true;

 private:
  using Run = schema::OperatorRun;
  struct Device {
    std::optional<TableMetrics> metrics;
    std::optional<int64_t> last_start_ns;
    double last_duration_ns = 0;
  };

  void Complete(const Run& run);

  schema::OperatorCatalog catalog_;
  schema::RunContext context_{.has_contexts = true};
  std::map<uint32_t, Device> devices_;
  std::vector<double> values_;
};

}  // namespace aclprof
