// Predicts the counters of a device's record from those of an earlier one, its reference.
//
// A kernel's runs differ in their cycles. Some counters stay the same, such as the cycles of its
// arithmetic, and others grow with the cycles, such as those of waiting for memory. Each counter is
// predicted in the way that would have served the reference better, which a reader knows too.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "capture/varint.h"

namespace aclprof {

struct Counters {
  static constexpr size_t kMost = 12;

  std::array<uint64_t, kMost> values;  // The first is the cycles.
  uint32_t steady;                     // A bit for each that does not follow the cycles.
};

// Works out `to` from `reference`. `resolve(i, prediction)` gives each counter's true value.
inline void FollowReference(const Counters& reference, size_t count, Counters& to, auto resolve) {
  constexpr int kShift = 24;
  constexpr uint64_t kOne = uint64_t{1} << kShift;
  const uint64_t before = reference.values[0];
  const uint64_t cycles = to.values[0] = resolve(0, before);
  const uint64_t ratio = before == cycles || before == 0 ? kOne : (cycles << kShift) / before;
  uint32_t steady = reference.steady;
#pragma GCC unroll 12
  for (size_t i = 1; i < count; ++i) {
    const uint64_t same = reference.values[i];
    const uint64_t scaled = (same * ratio + kOne / 2) >> kShift;
    const uint32_t bit = 1U << i;
    const uint64_t value = to.values[i] = resolve(i, (steady & bit) != 0 ? same : scaled);
    const uint64_t same_error = ZigZag(value - same);
    const uint64_t scaled_error = ZigZag(value - scaled);
    steady |= same_error < scaled_error ? bit : 0;
    steady &= same_error > scaled_error ? ~bit : ~0U;
  }
  to.steady = steady;
}

// The latest records of a section.
class CounterHistory {
 public:
  static constexpr uint64_t kSize = 512;
  // How a reference is stored: as one of these, or as 1 more than its distance.
  static constexpr uint64_t kLastDistance = 0, kNoReference = 1;

  // Null if it lies outside the history. A distance above 1 becomes the last one.
  const Counters* Find(uint64_t code) {
    const uint64_t distance = code == kLastDistance ? last_distance_ : code - 1;
    if (distance > 1) last_distance_ = distance;
    return distance == 0 ? &kZeros : At(distance);
  }
  const Counters* At(uint64_t distance) const {
    const bool kept = distance != 0 && distance <= count_ && distance < kSize;
    return kept ? &records_[(count_ - distance) % kSize] : nullptr;
  }
  // Not the same as any that Find has given.
  Counters& Append() {
    if (records_.empty()) [[unlikely]]
      records_.resize(kSize);
    return records_[count_++ % kSize];
  }

  uint64_t count() const { return count_; }
  uint64_t last_distance() const { return last_distance_; }
  void Clear() {
    count_ = 0;
    last_distance_ = 1;
  }

 private:
  static constexpr Counters kZeros{};

  std::vector<Counters, CountingAllocator<Counters, MemoryUse::kWriting>> records_;
  uint64_t count_ = 0;
  uint64_t last_distance_ = 1;
};

// Chooses each record's reference: the record before it, the one as far back as last time, which in
// a model of layers is the same kernel, or the latest whose counters are about as large.
class CounterMatcher {
 public:
  // Gives the reference's code.
  uint64_t Choose(const Counters& record, size_t count) {
    uint16_t& alike = by_size_[(Size(record.values[0]) * 41 + Size(record.values[2])) % kSlots];
    const auto now = static_cast<uint16_t>(history.count());
    const auto alike_distance = static_cast<uint16_t>(now - std::exchange(alike, now));
    uint64_t best = CounterHistory::kNoReference;
    int least_bits = INT32_MAX;
    const auto consider = [&](uint64_t distance, uint64_t code, int bits) {
      const Counters* other = history.At(distance);
      if (other == nullptr || bits >= least_bits) return;
#pragma GCC unroll 12
      for (size_t i = 0; i < count; ++i)
        bits += 63 - std::countl_zero(ZigZag(record.values[i] - other->values[i]) | 1);
      if (bits >= least_bits) return;
      least_bits = bits;
      best = code;
    };
    consider(history.last_distance(), CounterHistory::kLastDistance, 0);
    if (least_bits <= kGoodBitsEach * static_cast<int>(count)) return best;
    consider(1, 2, 3);
    if (alike_distance != history.last_distance()) consider(alike_distance, alike_distance + 1, 10);
    return best;
  }

  CounterHistory history;

 private:
  static constexpr size_t kSlots = 1024;
  static constexpr int kGoodBitsEach = 2;  // Then no other reference is tried.

  // Four steps for each doubling.
  static uint64_t Size(uint64_t value) {
    return std::bit_cast<uint32_t>(static_cast<float>(static_cast<int64_t>(value))) >> 21;
  }

  std::array<uint16_t, kSlots> by_size_{};  // Positions in the history. A stale one does no harm.
};

}  // namespace aclprof
