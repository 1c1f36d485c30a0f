// A table of operators in CSV, as exported or as a spreadsheet saved it again.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace aclprof {

class OperatorCsv {
 public:
  // A column's names across versions, in lower case and without blanks.
  using Names = std::initializer_list<std::string_view>;

  // What every row must say.
  struct Run {
    std::string_view name;
    int64_t start_ns;
    double duration_us;
    bool collective;
  };

  // Whether the text has a header row with a duration column near its top.
  static bool IsOne(std::string_view text);

  // Calls `visit` with the table placed on each row below the header that is not empty.
  static absl::Status ForEachRow(std::string_view text,
                                 const std::function<absl::Status(const OperatorCsv&)>& visit);

  static std::string KeyOf(std::string_view column);  // As in Names.
  const std::vector<std::string>& header() const { return header_; }
  bool HasColumn(Names names) const { return Find(names).has_value(); }

  // Trimmed. Empty if there is no such column, or the cell says N/A.
  std::string_view Text(Names names) const;

  // Wide enough for nanoseconds since 1970. Nothing for an empty cell.
  absl::StatusOr<std::optional<long double>> Number(Names names) const;

  // NaN unless the cell is a number: a table is of use without its metrics.
  double Metric(std::string_view key) const;

  absl::StatusOr<Run> ReadRun() const;

 private:
  std::optional<size_t> Find(Names names) const;
  template <typename Real>
  std::optional<Real> Parse(std::string_view cell) const;
  absl::Status EndRow(const std::function<absl::Status(const OperatorCsv&)>& visit);

  char separator_ = ',';
  std::vector<std::string> header_;
  absl::flat_hash_map<std::string, size_t> columns_;
  std::vector<std::string> cells_;
  size_t row_ = 0;
};

}  // namespace aclprof
