#include "ascend/join/device/counter_records.h"

namespace aclprof {
namespace {

using PmuRecord = CounterRecords::Record;

// Without the subtask log, a mixed kernel's task stands for its subtask 0.
bool BelongsTo(const PmuRecord& record, const Execution& execution) {
  if (record.used || record.id != execution.id) return false;
  return record.origin.context == execution.context ||
         (execution.whole() && record.origin.context == 0);
}

PmuRecord* FindContextRecord(std::span<PmuRecord> records, const Execution& execution) {
  for (PmuRecord& record : records) {
    if (!record.origin.block && BelongsTo(record, execution)) return &record;
  }
  return nullptr;
}

bool IsOtherSideBlock(const PmuRecord& record, const PmuRecord& context_record) {
  return context_record.origin.mixed && record.origin.block &&
         record.origin.vector != context_record.origin.vector;
}

}  // namespace

void CounterRecords::Add(const Record& record, LossCounts& losses) {
  records_.Push(record);
  if (records_.size() <= kMaxRecords) return;
  records_.Sort();
  DropBefore(records_[kMaxRecords / 2].end, losses);
  if (records_.size() > kMaxRecords * 3 / 4) DropBefore(UINT64_MAX, losses);
}

std::span<PmuRecord> CounterRecords::During(const Execution& execution) {
  const std::span<Record> records = records_.Between(execution.start, execution.end);
  visits_ += records.size();
  return records;
}

CounterRecords::Arrived CounterRecords::Check(const Execution& execution, Blocks blocks) {
  if (records_.empty()) return Arrived::kNothing;
  if (records_.back().end > execution.end && records_.back().id != execution.id) {
    return Arrived::kAll;
  }
  const std::span<Record> records = During(execution);
  const Record* context_record = FindContextRecord(records, execution);
  if (context_record == nullptr) {
    return execution.whole() && records_.back().end > execution.end ? Arrived::kAll
                                                                    : Arrived::kNothing;
  }
  if (!context_record->origin.mixed) return Arrived::kAll;
  const auto arrived = std::count_if(records.begin(), records.end(), [&](const Record& record) {
    return BelongsTo(record, execution) && IsOtherSideBlock(record, *context_record);
  });
  if (arrived >= blocks.mix) return Arrived::kAll;
  return arrived == 0 ? Arrived::kNoBlocks : Arrived::kSomeBlocks;
}

std::optional<TaskCounters> CounterRecords::Take(const Execution& execution, Blocks blocks,
                                                 LossCounts& losses) {
  const std::span<Record> records = During(execution);
  Record* context_record = FindContextRecord(records, execution);
  if (context_record == nullptr) return std::nullopt;
  context_record->used = true;

  CoreCounters other;
  uint32_t other_blocks = 0;
  uint32_t other_time = 0;
  bool overflow = context_record->origin.overflow;
  for (Record& record : records) {
    if (!BelongsTo(record, execution)) continue;
    if (!record.origin.block) {
      ++losses[Loss::kCountersDuplicated];
    } else if (IsOtherSideBlock(record, *context_record)) {
      if (blocks.mix != 0 && other_blocks == blocks.mix) continue;
      other += record.counters;
      other_time = record.time;
      overflow |= record.origin.overflow;
      ++other_blocks;
    }
    // The context record covers the blocks of its own side, so those are not lost.
    record.used = true;
  }
  // A mixed kernel can leave its other side idle, and then has no block records at all.
  if (other_blocks != 0 && other_blocks < blocks.mix) {
    losses[Loss::kBlockCountersMissing] += blocks.mix - other_blocks;
  }
  const uint32_t extent = blocks.timed ? context_record->time : blocks.main;
  // Times are per block, so they are taken over the blocks that were counted.
  const uint32_t other_extent = blocks.timed ? other_time : other_blocks;
  if (context_record->origin.vector) {
    return TaskCounters{other, context_record->counters, other_extent, extent, 0, overflow};
  }
  return TaskCounters{context_record->counters, other, extent, other_extent, 0, overflow};
}

void CounterRecords::DropBefore(uint64_t ticks, LossCounts& losses) {
  records_.PopWhile([&](const Record& record) {
    if (record.used || record.end < counted_from_) return true;
    if (record.end >= ticks && ticks != UINT64_MAX) return false;
    ++losses[record.origin.block ? Loss::kBlockCountersUnused : Loss::kCountersWithoutTask];
    return true;
  });
}

}  // namespace aclprof
