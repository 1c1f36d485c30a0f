#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "collector/consumer.h"
#include "collector/process_dictionary.h"

namespace aclprof {

// Gives each record to every consumer, and remembers what one that joins later must be told. A
// consumer that throws is suspended for a while, and costs the others nothing.
class Fanout final : public RecordSink {
 public:
  // It first gets the context. After an exception it has not been added.
  void Add(Consumer& consumer);
  void Remove(Consumer& consumer) noexcept;
  bool empty() const { return members_.empty(); }
  bool is_urgent() const;

  // Runs `call` unless the consumer is suspended, and suspends it if that throws.
  void Call(Consumer& consumer, absl::FunctionRef<void()> call) noexcept;
  // Resumes the consumers that have waited long enough.
  void ResumeDue(int64_t now_ns) noexcept;

  // The devices, notes and dictionary.
  void ReplayContext(RecordSink& sink) const;
  // The latest anchors.
  void ReplayAnchors(RecordSink& sink) const;

  void OnPageRead(const PageMark& mark, size_t new_bytes) noexcept;
  void OnForgotten(const ReportLog& reports) noexcept;
  // Returns how soon the next is wanted.
  int64_t OnPass(int64_t now_ns) noexcept;

  // Only these two can throw, and then no consumer has been told.
  void OnDevice(const DeviceInfo& device) override;
  void OnNote(std::string_view note) override;

  void OnAnchor(const ClockAnchor& anchor) override;
  void OnString(uint64_t id, std::string_view text) override;
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override;
  void OnCallStack(const CallStack& stack) override;
  void OnReport(ReportKind kind, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override;
  void OnHostSample(const HostSample& sample) override;
  void OnThreadSpan(const ThreadSpan& span) override;
  void OnLoss(Loss cause, uint64_t count) override;
  void OnProgress(int64_t host_ns) override;

  ProcessDictionary::Position dictionary_position;  // How much the consumers have been given.

 private:
  // Enough for a late consumer to know each clock's rate from the start.
  static constexpr size_t kAnchorsKept = 4;

  struct Member {
    Consumer* consumer;
    bool suspended = false;
    int64_t suspended_ns = 0;  // The last time,
    int64_t pause_ns = 0;      // and for how long.
  };

  struct Anchors {
    std::array<ClockAnchor, kAnchorsKept> latest;  // The oldest first.
    size_t count = 0;
  };

  template <typename Action>
  static bool Attempt(Member& member, Action action) noexcept;
  static void Suspend(Member& member, const char* why) noexcept;
  template <typename Action, typename Missed>
  void Each(Action action, Missed missed) noexcept;
  template <typename Action>
  void Each(Action action) noexcept;

  std::vector<Member> members_;
  std::map<uint32_t, DeviceInfo> devices_;
  std::array<Anchors, kClockCount> anchors_{};
  std::set<std::string> notes_;
};

}  // namespace aclprof
