// op_summary and kernel_details: the same rows under two headers.
#include "export/csv/csv_tables.h"
#include "export/csv/summary_rows.h"

namespace aclprof {
namespace {

class OperatorTables final : public SummaryRows {
 public:
  explicit OperatorTables(const ExportTarget& target) : SummaryRows(target) {
    wanted_ = summary_.wanted() || details_.wanted();
  }

 private:
  void Write(const schema::OperatorRun& run, const schema::RunContext& context) override {
    text_.clear();
    details_.Render(text_, run, context);
    const std::string_view row = text_.view();
    if (details_.Takes(run, context)) details_.DeviceRow(run.device) << row;
    // The same cells without the step.
    if (summary_.Takes(run, context))
      summary_.DeviceRow(run.device) << row.substr(row.find(',') + 1);
  }

  CsvTable<schema::kOpSummary> summary_{*this};
  CsvTable<schema::kKernelDetails> details_{*this, CsvFile::Naming::kPlain};
  TextBuffer text_;
};

}  // namespace

std::unique_ptr<CsvGroup> MakeOperatorTables(const ExportTarget& target) {
  return std::make_unique<OperatorTables>(target);
}

}  // namespace aclprof
