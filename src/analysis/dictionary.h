#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "base/memory.h"
#include "records/ids.h"
#include "records/loss.h"

namespace aclprof {

// The text behind string ids and type numbers. Views stay valid for good.
class Dictionary {
 public:
  // Further names count as names_dropped.
  static constexpr size_t kMaxBytes = 256 << 20;

  explicit Dictionary(LossCounts& losses) : losses_(losses) {}

  // The first text of an id stays, as in CANN.
  void AddString(uint64_t id, std::string_view text);
  void AddTypeName(uint16_t level, uint32_t type, std::string_view name);

  // Empty if unknown.
  std::string_view Find(uint64_t id) const;
  // These two give the number, in decimal, if it is unknown and has no `built_in` name.
  std::string_view Name(uint64_t id);
  std::string_view TypeName(uint16_t level, uint32_t type, std::string_view built_in);

  // One lasting copy of each distinct text.
  std::string_view Keep(std::string_view text);

 private:
  LossCounts& losses_;
  MemoryCharge charge_{MemoryUse::kAnalysis};
  std::deque<std::string> texts_;
  CountedMap<uint64_t, std::string_view> by_hash_;
  CountedMap<uint64_t, std::string_view> strings_;
  CountedMap<uint64_t, std::string_view> type_names_;
};

}  // namespace aclprof
