#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "base/fork.h"
#include "records/record_sink.h"

namespace aclprof {

// What is reported only once and needed ever after: strings, type names, the descriptions of
// graphs, call stacks. It is never dropped for lack of ring space, and is kept even while nothing
// records. Any thread. Adding locks and allocates, except for a string seen lately.
class ProcessDictionary {
 public:
  static constexpr size_t kMaxBytes = 256 << 20;
  // The rest is kept for names, however many graphs a program builds and destroys.
  static constexpr size_t kMaxBytesForReports = 192 << 20;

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

  // Gives `sink` the entries in [position, end), and returns the position after the last.
  size_t Replay(size_t position, size_t end, RecordSink& sink) const;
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
  struct Report {
    ReportKind kind;
    std::string record;
  };
  using Entry = std::variant<String, TypeName, Report, CallStack>;

  std::atomic<uint64_t>& RecentSlot(uint64_t id) {
    return recent_[(id * 0x9E3779B97F4A7C15) >> 50];
  }
  template <typename MakeEntry>
  void Insert(uint64_t key, size_t bytes, MakeEntry make) noexcept;

  static inline constinit std::mutex mutex_;
  static inline const LockedDuringFork locked_during_fork_{mutex_};
  std::deque<Entry> entries_;  // Only ever appended to, so entries can be read without the lock.
  absl::flat_hash_map<uint64_t, const Entry*> by_key_;
  size_t bytes_ = 0;
  std::atomic<uint64_t> refused_ = 0;  // Relaxed: a bare count.
  std::array<std::atomic<uint64_t>, 1 << 14> recent_{};
};

}  // namespace aclprof
