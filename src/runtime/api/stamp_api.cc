// The calls that a program makes millions of times a second. Each is a few loads and a store, with
// everything else moved out of line, and none can throw. They are flattened, because in a large
// translation unit the compiler runs out of budget for inlining.
#include <cstring>

#include "acl/acl_prof.h"
#include "collector/thread_ring.h"
#include "hal/backend.h"
#include "runtime/api/open_ranges.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/stamp_session.h"
#include "runtime/process/lifecycle.h"

namespace aclprof {
namespace {

constinit OpenRanges g_open_ranges;

// Every entry point asks this first, and is laid out for a yes: next to a counter read, the jump
// that recording then takes is nothing.
#define RETURN_IF_OFF(result)                      \
  if (StampSession::IsOffAndReported()) [[likely]] \
  return result

[[gnu::cold, gnu::noinline]] aclError StampsAreOff(aclError code = kStampFailure) {
  Fail(code, "stamps are off until an aclprofStart with ACL_PROF_MSPROFTX");
  StampSession::SetOffReported(true);
  return code;
}

// For a call that RingInSession has failed. Callers of NVTX and mstx never see the error.
[[gnu::cold, gnu::noinline]] aclError NoRing(Loss cause = Loss::kStampsDropped,
                                             uint64_t count = 1) {
  if (CurrentSession() == 0) return StampsAreOff();
  CountLossAt(g_gates.stamps, cause, count);
  return Fail(kStampFailure, "out of memory");
}

// While stamps are off, that is why it is null.
[[gnu::cold, gnu::noinline]] aclError NullStamp(aclError code) {
  return CurrentSession() == 0 ? StampsAreOff(code) : Fail(code, "the stamp is null");
}

// The vendor checks for null first.
aclError OffResult(bool arguments_given) {
  return arguments_given ? kStampFailure : aclError{ACL_ERROR_INVALID_PARAM};
}

const StampLabel& LabelOf(const void* stamp) {
  return static_cast<const StampObject*>(stamp)->label;
}

// Null unless stamps are recorded with the CPU's counter. No ring has room in a null pool.
const PagePool* FastPool() { return g_gates.fast_stamps.load(std::memory_order_relaxed); }

// A ring can have room before its first stamp of a session, since reports go there too.
bool HasJoined(const ThreadRing* ring) {
  return ABSL_PREDICT_TRUE(ring != nullptr) &&
         ABSL_PREDICT_TRUE(ring->session() == StampSession::Latest());
}

// Stamps succeed but nothing records them, as between two captures.
bool IsPaused(const ThreadRing& ring) {
  const uint32_t session = StampSession::Current();
  return g_gates.stamps.load(std::memory_order_relaxed) == nullptr && session != 0 &&
         ring.session() == session;
}

// Null while stamps are off, or without memory.
ThreadRing* RingInSession() {
  const uint32_t session = CurrentSession();
  ThreadRing* ring = session != 0 ? ThisThreadRing::Get() : nullptr;
  if (ring != nullptr && ring->session() != session) {
    OnFirstStamp();
    ring->JoinSession(session);
  }
  return ring;
}

aclError MarkStream(uint32_t id, StreamMark mark, aclrtStream stream) {
  if (stream == nullptr || g_gates.stamps.load(std::memory_order_relaxed) == nullptr) {
    return ACL_SUCCESS;
  }
  return AbiCall("marking a stream", [&] {
    const Backend& backend = GetBackend();
    if (backend.kind() == BackendKind::kNone) return AclError(kStampFailure, "there is no device");
    const absl::Status status = backend.MarkStream(id, mark, stream);
    return status.ok() ? status : AclError(kStampFailure, status.message());
  });
}

[[gnu::noinline]] aclError PushSlowly(const StampLabel& label) {
  ThreadRing* ring = RingInSession();
  if (ring == nullptr) return NoRing();
  ring->Push(label);
  return ACL_SUCCESS;
}

[[gnu::noinline]] aclError PopSlowly() {
  ThreadRing* ring = RingInSession();
  if (ring == nullptr) return NoRing(Loss::kRangeEndsDropped, 0);  // Its push had none either.
  return ring->Pop() ? ACL_SUCCESS : Fail(kStampFailure, "this thread has no range pushed");
}

[[gnu::noinline]] aclError MarkSlowly(const StampLabel& label, aclrtStream stream) {
  ThreadRing* ring = RingInSession();
  if (ring == nullptr) return NoRing();
  const uint32_t id = stream != nullptr ? g_open_ranges.NextId() : 0;
  const StampKind kind = stream != nullptr ? StampKind::kStreamMark : StampKind::kMark;
  return ring->Begin(kind, id, label) ? MarkStream(id, StreamMark::kMark, stream) : ACL_SUCCESS;
}

// These two are for a label that the page lacks.

[[gnu::noinline, gnu::flatten]] aclError PushAnew(ThreadRing& ring, const StampLabel& label) {
  const PagePool* pool = FastPool();
  return ring.TryLabel(pool, label) && ring.TryPush(pool, label) ? ACL_SUCCESS : PushSlowly(label);
}

[[gnu::noinline, gnu::flatten]] aclError MarkAnew(ThreadRing& ring, const StampLabel& label) {
  const PagePool* pool = FastPool();
  return ring.TryLabel(pool, label) && ring.TryBegin(pool, StampKind::kMark, 0, label)
             ? ACL_SUCCESS
             : MarkSlowly(label, nullptr);
}

aclError Push(const StampLabel& label) {
  ThreadRing* ring = ThisThreadRing::Peek();
  if (!HasJoined(ring)) return PushSlowly(label);
  if (ring->TryPush(FastPool(), label)) [[likely]]
    return ACL_SUCCESS;
  if (!IsPaused(*ring)) return PushAnew(*ring, label);
  ring->PushUnrecorded();
  return ACL_SUCCESS;
}

aclError Pop() {
  ThreadRing* ring = ThisThreadRing::Peek();
  if (ring == nullptr) [[unlikely]]
    return PopSlowly();
  if (ring->TryPop(FastPool())) [[likely]]
    return ACL_SUCCESS;
  return IsPaused(*ring) && ring->PopUnrecorded() ? ACL_SUCCESS : PopSlowly();
}

aclError Mark(const StampLabel& label) {
  ThreadRing* ring = ThisThreadRing::Peek();
  if (!HasJoined(ring)) return MarkSlowly(label, nullptr);
  if (ring->TryBegin(FastPool(), StampKind::kMark, 0, label)) [[likely]]
    return ACL_SUCCESS;
  return IsPaused(*ring) ? ACL_SUCCESS : MarkAnew(*ring, label);
}

[[gnu::noinline, gnu::flatten]] aclError SetMessage(StampLabel& label, const char* msg,
                                                    uint32_t msgLen) {
  if (msg == nullptr) return Fail(kStampFailure, "the message is null");
  if (msgLen > rings::kMaxMessageBytes)
    return Fail(kStampFailure, "a message has at most 1,024 bytes");
  label.SetMessage({msg, strnlen(msg, msgLen)});
  return ACL_SUCCESS;
}

[[gnu::cold, gnu::noinline]] StampObject* CreateStampSlowly() {
  if (CurrentSession() == 0) {
    StampsAreOff();
    return nullptr;
  }
  SpareStamps* spare = PerThread<SpareStamps>::Get();
  StampObject* stamp = spare != nullptr && spare->count != 0 ? spare->stamps[--spare->count]
                                                             : new (std::nothrow) StampObject;
  if (stamp == nullptr) {
    Fail(kStampFailure, "out of memory");
    return nullptr;
  }
  return stamp->Reuse();
}

[[gnu::cold, gnu::noinline]] void DestroyStampSlowly(StampObject* stamp) {
  SpareStamps* spare = PerThread<SpareStamps>::Get();
  if (spare != nullptr && spare->count < spare->stamps.size()) {
    spare->stamps[spare->count++] = stamp;
  } else {
    delete stamp;
  }
}

}  // namespace

[[gnu::flatten]] aclError PushLabel(const StampLabel& label) {
  RETURN_IF_OFF(kStampFailure);
  return Push(label);
}

[[gnu::flatten]] aclError PopLabel() {
  RETURN_IF_OFF(kStampFailure);
  return Pop();
}

[[gnu::flatten]] aclError MarkLabel(const StampLabel& label, aclrtStream stream) {
  RETURN_IF_OFF(kStampFailure);
  return stream == nullptr ? Mark(label) : MarkSlowly(label, stream);
}

[[gnu::noinline]] aclError StartRange(const StampLabel& label, uint32_t& id, aclrtStream stream) {
  ThreadRing* ring = RingInSession();
  if (ring == nullptr) return NoRing();
  id = g_open_ranges.Open();
  const bool recorded = ring->Begin(StampKind::kRangeStart, id, label);
  // A range whose stream refuses the mark is still a range on the host.
  if (!recorded || MarkStream(id, StreamMark::kRangeEdge, stream) != ACL_SUCCESS) stream = nullptr;
  g_open_ranges.Describe(id, {recorded, stream});
  return ACL_SUCCESS;
}

[[gnu::noinline]] aclError StopRange(uint32_t id) {
  ThreadRing* ring = RingInSession();
  if (ring == nullptr) return NoRing(Loss::kRangeEndsDropped);
  const auto range = g_open_ranges.Close(id);
  if (!range) return Fail(kStampFailure, "no range with this id is open");
  if (range->recorded) ring->End(StampKind::kRangeStop, id);
  return MarkStream(id, StreamMark::kRangeEdge, range->stream);
}

}  // namespace aclprof

