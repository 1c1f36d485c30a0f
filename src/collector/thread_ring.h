#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/clock.h"
#include "base/memory.h"
#include "base/per_thread.h"
#include "collector/gates.h"
#include "collector/ring_writer.h"
#include "collector/stamp_label.h"

namespace aclprof {

// If set, gives the id of the caller's stack for a message that should have one, else 0. It is
// asked only about a label that the page lacks, which such a one always does. Relaxed: it is code.
inline constinit std::atomic<uint64_t (*)(std::string_view message)> g_label_stack = nullptr;

// Whether a thread is describing a graph. Such reports come only once, so the backend, which keeps
// this up to date, sends them to the dictionary instead of the ring.
struct GraphState {
  uint64_t task_time = 0;      // Of the graph's last task, while its launch may still be reported.
  bool in_model_load = false;  // Between the two events that enclose a model's description.
  bool idle = true;            // Neither of those is set.
  // The last report that was kept, if it listed tensors.
  uint64_t tensors_time = 0;
  uint64_t tensors_key = 0;
};

// Everything that one of the host's threads records. Each Try* method is the common case, and does
// nothing if it returns false; the method of the same name without Try handles every case.
class ThreadRing {
 public:
  ThreadRing();

  bool TryPush(const PagePool* pool, const StampLabel& label) {
    const uint32_t depth = depth_ + 1;
    if (!TryBegin(pool, StampKind::kPush, depth & kDepthMask, label)) return false;
    depth_ = depth;
    return true;
  }

  bool TryPop(const PagePool* pool) {
    const uint32_t depth = depth_;
    if (depth == unrecorded_depth_ || !writer_.FitsPop(pool)) [[unlikely]]
      return false;
    depth_ = depth - 1;
    writer_.Write({StampKind::kPop, 0, 0, depth & kDepthMask, CpuCounter()});
    return true;
  }

  bool TryBegin(const PagePool* pool, StampKind kind, uint32_t id, const StampLabel& label) {
    const uint64_t number = LabelNumber(label);
    if (number > UINT16_MAX || !writer_.Fits(pool, sizeof(Stamp))) [[unlikely]]
      return false;
    writer_.Write({kind, 0, static_cast<uint16_t>(number), id, CpuCounter()});
    return true;
  }

  // Copies a label into the page, with room left for its stamp, which must follow.
  bool TryLabel(const PagePool* pool, const StampLabel& label) {
    if (g_label_stack.load(std::memory_order_relaxed) != nullptr ||
        !writer_.Fits(pool, StampBytes(label))) [[unlikely]] {
      return false;
    }
    WriteLabel(label);
    return true;
  }

  bool TryReport(const PagePool* pool, ReportKind kind, const void* record, uint16_t bytes) {
    if (!writer_.Fits(pool, rings::RecordSize(bytes))) [[unlikely]]
      return false;
    writer_.Write({rings::Kind::kReport, static_cast<uint8_t>(kind), bytes, 0}, record);
    return true;
  }

  // A push that is dropped, or made while nothing records. Its pop will not be recorded either.
  void PushUnrecorded() {
    ++depth_;
    if (outer_count_ == outer_unrecorded_.size()) return;
    outer_unrecorded_[outer_count_++] = std::exchange(unrecorded_depth_, depth_);
  }

  // Returns false if nothing is pushed.
  bool PopUnrecorded() {
    if (depth_ == 0) return false;
    if (depth_-- == unrecorded_depth_) unrecorded_depth_ = outer_unrecorded_[--outer_count_];
    return true;
  }

  void Push(const StampLabel& label);
  // Returns false if nothing is pushed.
  bool Pop();
  // A mark, or the start of a range. Returns whether it was recorded.
  bool Begin(StampKind kind, uint32_t id, const StampLabel& label);
  // A pop, or the stop of a range.
  void End(StampKind kind, uint32_t id);
  void Report(ReportKind kind, const void* record, size_t bytes);
  // For the launch that was reported last.
  void LaunchStack(uint64_t stack);

  // Empties the stack of pushes if it dates from another session.
  void JoinSession(uint32_t session);
  uint32_t session() const { return session_; }

  GraphState& graph() { return graph_; }

 private:
  friend struct InlineLayout;

  static constexpr uint32_t kDepthMask = 0xFFFF;

  // Above UINT16_MAX unless the current page has the label.
  uint64_t LabelNumber(const StampLabel& label) const {
    return labels_[label.key() % labels_.size()] ^ (label.key() & ~uint64_t{UINT16_MAX});
  }

  // With its label, which the page may lack.
  static uint32_t StampBytes(const StampLabel& label) {
    return rings::RecordSize(label.head().bytes) + sizeof(Stamp);
  }

  bool MakeRoom(const PoolGate& gate, uint32_t bytes, Loss otherwise);
  bool TurnPage(const PoolGate& gate, uint32_t bytes, Loss otherwise);
  // These need room.
  void WriteLabel(const StampLabel& label) {
    labels_[label.key() % labels_.size()] = (label.key() & ~uint64_t{UINT16_MAX}) | label_count_++;
    writer_.WritePart(label.head(), label.body());
  }
  void WriteStamp(StampKind kind, uint32_t id, const StampLabel& label);
  void WriteStampWithStack(StampKind kind, uint32_t id, const StampLabel& label, uint64_t stack);

  // Up to the labels, programs know this layout: see runtime/api/inline_api.cc.
  RingWriter writer_;
  uint32_t depth_ = 0;
  // The innermost push that was not recorded, whose pop must not be either. With none it is 0,
  // where a pop finds the stack empty: so the fast path tests for both at once.
  uint32_t unrecorded_depth_ = 0;
  uint32_t label_count_ = 0;
  uint32_t session_ = 0;
  // The labels in the current page, direct-mapped: a key's high 48 bits, then the label's number.
  // It starts empty with each page, so messages that never repeat cannot make anything grow.
  std::array<uint64_t, 512> labels_{};
  // What `unrecorded_depth_` was before. Beyond this nesting, a reader discards the stray pops.
  std::array<uint32_t, 128> outer_unrecorded_;
  uint32_t outer_count_ = 0;
  GraphState graph_;
  MemoryCharge charge_{MemoryUse::kThreads, sizeof(ThreadRing)};
};

using ThisThreadRing = PerThread<ThreadRing>;

}  // namespace aclprof
