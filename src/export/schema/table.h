// How a table is declared: as a function that gives each column's name and its value in one row.
//
//   inline constexpr Table kCopies("copies", [](auto& column, const Task& task) {
//     column("start", Time{task.start_ns});
//     column("bytes", task.copy->bytes);
//   });
//
// `column` is a row sink: Describe's, which collects names and types, or a format's, which writes
// values. A value's C++ type is the column's type, and each format has its own units for it:
//
//                        CSV                 SQLite             Python
//   integer, double      as they are         INTEGER, NUMERIC   int64, float64
//   Time                 Unix microseconds   Unix nanoseconds   host nanoseconds
//   Duration             microseconds        nanoseconds        nanoseconds
//   string_view, Name    text                TEXT, an id        str
//   an empty optional    N/A                 NULL               -1
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "export/exporter.h"

namespace aclprof::schema {

template <typename Columns>
struct Table {
  constexpr Table(const char* name, Columns columns, const char* index = nullptr)
      : name(name), columns(columns), index(index) {}

  const char* name;
  Columns columns;
  const char* index;  // As in CREATE INDEX.
};

struct Time {
  int64_t host_ns;
};
template <typename Number>  // A double has parts of a nanosecond.
struct Duration {
  Number ns;
};
template <typename Number>
Duration(Number) -> Duration<Number>;
struct Name {  // Text that repeats, so a format may store it once.
  std::string_view text;
};
struct Device {
  uint32_t id = kNoDevice;  // The host.
};
using Number = std::variant<uint64_t, int64_t, double>;
// Any number of columns, given to the sink without a name. `values` is empty if the row has none.
struct Metrics {
  std::span<const MetricColumn> columns;
  std::span<const double> values;
};

// For a table that torch_npu reads or writes, whose CSV has an empty cell for a missing value.
template <typename T>
struct OrEmpty {
  std::optional<T> value;
  bool empty = true;  // If not, the cell is N/A after all.
};
template <typename T>
OrEmpty(std::optional<T>, bool = true) -> OrEmpty<T>;

template <typename T>
std::optional<T> If(bool known, T value) {
  return known ? std::optional(value) : std::nullopt;
}
inline std::optional<uint32_t> IfSet(uint32_t id) { return If(id != kUnset, id); }

inline Duration<int64_t> Between(int64_t from_ns, int64_t to_ns) {
  return {ElapsedNs(from_ns, to_ns)};
}

// Gives `sink` columns whose values are the same in every row with this key, so that it can reuse
// its work. With a null address, they are this row's alone.
using RepeatKey = std::pair<const void*, size_t>;
void Repeated(auto& sink, RepeatKey key, const auto& columns) {
  if constexpr (requires { sink.Repeated(key, columns); }) {
    if (key.first != nullptr) return sink.Repeated(key, columns);
  }
  columns();
}

enum class Type : uint8_t { kInteger, kReal, kText, kName, kTime, kDuration };

template <typename T>
inline constexpr Type kTypeOf =
    std::is_integral_v<T> || std::is_same_v<T, Device>       ? Type::kInteger
    : std::is_same_v<T, double> || std::is_same_v<T, Number> ? Type::kReal
    : std::is_same_v<T, Name>                                ? Type::kName
    : std::is_same_v<T, Time>                                ? Type::kTime
                                                             : Type::kText;
template <typename T>
inline constexpr Type kTypeOf<Duration<T>> = Type::kDuration;
template <typename T>
inline constexpr Type kTypeOf<std::optional<T>> = kTypeOf<T>;

struct Column {
  std::string name;
  Type type;
  const char* sql = nullptr;  // Where the vendor's database declares more or other than the type.
};
inline constexpr const char* kPrimaryKey = "INTEGER PRIMARY KEY";

struct ColumnList : std::vector<Column> {
  template <typename T>
  void operator()(std::string_view name, const T& /*value*/, const char* sql = nullptr) {
    push_back({std::string(name), kTypeOf<T>, sql});
  }
  void operator()(const Metrics& metrics) {
    for (const MetricColumn& metric : metrics.columns) push_back({metric.name, Type::kReal});
  }
};

// The columns of a table, from any of its rows.
[[gnu::cold]] ColumnList Describe(const auto& table, const auto&... row) {
  ColumnList columns;
  table.columns(columns, row...);
  return columns;
}

}  // namespace aclprof::schema
