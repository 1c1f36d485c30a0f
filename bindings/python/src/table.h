// Rows in, columns out.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace aclprof::python {

// The distinct strings of a capture. Text columns hold their numbers.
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

struct Table {
  struct IntegerColumn {
    const char* name;
    bool is_text = false;
    std::vector<int64_t> values;
  };
  struct RealColumn {
    std::string name;
    std::vector<double> values;  // Can be shorter than the table: the rest are NaN.
  };

  // One cell for each integer column.
  template <typename... Cells>
  void AddRow(Cells... cells) {
    auto column = integers.begin();
    ((column++)->values.push_back(static_cast<int64_t>(cells)), ...);
  }

  size_t rows() const { return integers.front().values.size(); }

  // Adds the column if it is new.
  size_t RealColumnNamed(const std::string& name) {
    for (size_t i = 0; i < reals.size(); ++i) {
      if (reals[i].name == name) return i;
    }
    reals.push_back({name});
    return reals.size() - 1;
  }

  void SetInLastRow(size_t real_column, double value) {
    reals[real_column].values.resize(rows(), NAN);
    reals[real_column].values.back() = value;
  }

  std::vector<IntegerColumn> integers;
  std::vector<RealColumn> reals;
};

}  // namespace aclprof::python