using namespace aclprof;

[[gnu::flatten]] void* aclprofCreateStamp() {
  RETURN_IF_OFF(nullptr);
  SpareStamps* spare = PerThread<SpareStamps>::Peek();
  if (!StampSession::IsOn() || spare == nullptr || spare->count == 0) [[unlikely]]
    return CreateStampSlowly();
  return spare->stamps[--spare->count]->Reuse();
}

[[gnu::flatten]] void aclprofDestroyStamp(void* stamp) {
  auto* object = static_cast<StampObject*>(stamp);
  if (object == nullptr) [[likely]]
    return;  // As it is while stamps are off.
  if (!std::exchange(object->in_use, false)) [[unlikely]]
    return;
  SpareStamps* spare = PerThread<SpareStamps>::Peek();
  if (spare == nullptr || spare->count == spare->stamps.size()) [[unlikely]] {
    return DestroyStampSlowly(object);
  }
  spare->stamps[spare->count++] = object;
}

aclError aclprofSetStampTraceMessage(void* stamp, const char* msg, uint32_t msgLen) {
  if (stamp != nullptr) [[unlikely]]
    return SetMessage(static_cast<StampObject*>(stamp)->label, msg, msgLen);
  RETURN_IF_OFF(kStampFailure);
  return NullStamp(kStampFailure);
}

