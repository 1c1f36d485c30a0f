#include "collector/thread_ring.h"

#include <unistd.h>

#include <algorithm>

#include "collector/stamp_clock.h"

namespace aclprof {

ThreadRing::ThreadRing() : writer_(gettid()) {}

bool ThreadRing::MakeRoom(const PoolGate& gate, uint32_t bytes, Loss otherwise) {
  return writer_.Fits(gate.load(std::memory_order_relaxed), bytes) ||
         TurnPage(gate, bytes, otherwise);
}

[[gnu::noinline]] bool ThreadRing::TurnPage(const PoolGate& gate, uint32_t bytes, Loss otherwise) {
  switch (writer_.MakeRoom(gate, bytes)) {
    case RingWriter::Room::kOnNewPage:
      if (label_count_ != 0) labels_ = {};
      label_count_ = 0;
      return true;
    case RingWriter::Room::kThere:
      return true;
    case RingWriter::Room::kFull:
      writer_.CountLoss(otherwise, 1);
      return false;
    case RingWriter::Room::kClosed:
      break;
  }
  return false;
}

[[gnu::flatten]] bool ThreadRing::Begin(StampKind kind, uint32_t id, const StampLabel& label) {
  if (!MakeRoom(g_gates.stamps, StampBytes(label), Loss::kStampsDropped)) return false;
  auto* stack_for = g_label_stack.load(std::memory_order_relaxed);
  const uint64_t stack =
      stack_for != nullptr && LabelNumber(label) > UINT16_MAX ? stack_for(label.message()) : 0;
  stack == 0 ? WriteStamp(kind, id, label) : WriteStampWithStack(kind, id, label, stack);
  return true;
}

void ThreadRing::LaunchStack(uint64_t stack) {
  const StampLabel blank;
  if (MakeRoom(g_gates.reports, StampBytes(blank), Loss::kReportsDropped)) {
    WriteStampWithStack(StampKind::kLaunchStack, 0, blank, stack);
  }
}

[[gnu::noinline]] void ThreadRing::WriteStampWithStack(StampKind kind, uint32_t id,
                                                       const StampLabel& label, uint64_t stack) {
  rings::LabelFields fields = label.fields();
  fields.stack = stack;
  StampLabel stacked;
  stacked.SetMessage(label.message());
  stacked.SetFields(fields);
  WriteStamp(kind, id, stacked);
}

void ThreadRing::WriteStamp(StampKind kind, uint32_t id, const StampLabel& label) {
  if (LabelNumber(label) > UINT16_MAX) WriteLabel(label);
  writer_.Write({kind, 0, static_cast<uint16_t>(LabelNumber(label)), id, StampTicks()});
}

void ThreadRing::End(StampKind kind, uint32_t id) {
  const PagePool* pool = g_gates.stamps.load(std::memory_order_relaxed);
  if (pool == nullptr) return;
  const uint64_t ticks = StampTicks();  // Before any wait for room.
  if (writer_.FitsPop(pool) || MakeRoom(g_gates.stamps, sizeof(Stamp), Loss::kRangeEndsDropped)) {
    writer_.Write({kind, 0, 0, id, ticks});
  }
}

void ThreadRing::Push(const StampLabel& label) {
  if (Begin(StampKind::kPush, (depth_ + 1) & kDepthMask, label)) {
    ++depth_;
  } else {
    PushUnrecorded();
  }
}

bool ThreadRing::Pop() {
  if (depth_ != unrecorded_depth_) End(StampKind::kPop, depth_ & kDepthMask);
  return PopUnrecorded();
}

void ThreadRing::Report(ReportKind kind, const void* record, size_t bytes) {
  const auto size =
      static_cast<uint16_t>(std::min<size_t>(bytes, RingWriter::kMaxRecord - sizeof(rings::Head)));
  if (MakeRoom(g_gates.reports, rings::RecordSize(size), Loss::kReportsDropped)) {
    writer_.Write({rings::Kind::kReport, static_cast<uint8_t>(kind), size, 0}, record);
  }
}

void ThreadRing::JoinSession(uint32_t session) {
  if (std::exchange(session_, session) != session) depth_ = unrecorded_depth_ = outer_count_ = 0;
}

}  // namespace aclprof
