#pragma once

#include <optional>
#include <span>

#include "ascend/join/device/execution.h"

namespace aclprof {

// One stream's records of a kind that names its task but tells no time, so that only their order
// ties them to executions. Either side can have gaps, and a graph repeats its ids.
//
// If ids skip, either tasks or records were lost. We assume whichever means fewer lost records. In
// a graph with a single such task on its stream, a gap cannot be seen, and shifts the later
// records.
template <typename Value>
class InOrder {
 public:
  size_t size() const { return records_.size(); }

  void Add(uint16_t id, const Value& value) {
    if (skipped_ && std::exchange(skipped_, std::nullopt) == id) return;
    if (records_.size() == kMaxRecords) Drop(1);
    records_.Push(Record{id, value});
  }

  // Leaves out the first record, come or to come, if it has this id.
  void SkipFirst(uint16_t id) {
    if (records_.empty()) {
      skipped_ = id;
    } else if (records_.front().id == id) {
      records_.Pop();
    }
  }

  // Whether it can be told yet if the first of `executions` has a record.
  bool Decided(std::span<const Execution> executions) {
    return !records_.empty() && (Position(executions[0].id) < kHorizon || IsLater(executions));
  }

  // The record of the first of `executions`. When the two sides disagree, this assumes the smaller
  // gap: that records are left over, or that executions have none.
  std::optional<Value> Take(std::span<const Execution> executions) {
    if (records_.empty()) return std::nullopt;
    const size_t position = Position(executions[0].id);
    if (position == kHorizon) {
      // Far too many to be ahead of their executions: they have lost those.
      for (size_t i = 0; i < kHorizon / 2 && records_.size() > kHorizon; ++i) {
        const bool behind = static_cast<int16_t>(records_.front().id - executions[0].id) < 0;
        if (!behind || IsLater(executions)) break;
        Drop(1);
      }
      return std::nullopt;
    }
    if (position != 0 && FrontDistance(executions) <= position) return std::nullopt;
    Drop(position);
    const Value value = records_.front().value;
    records_.Pop();
    return value;
  }

  // How many records found no execution.
  uint64_t dropped() const { return dropped_; }

 private:
  static constexpr size_t kHorizon = 64;
  static constexpr size_t kMaxRecords = 1 << 20;

  struct Record {
    uint16_t id;
    Value value;
  };

  template <typename Item>
  static size_t IndexOf(std::span<Item> items, uint16_t id) {
    for (size_t i = 0; i < std::min(items.size(), kHorizon); ++i) {
      if (items[i].id == id) return i;
    }
    return kHorizon;
  }
  size_t Position(uint16_t id) { return IndexOf(records_.items(), id); }
  size_t FrontDistance(std::span<const Execution> executions) {
    return IndexOf(executions, records_.front().id);
  }
  bool IsLater(std::span<const Execution> executions) {
    return FrontDistance(executions) < kHorizon;
  }

  void Drop(size_t count) {
    records_.Pop(count);
    dropped_ += count;
  }

  Queue<Record> records_;
  std::optional<uint16_t> skipped_;
  uint64_t dropped_ = 0;
};

}  // namespace aclprof