[[gnu::flatten]] aclError aclprofPush(void* stamp) {
  RETURN_IF_OFF(OffResult(stamp != nullptr));
  return stamp != nullptr ? Push(LabelOf(stamp)) : NullStamp(ACL_ERROR_INVALID_PARAM);
}

[[gnu::flatten]] aclError aclprofPop() {
  RETURN_IF_OFF(kStampFailure);
  return Pop();
}

[[gnu::flatten]] aclError aclprofMark(void* stamp) {
  RETURN_IF_OFF(kStampFailure);
  return stamp != nullptr ? Mark(LabelOf(stamp)) : NullStamp(kStampFailure);
}

aclError aclprofRangeStart(void* stamp, uint32_t* rangeId) {
  RETURN_IF_OFF(OffResult(stamp != nullptr && rangeId != nullptr));
  if (stamp == nullptr) return NullStamp(ACL_ERROR_INVALID_PARAM);
  if (rangeId == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "rangeId is null");
  return StartRange(LabelOf(stamp), *rangeId);
}

aclError aclprofRangeStop(uint32_t rangeId) {
  RETURN_IF_OFF(kStampFailure);
  return StopRange(rangeId);
}

aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream) {
  RETURN_IF_OFF(kStampFailure);
  if (CurrentSession() == 0) return StampsAreOff();
  if (msg == nullptr || stream == nullptr)
    return Fail(kStampFailure, "the message or stream is null");
  if (msgLen == 0 || msgLen > rings::kMaxMessageBytes || strnlen(msg, msgLen + 1) != msgLen) {
    return Fail(kStampFailure, "msgLen must be the message's length, from 1 to 1,024");
  }
  StampLabel label;
  label.SetMessage({msg, msgLen});
  return MarkSlowly(label, stream);
}
