#pragma once

#include <map>

#include "export/csv/csv_table.h"
#include "export/csv/handoff.h"
#include "export/schema/operators.h"
#include "export/table_metrics.h"

namespace aclprof {

// Makes the rows of op_summary. They are a quarter of an export's work, so another core writes
// them.
class SummaryRows : public CsvGroup {
 public:
  explicit SummaryRows(const ExportTarget& target);

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;

 protected:
  // On the other core.
  virtual void Write(const schema::OperatorRun& run, const schema::RunContext& context) = 0;
  // Returns once every row has been written.
  void Flush() { runs_.Flush(); }
  // A derived class must call this as it is destroyed, since a row may be on its way to it.
  void Abandon() noexcept { runs_.Abandon(); }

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
  Handoff<Run> runs_{[this](const Run& run) { Complete(run); }};

  // From this cache line on, the members are the writing core's.
  alignas(64) schema::RunContext context_{.has_contexts = true};
  std::map<uint32_t, Device> devices_;
  std::vector<double> values_;
};

}  // namespace aclprof
