#include "sim/task.h"

namespace aclprof::sim {
namespace {

// Plausible occurrences in a thousand cycles. They only make unspecified counters look alive.
uint64_t EstimatedPerMille(uint32_t event) {
  switch (event) {
    case 0x49:   // Cube: fp16 multiply-accumulate.
    case 0x416:  // Cube: any multiply-accumulate.
    case 0xa:
      return 620;
    case 0x8:  // Vector pipe.
      return 380;
    case 0x4c:  // Vector pipe: fp16.
      return 300;
    case 0xc:  // Loads from main memory.
      return 540;
    case 0xb:
    case 0x302:  // Loads from L1.
      return 310;
    case 0xd:
    case 0x303:  // Stores.
      return 170;
    case 0x9:   // Scalar pipe.
    case 0x54:  // Instruction fetches.
      return 120;
    case 0x55:  // Instruction cache misses.
      return 1;
    case 0x4a:
    case 0x417:
      return 0;
    case 0x32:
    case 0x20c:  // These two include event 0x206.
    case 0xfb:
    case 0xfc:
    case 0x78:
    case 0x79:
    case 0x00:
    case 0x59:  // L2 requests, on each chip.
      return 100;
    case 0x90:
    case 0x91:
    case 0x6a:
    case 0x5b:  // L2 hits.
      return 80;
    case 0x81:
    case 0x82:
    case 0x83:
    case 0x74:
    case 0x75:  // The kinds of L2 miss on a 950.
      return 4;
    default:
      return 20;
  }
}

}  // namespace

uint64_t Counts::Of(uint32_t event) const {
  for (const auto& [id, count] : given) {
    if (id == event) return count;
  }
  return static_cast<uint64_t>(static_cast<__int128>(cycles) * EstimatedPerMille(event) / 1000);
}

Task CopyTask(uint64_t bytes, uint16_t direction) {
  constexpr uint16_t kDeviceToDevice = 3;
  const uint64_t bytes_per_ns = direction == kDeviceToDevice ? 400 : 25;
  return {.type = task_type::kCopy,
          .duration = kMicrosecond + static_cast<Nanos>(bytes / bytes_per_ns),
          .copy = {.bytes = bytes, .destination_bytes = bytes, .direction = direction}};
}

}  // namespace aclprof::sim
