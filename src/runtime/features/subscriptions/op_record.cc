#include "runtime/features/subscriptions/op_record.h"

// Every host that can hold an Ascend card has these instructions.
#if defined(__x86_64__)
#include <nmmintrin.h>
#define ACLPROF_CRC_TARGET "sse4.2"
#define ACLPROF_CRC32 _mm_crc32_u32
#define ACLPROF_CRC64 _mm_crc32_u64
#else
#include <arm_acle.h>
#define ACLPROF_CRC_TARGET "+crc"
#define ACLPROF_CRC32 __crc32cw
#define ACLPROF_CRC64 __crc32cd
#endif

namespace aclprof {

[[gnu::target(ACLPROF_CRC_TARGET)]] uint32_t SignatureOf(const void* record) {
  const auto* bytes = static_cast<const uint8_t*>(record);
  uint64_t crc = ACLPROF_CRC32(UINT32_MAX, Load<uint32_t>(bytes + 4));
  for (size_t at = 8; at < sizeof(OpRecord); at += 8) {
    crc = ACLPROF_CRC64(crc, Load<uint64_t>(bytes + at));
  }
  return crc;
}

}  // namespace aclprof
