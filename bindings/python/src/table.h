// Rows in, columns out.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "export/schema/table.h"

namespace aclprof::python {

// The distinct strings of a table. Text columns hold their numbers.
class Texts {
 public:
  int64_t NumberOf(std::string_view text) {
    if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
    const auto number = static_cast<int64_t>(all_.size());
    numbers_.emplace(all_.emplace_back(text), number);
    return number;
  }

  const std::deque<std::string>& all() const { return all_; }

 private:
  std::deque<std::string> all_;
  absl::flat_hash_map<std::string_view, int64_t, std::hash<std::string_view>> numbers_;
};

// The row sink. A table's metrics come last, and are those of all its devices.
class Table {
 public:
  struct Column : schema::Column {
    bool optional = false;  // Then -1 stands for no value.
    std::vector<int64_t> wholes;
    std::vector<double> reals;  // Can be shorter than the table: the rest are NaN.
  };

  // `row` is any row, for the names and types.
  explicit Table(const auto& table, const auto&... row) : name_(table.name) {
    for (const schema::Column& column : schema::Describe(table, row...))
      columns_.push_back({column});
  }

  void Add(const auto& table, const auto&... row) {
    next_ = 0;
    table.columns(*this, row...);
  }

  template <typename T>
  void operator()(std::string_view /*name*/, const T& value) {
    Column& column = columns_[next_++];
    if constexpr (schema::kTypeOf<T> == schema::Type::kReal) {
      column.reals.push_back(Convert(value));
    } else {
      column.optional = requires { value.has_value(); };
      column.wholes.push_back(Convert(value));
    }
  }

  void operator()(const schema::Metrics& metrics) {
    const std::vector<size_t>& places = PlacesOf(metrics.columns);
    for (size_t i = 0; i < metrics.values.size(); ++i) {
      columns_[places[i]].reals.resize(rows(), NAN);
      columns_[places[i]].reals.back() = metrics.values[i];
    }
  }

  // Adds the columns that are new.
  void AddMetrics(std::span<const MetricColumn> metrics) {
    for (const MetricColumn& metric : metrics) PlaceOf(metric);
  }

  void Clear() {
    for (Column& column : columns_) {
      column.wholes.clear();
      column.reals.clear();
    }
    texts_ = {};
  }

  std::string_view name() const { return name_; }
  size_t rows() const { return columns_.front().wholes.size(); }
  bool is_full() const { return rows() >= kBatchRows; }
  std::vector<Column>& columns() { return columns_; }
  const Texts& texts() const { return texts_; }

 private:
  static constexpr size_t kBatchRows = 1 << 15;

  size_t PlaceOf(const MetricColumn& metric) {
    const size_t place = std::ranges::find(columns_, metric.name, &Column::name) - columns_.begin();
    if (place == columns_.size()) columns_.push_back({{metric.name, schema::Type::kReal}});
    return place;
  }

  const std::vector<size_t>& PlacesOf(std::span<const MetricColumn> metrics) {
    std::vector<size_t>& places = places_[metrics.data()];
    for (const MetricColumn& metric : metrics.subspan(places.size()))
      places.push_back(PlaceOf(metric));
    return places;
  }

  static int64_t Convert(std::integral auto whole) { return static_cast<int64_t>(whole); }
  static double Convert(double real) { return real; }
  static double Convert(const schema::Number& number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
  }
  static int64_t Convert(schema::Time time) { return time.host_ns; }
  static int64_t Convert(schema::Duration<int64_t> time) { return time.ns; }
  static int64_t Convert(schema::Duration<double> time) { return std::llround(time.ns); }
  int64_t Convert(schema::Name name) { return texts_.NumberOf(name.text); }
  template <typename T>
  static auto Convert(const std::optional<T>& value) {
    if constexpr (schema::kTypeOf<T> == schema::Type::kReal) {
      return value ? Convert(*value) : NAN;
    } else {
      return value ? Convert(*value) : -1;
    }
  }

  const char* name_;
  Texts texts_;
  std::vector<Column> columns_;
  size_t next_ = 0;
  absl::flat_hash_map<const MetricColumn*, std::vector<size_t>> places_;
};

}  // namespace aclprof::python
