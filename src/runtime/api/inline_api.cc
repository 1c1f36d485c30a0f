// What the header's inline ranges need. Programs have that header's layout compiled in, so a change
// to anything that is checked here needs a new version of it.
#include <cstddef>
#include <cstring>

#include "acl/acl_prof_inline.hpp"
#include "collector/thread_ring.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/stamp_session.h"

namespace aclprof {

namespace mirror = aclprofx::detail;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
struct InlineLayout {
  using Ring = mirror::Ring;
  static_assert(offsetof(ThreadRing, writer_) == 0);
  static_assert(offsetof(RingWriter, usable_) == offsetof(Ring, usable));
  static_assert(offsetof(RingWriter, page_) == offsetof(Ring, page));
  static_assert(offsetof(RingWriter, used_) == offsetof(Ring, used));
  static_assert(offsetof(RingWriter, writing_) == offsetof(Ring, writing));
  static_assert(offsetof(ThreadRing, depth_) == offsetof(Ring, depth));
  static_assert(offsetof(ThreadRing, unrecorded_depth_) == offsetof(Ring, unrecorded_depth));
  static_assert(offsetof(ThreadRing, session_) == offsetof(Ring, session));
  static_assert(offsetof(ThreadRing, labels_) == offsetof(Ring, labels));
  static_assert(sizeof(ThreadRing::labels_) == sizeof(Ring::labels));
  static_assert(RingWriter::kPopReserve == Ring::kPopReserve && sizeof(Stamp) == Ring::kStampBytes);
  static_assert(sizeof(rings::Page) == sizeof(mirror::Page));
  static_assert(offsetof(rings::Page, records) == offsetof(mirror::Page, records));
  static_assert(ThisThreadRing::kSlotBits == mirror::Slot::kBits);
  static_assert(sizeof(ThisThreadRing::Slot) == sizeof(mirror::Slot));

  static void Describe(aclprofxRings& rings) {
    rings.slots = ThisThreadRing::slots_;
    rings.pool = reinterpret_cast<const uintptr_t*>(&g_gates.fast_stamps);
    rings.session = reinterpret_cast<const uint64_t*>(&StampSession::state_);
  }
};
#pragma GCC diagnostic pop

}  // namespace aclprof

using namespace aclprof;

void aclprofxGetRings(uint32_t layoutVersion, aclprofxRings* rings) {
  if (layoutVersion == mirror::kLayoutVersion && rings != nullptr && rings->size >= sizeof(*rings))
    InlineLayout::Describe(*rings);
}

aclError aclprofxPushWithKey(const char* message, size_t maxLength, uint64_t key) {
  if (StampSession::IsOffAndReported()) return kStampFailure;
  if (message == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the message is null");
  StampLabel label;
  label.SetMessage({message, strnlen(message, std::min(maxLength, rings::kMaxMessageBytes))});
  label.SetKey(key);
  return PushLabel(label);
}
