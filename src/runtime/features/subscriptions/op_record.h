// The record that a subscriber reads from its descriptor. The layout is the vendor's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/bytes.h"

namespace aclprof {

struct OpRecord {
  static constexpr uint32_t kOperator = 0, kSubgraph = 1, kSubtaskThread = 2;
  static constexpr int kSequenceBits = 40;
  static constexpr uint64_t kMaxSequence = (uint64_t{1} << kSequenceBits) - 1;

  uint32_t signature;  // Of all that follows.
  uint32_t model;
  uint32_t flag;
  uint32_t thread;
  uint64_t key;  // An OpCatalog id, then the sequence number of its counters, or 0.
  uint64_t duration_ns;
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t core_time_ns;  // The vendor leaves these three at 0 on the chips we support.
  uint64_t cube_operations;
  uint64_t vector_operations;
  uint32_t device;
  uint32_t shapes;  // Padding to the vendor. As OpKey::shapes.

  uint32_t description() const { return key >> kSequenceBits; }
  uint64_t sequence() const { return key & kMaxSequence; }
};
static_assert(sizeof(OpRecord) == 80 && std::has_unique_object_representations_v<OpRecord>);

// CRC-32C without its final inversion, over all but the first four of a record's bytes.
uint32_t SignatureOf(const void* record);

}  // namespace aclprof
