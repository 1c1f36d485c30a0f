#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "analysis/events.h"

namespace aclprof {

// Makes Operators from the words of the vendor's tables, one for each distinct row, and keeps text.
class OperatorTexts {
 public:
  // Empty where the table has nothing to say.
  struct Cells {
    std::string_view name;
    std::string_view type;
    std::string_view core;
    std::string_view state;
    std::string_view hf32;
    // For inputs, then outputs: shapes, data types and formats.
    std::array<std::string_view, 6> tensors;
    uint32_t blocks = 0;
    uint32_t mix_blocks = 0;
  };

  const Operator& Intern(const Cells& cells);
  // All but its times and its place, from a name such as "hcom_allReduce__271_0_1".
  Collective CollectiveOf(std::string_view display_name, std::string_view type);
  const std::string& Keep(std::string_view text);

  const std::deque<Operator>& all() const { return operators_; }

 private:
  std::deque<Operator> operators_;
  absl::flat_hash_map<std::string, const Operator*> by_cells_;
  absl::node_hash_set<std::string> texts_;
  std::string key_;
};

}  // namespace aclprof
