// The fuzz targets. Each takes any bytes, and aborts if it sees a promise broken.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "ascend/layout/reporter.h"
#include "base/bytes.h"

namespace aclprof::fuzz {

// These two take a byte of options, then pieces: each a Piece and a length-prefixed body.
void FuzzCapture(Bytes input);
void FuzzWire(Bytes input);
// Subscription records.
void FuzzGetters(Bytes input);
// A byte that picks the chip, then a model or a table of operators.
void FuzzModel(Bytes input);

enum Option : uint8_t {
  kOrdered = 1,
  kThroughFiles = 2,  // Else the decoders get the pieces directly, which is much faster.
  kWindowed = 4,
};

// No fuzzer can guess a checksum, so chunks come as payloads, and the target packs them.
enum class Piece : uint8_t {
  kState,
  kData,
  kSegmentBytes,  // Appended as they are.
  kNextSegment,
  kRingsPage,  // Padded with zeros. The first is the header's.
  kReport,     // The reporter::Call, plus 4 if persistent; then the record.
  kRead,       // The device, the channel, then what the driver returned.
  kProgress,
  kFlush,
};

inline void Require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace aclprof::fuzz
