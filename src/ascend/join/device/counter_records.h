#pragma once

#include <optional>

#include "ascend/join/device/execution.h"
#include "ascend/layout/decode.h"
#include "records/metrics.h"

namespace aclprof {

// One stream's AI Core counter records of a chip that stamps them, until their executions come.
//
// A record belongs to the execution with its ids whose span holds the record's end. Both are kept
// in order of time and swept once, so a graph that repeats its ids costs no more than eager work,
// and a lost record moves no other.
class CounterRecords {
 public:
  struct Record {
    uint64_t end;
    CoreCounters counters;
    wire::PmuOrigin origin;
    uint16_t id;
    bool used = false;
    uint32_t time = 0;  // In hundredths of a microsecond, if the device times each side.
  };

  // What the host expects of an execution; 0 where it does not know.
  struct Blocks {
    uint32_t main = 0;
    uint32_t mix = 0;
    bool timed = false;  // Each side has one record, with its time.
  };

  enum class Arrived : uint8_t { kNothing, kNoBlocks, kSomeBlocks, kAll };

  void Add(const Record& record, LossCounts& losses);
  void Sort() { records_.Sort(); }
  bool empty() const { return records_.empty(); }
  // Records up to this time will find no execution, and are no loss.
  void SkipUntil(uint64_t ticks) { counted_from_ = ticks + 1; }

  // kAll also if later records show that no more will come.
  Arrived Check(const Execution& execution, Blocks blocks);
  std::optional<TaskCounters> Take(const Execution& execution, Blocks blocks, LossCounts& losses);
  // Counts the unused records among those that ended before `ticks`, and forgets them all.
  void DropBefore(uint64_t ticks, LossCounts& losses);

  // How many records have been looked at, which shows that matching is linear.
  uint64_t visits() const { return visits_; }

 private:
  // Past this many ahead of their tasks, the oldest count as counters_without_task.
  static constexpr size_t kMaxRecords = 1 << 18;

  std::span<Record> During(const Execution& execution);

  SortedQueue<Record, &Record::end> records_;
  uint64_t counted_from_ = 0;
  uint64_t visits_ = 0;
};

}  // namespace aclprof
