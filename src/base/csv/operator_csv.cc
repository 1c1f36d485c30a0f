#include "base/csv/operator_csv.h"

#include <csv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace aclprof {
namespace {

constexpr size_t kHeaderSearchBytes = 64 << 10;
constexpr size_t kMaxColumns = 1024;
constexpr std::string_view kSeparators = ",;\t|";

std::string ColumnKey(absl::string_view name) {
  std::string key = absl::AsciiStrToLower(name);
  std::erase_if(key, absl::ascii_isspace);
  return key;
}

// Empty if there is none. A model file can mention the column only in a comment or beside braces.
std::string_view HeaderLine(std::string_view text) {
  const absl::string_view top = Absl(text.substr(0, kHeaderSearchBytes));
  for (const absl::string_view line : absl::StrSplit(top, absl::ByAnyChar("\r\n"))) {
    if (absl::StrContains(ColumnKey(line), "duration(us)") &&
        line.find_first_of("#{}") == absl::string_view::npos) {
      return Std(line);
    }
  }
  return {};
}

char CommonestSeparator(std::string_view line) {
  return *std::max_element(kSeparators.begin(), kSeparators.end(), [&](char a, char b) {
    return std::count(line.begin(), line.end(), a) < std::count(line.begin(), line.end(), b);
  });
}

}  // namespace

std::string OperatorCsv::KeyOf(std::string_view column) { return ColumnKey(Absl(column)); }

bool OperatorCsv::IsOne(std::string_view text) { return !HeaderLine(text).empty(); }

absl::Status OperatorCsv::ForEachRow(std::string_view text,
                                     const std::function<absl::Status(const OperatorCsv&)>& visit) {
  struct Reading {
    const std::function<absl::Status(const OperatorCsv&)>& visit;
    OperatorCsv table;
    absl::Status status;
  } reading{visit};
  const auto on_cell = [](void* data, size_t size, void* context) {
    std::vector<std::string>& cells = static_cast<Reading*>(context)->table.cells_;
    const absl::string_view cell(static_cast<const char*>(data), size);
    if (cells.size() <= kMaxColumns) cells.emplace_back(absl::StripAsciiWhitespace(cell));
  };
  const auto on_row = [](int /*terminator*/, void* context) {
    Reading& state = *static_cast<Reading*>(context);
    if (state.status.ok()) state.status = state.table.EndRow(state.visit);
    state.table.cells_.clear();
  };
  const std::string_view header = HeaderLine(text);
  text.remove_prefix(header.data() - text.data());
  reading.table.separator_ = CommonestSeparator(header);

  csv_parser parser;
  csv_init(&parser, 0);
  csv_set_delim(&parser, reading.table.separator_);
  csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' '; });
  const bool whole =
      csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &reading) == text.size();
  csv_fini(&parser, on_cell, on_row, &reading);
  csv_free(&parser);
  return whole ? reading.status : absl::ResourceExhaustedError("out of memory");
}

absl::Status OperatorCsv::EndRow(const std::function<absl::Status(const OperatorCsv&)>& visit) {
  if (header_.empty()) {
    header_ = cells_;
    while (!header_.empty() && header_.back().empty()) header_.pop_back();
    for (size_t i = 0; i < header_.size(); ++i) columns_.emplace(ColumnKey(header_[i]), i);
    return absl::OkStatus();
  }
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  if (std::all_of(cells_.begin(), cells_.end(), is_empty)) return absl::OkStatus();
  const bool fits = cells_.size() >= header_.size() &&
                    std::all_of(cells_.begin() + header_.size(), cells_.end(), is_empty);
  if (fits && std::equal(header_.begin(), header_.end(), cells_.begin())) return absl::OkStatus();
  ++row_;
  absl::Status status =
      fits ? visit(*this)
           : absl::InvalidArgumentError(
                 absl::StrCat("it has ", cells_.size(), " cells, and the header ", header_.size()));
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat("data row ", row_, ": ", status.message()));
}

std::optional<size_t> OperatorCsv::Find(Names names) const {
  for (const std::string_view name : names) {
    if (const auto found = columns_.find(Absl(name)); found != columns_.end()) return found->second;
  }
  return std::nullopt;
}

std::string_view OperatorCsv::Text(Names names) const {
  const std::optional<size_t> column = Find(names);
  if (!column || absl::EqualsIgnoreCase(cells_[*column], "N/A")) return {};
  return cells_[*column];
}

template <typename Real>
std::optional<Real> OperatorCsv::Parse(std::string_view cell) const {
  std::string text(cell);
  // Spreadsheets separate with semicolons exactly where the comma is the decimal sign.
  if (separator_ == ';') std::replace(text.begin(), text.end(), ',', '.');
  Real value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool plain = error == std::errc() && end == text.data() + text.size();
  return plain && std::abs(value) < 1e18L ? std::optional(value) : std::nullopt;
}

double OperatorCsv::Metric(std::string_view key) const {
  return Parse<double>(Text({key})).value_or(NAN);
}

absl::StatusOr<std::optional<long double>> OperatorCsv::Number(Names names) const {
  if (Text(names).empty()) return std::nullopt;
  if (const auto value = Parse<long double>(Text(names))) return value;
  return absl::InvalidArgumentError(absl::StrCat(header_[Find(names).value_or(0)], " is \"",
                                                 Absl(Text(names)),
                                                 "\", which is not a plain number such as 1234.5"));
}

absl::StatusOr<OperatorCsv::Run> OperatorCsv::ReadRun() const {
  const Names start_column = {"starttime(us)", "taskstarttime(us)"};
  ASSIGN_OR_RETURN(const auto start, Number(start_column));
  ASSIGN_OR_RETURN(const auto duration, Number({"duration(us)", "taskduration(us)"}));
  // The vendor writes N/A for an operator whose name it lost.
  const std::optional<size_t> name_column = Find({"name", "opname"});
  std::string_view name;
  if (name_column) name = cells_[*name_column];
  // Our export puts an apostrophe before what a spreadsheet would run.
  if (name.starts_with('\'') && name.find_first_of("=+-@") == 1) name.remove_prefix(1);
  if (name.empty() || !start || !duration) {
    const char* column = name.empty() ? "Name" : !start ? "Start Time(us)" : "Duration(us)";
    return absl::InvalidArgumentError(absl::StrCat(column, " is empty, or the table lacks it"));
  }
  if (Text(start_column).find_first_of("eE") != std::string_view::npos ||
      std::abs(*start) > 4e15L) {
    return absl::InvalidArgumentError("its start time is rounded, or is not in microseconds");
  }
  const std::string core = ColumnKey(Absl(Text({"acceleratorcore", "tasktype"})));
  return Run{
      name, std::llround(*start * 1000), static_cast<double>(*duration),
      core == "hccl" || core == "communication" || (core.empty() && name.starts_with("hcom_"))};
}

}  // namespace aclprof
