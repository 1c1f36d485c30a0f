#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace aclprof {

// Gives ranges their ids, and remembers which are open so that a second stop, or one that had no
// start, is an error. Lock-free and of fixed size. With too many open at once, further ranges are
// recorded all the same, but their stops are taken on trust.
class OpenRanges {
 public:
  struct Range {
    bool recorded = true;
    void* stream = nullptr;
  };

  uint32_t NextId() {
    const uint32_t id = next_.fetch_add(1, std::memory_order_relaxed) & ~kUntracked;
    return id != 0 ? id : NextId();
  }

  // Returns the id of a new open range. Describe it before anybody else can know that id.
  uint32_t Open() {
    uint32_t id = 0;
    for (int i = 0; i < kTries; ++i) {
      id = NextId();
      uint32_t vacant = 0;
      // This acquire pairs with the release in Close(): the last range here has been read.
      if (SlotOf(id).id.compare_exchange_strong(vacant, id, std::memory_order_acquire)) return id;
    }
    return id | kUntracked;
  }

  void Describe(uint32_t id, Range range) {
    if ((id & kUntracked) != 0) return;
    SlotOf(id).recorded.store(range.recorded, std::memory_order_relaxed);
    SlotOf(id).stream.store(range.stream, std::memory_order_relaxed);
  }

  // Nothing if the range is not open. Whatever carried the id here also ordered Describe before it.
  std::optional<Range> Close(uint32_t id) {
    if ((id & kUntracked) != 0) {
      const bool given = (id & ~kUntracked) < next_.load(std::memory_order_relaxed);
      return given ? std::optional(Range{}) : std::nullopt;
    }
    Slot& slot = SlotOf(id);
    const Range range{slot.recorded.load(std::memory_order_relaxed),
                      slot.stream.load(std::memory_order_relaxed)};
    if (id == 0 || !slot.id.compare_exchange_strong(id, 0, std::memory_order_release,
                                                    std::memory_order_relaxed)) {
      return std::nullopt;
    }
    return range;
  }

 private:
  static constexpr uint32_t kUntracked = uint32_t{1} << 31;
  static constexpr int kTries = 4;

  struct Slot {
    std::atomic<uint32_t> id;
    std::atomic<bool> recorded;
    std::atomic<void*> stream;
  };

  Slot& SlotOf(uint32_t id) { return slots_[id % slots_.size()]; }

  std::atomic<uint64_t> next_ = 0;  // Relaxed: a bare count.
  alignas(64) std::array<Slot, 1 << 14> slots_{};
};

}  // namespace aclprof
