#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <variant>

#include "base/fork.h"
#include "base/memory.h"
#include "collector/report_log.h"
#include "records/record_sink.h"

namespace aclprof {

// What is reported only once and needed afterwards: strings, type names and call stacks for good,
// and the description of a graph for as long as the graph exists. It is never dropped for lack of
// ring space, and is kept even while nothing records. Any thread. Adding locks and allocates,
// except for a string seen lately.
class ProcessDictionary {
 public:
  // How much of it somebody has been given.
  struct Position {
    size_t names = 0;
    uint64_t reports = 0;
  };
  static constexpr Position kEnd{SIZE_MAX, UINT64_MAX};

  using IsObsolete = absl::FunctionRef<bool(ReportKind, Bytes)>;

  // Inline, for the hook that hashes strings.
  static ProcessDictionary& Get() {
    static auto* const dictionary = new ProcessDictionary;
    return *dictionary;
  }

  uint64_t AddString(std::string_view text) noexcept {
    const uint64_t id = StringId(text);
    // This acquire pairs with the release in Insert(), so the entry precedes our records.
    if (RecentSlot(id).load(std::memory_order_acquire) != id) AddString(id, text);
    return id;
  }
  void AddString(uint64_t id, std::string_view text) noexcept;
  void AddTypeName(uint16_t level, uint32_t type, std::string_view name) noexcept;
  // Reports with equal keys are kept once. Returns whether this one is new.
  bool AddReport(uint64_t key, ReportKind kind, Bytes record) noexcept;
  void AddCallStack(CallStack stack) noexcept;

  bool Has(uint64_t id) const;
  // Empty if unknown. The view stays valid.
  std::string_view StringOf(uint64_t id) const;

  // Gives `sink` the entries from `position` up to `end`, and moves `position` past each.
  void Replay(Position& position, Position end, RecordSink& sink) const;
  void ReplayUpTo(Position end, RecordSink& sink) const;

  ReportLog reports() const;
  size_t raw_report_bytes() const;
  // Takes out and returns the obsolete ones among the reports before the serial `end`. Calls must
  // not overlap.
  ReportLog Forget(uint64_t end, IsObsolete is_obsolete);

  // How many entries were refused since the last call.
  uint64_t TakeRefused() { return refused_.exchange(0, std::memory_order_relaxed); }

 private:
  struct String {
    uint64_t id;
    std::string text;
  };
  struct TypeName {
    uint16_t level;
    uint32_t type;
    std::string name;
  };
  using Entry = std::variant<String, TypeName, CallStack>;

  std::atomic<uint64_t>& RecentSlot(uint64_t id) {
    return recent_[(id * 0x9E3779B97F4A7C15) >> 50];
  }
  template <typename MakeEntry>
  void Insert(uint64_t key, size_t bytes, MakeEntry make) noexcept;
  // These two need the lock.
  bool HasReport(uint64_t key) const;
  void SortKeys();

  static inline constinit std::mutex mutex_;
  static inline const LockedDuringFork locked_during_fork_{mutex_};
  // Only ever appended to, so entries can be read without the lock.
  std::deque<Entry> entries_;
  CountedMap<uint64_t, const Entry*, MemoryUse::kDictionary> by_key_;
  MemoryCharge entry_bytes_{MemoryUse::kDictionary};

  ReportLog reports_;
  uint64_t next_serial_ = 0;
  MemoryCharge report_bytes_{MemoryUse::kDictionary};
  // Of the reports. A hash set would be larger than the reports themselves.
  CountedVector<uint64_t, MemoryUse::kDictionary> keys_;
  size_t sorted_keys_ = 0;

  std::atomic<uint64_t> refused_ = 0;  // Relaxed: a bare count.
  std::array<std::atomic<uint64_t>, 1 << 14> recent_{};
};

}  // namespace aclprof
