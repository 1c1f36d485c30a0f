// The packed fields of the records in ascend/layout/wire.h.
#pragma once

#include <concepts>
#include <cstdint>

#include "ascend/layout/wire.h"
#include "base/bytes.h"

namespace aclprof::wire {

// ---- Ids ----

// Expanded once the runtime has said so, with reporter::StreamExpansion. Plain on a chip with
// serial numbers, whose records do not code ids at all.
enum class IdMode : uint8_t { kClassic, kExpanded, kPlain };

struct TaskIds {
  uint16_t stream;
  uint16_t task;
  bool operator==(const TaskIds&) const = default;
};

// For the records that hold a stream's id as it is, beside bits of other meanings.
constexpr uint16_t PlainStream(IdMode mode, uint32_t word) {
  return word & (mode == IdMode::kClassic ? 0x7FF : mode == IdMode::kExpanded ? 0x7FFF : 0xFFFF);
}

constexpr TaskIds DecodeIds(IdMode mode, uint16_t stream_word, uint16_t task_word) {
  const auto ids = [mode](uint32_t stream, uint32_t task) {
    return TaskIds{PlainStream(mode, stream), static_cast<uint16_t>(task)};
  };
  const uint32_t s = stream_word;
  const uint32_t t = task_word;
  if (mode == IdMode::kExpanded)
    return s & 0x8000 ? ids(t, (s & 0x7FFF) | (t & 0x8000)) : ids(s, t);
  if (mode == IdMode::kPlain) return ids(s, t);
  if (s & 0x1000) return ids(s, (t & 0x1FFF) | (s & 0xE000));
  if (s & 0x2000) return ids(t, (s & 0x0FFF) | (t & 0xF000));
  return ids(s, t);
}

// ---- Atlas A2 and A3 ----

inline constexpr uint8_t kSqePlaceholder = 3, kSqeEventRecord = 4;
inline constexpr uint8_t kSubtaskCube = 0, kSubtaskMixCube = 6, kSubtaskMixVector = 7;
inline constexpr uint8_t kFftsCubeOnly = 0, kFftsPlus = 4;
inline constexpr Function kBlockStart{36}, kBlockEnd{37};

template <typename Head>
concept StarsLike = std::same_as<Head, StarsHead> || std::same_as<Head, SerialHead>;

constexpr Function FunctionOf(const StarsLike auto& head) { return Function(head.bits & 0x3F); }
constexpr uint8_t SequenceOf(const StarsLike auto& head) { return head.bits >> 6 & 0xF; }
constexpr uint8_t SqeTypeOf(const StarsLike auto& head) { return head.bits >> 10; }
constexpr uint8_t SubtaskTypeOf(const StarsHead& head) { return head.subtask_bits & 0xFF; }
constexpr uint8_t FftsTypeOf(const StarsHead& head) { return head.ffts_bits >> 13; }

// For the task log, where two kinds of task never have their words swapped in the expanded mode.
constexpr TaskIds DecodeLogIds(IdMode mode, const StarsHead& head) {
  const uint8_t type = SqeTypeOf(head);
  if (mode == IdMode::kExpanded && (type == kSqePlaceholder || type == kSqeEventRecord)) {
    return {PlainStream(mode, head.stream_word), head.task_word};
  }
  return DecodeIds(mode, head.stream_word, head.task_word);
}

// What a counter record says about itself.
struct PmuOrigin {
  uint32_t context;
  bool block;   // One block's counters, not the whole context's.
  bool vector;  // Counted by vector cores.
  bool mixed;   // Of a kernel that runs on both kinds of core.
  bool overflow;
};

constexpr PmuOrigin DecodePmuOrigin(const StarsHead& head) {
  const uint8_t subtask = SubtaskTypeOf(head);
  const bool plus = FftsTypeOf(head) == kFftsPlus;
  const bool mixed = plus && (subtask == kSubtaskMixCube || subtask == kSubtaskMixVector);
  if (FunctionOf(head) == Function::kBlockPmu) {
    return {head.context, true, (head.ffts_bits & 1) != 0, mixed, false};
  }
  const bool cube = FftsTypeOf(head) == kFftsCubeOnly ||
                    (plus && (subtask == kSubtaskCube || subtask == kSubtaskMixCube));
  return {plus ? head.context : kNoContext, false, !cube, mixed,
          (head.subtask_bits >> 10 & 1) != 0};
}

// ---- 950 ----

// The second record of a mixed kernel counts as the one block of its other side.
constexpr PmuOrigin DecodePmuOrigin(const SerialPmu& pmu) {
  const bool mixed = (pmu.flags & SerialPmu::kMixed) != 0;
  return {kNoContext, mixed && (pmu.flags & SerialPmu::kMaster) == 0, (pmu.core_bits & 1) != 0,
          mixed, (pmu.flags & SerialPmu::kOverflow) != 0};
}

// ---- 310P and 910A ----

enum class HwtsKind : uint8_t { kStart = 0, kEnd = 1, kBlockStart = 2, kBlockEnd = 3 };

constexpr HwtsKind KindOf(const HwtsLog& log) { return HwtsKind(log.bits & 7); }
constexpr uint8_t SequenceOf(const HwtsLog& log) { return log.bits >> 4; }
constexpr uint8_t SequenceOf(const AicorePmu& pmu) { return pmu.bits >> 4; }

// ---- Every chip ----

// Whole samples, up to one whose first byte is 0: that ends the data that came with it.
inline Bytes SamplesBeforeEnd(Bytes samples, size_t size) {
  size_t end = 0;
  while (samples.size() - end >= size && samples[end] != 0) end += size;
  return samples.first(end);
}

// Follows a channel's four-bit rolling counter.
class SequenceCheck {
 public:
  // How many records are missing before this one, at least. A counter that stands still is taken
  // for one that is not kept.
  uint32_t Missing(uint8_t sequence) {
    const uint32_t step = (sequence - last_) & 0xF;
    const bool first = last_ < 0;
    last_ = sequence;
    return first || step == 0 ? 0 : step - 1;
  }

 private:
  int last_ = -1;
};

}  // namespace aclprof::wire
