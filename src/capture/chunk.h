// A capture's segment files are sequences of chunks, each compressed and checksummed on its own.
// docs/internals/capture-format.md describes the format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "base/bytes.h"
#include "capture/columns.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace aclprof {

inline constexpr uint16_t kCaptureVersion = 2;
inline constexpr size_t kMaxChunkBytes = 512 << 20;  // Before compression.

// "segment-000000.aclprof"
std::string SegmentName(uint64_t number);
std::optional<uint64_t> SegmentNumber(std::string_view file_name);

enum class ChunkKind : uint16_t {
  kState = 1,  // What other chunks depend on. Always read, and written twice.
  kData = 2,   // Events. Skipped when outside the times asked for.
};

struct ChunkHeader {
  static constexpr uint32_t kMagic = 0x4B435041;  // "APCK"
  uint32_t magic;
  uint16_t version;
  ChunkKind kind;
  uint32_t stored_bytes;
  uint32_t raw_bytes;
  uint64_t sequence;    // Counts the chunks of its kind, so a reader sees where one is missing.
  int64_t begin_ns;     // The previous chunk's `progress_ns`.
  int64_t progress_ns;  // Everything recorded before this is in this chunk or an earlier one.
  int64_t end_ns;       // No event in it is later.
  uint64_t payload_checksum;
  uint64_t header_checksum;

  bool operator==(const ChunkHeader&) const = default;
};
static_assert(sizeof(ChunkHeader) == 64 && std::has_unique_object_representations_v<ChunkHeader>);

// A chunk's payload is a sequence of (Section, length, bytes). A reader skips what it does not
// know, both whole sections and fields added at a state section's end.
enum class Section : uint8_t {
  kCapture = 1,
  kDevice = 2,
  kAnchor = 3,
  kString = 4,
  kTypeName = 5,
  kPersistentReport = 6,
  kCallStack = 7,
  kLoss = 8,
  kNote = 9,
  kEnd = 10,
  kStamps = 32,
  kReports = 33,
  kChannel = 34,
  kHostSample = 35,
  kPageMark = 36,
  kFinishedTask = 37,
  kThreadSpan = 38,
};

// What to decode of a chunk. Around a window, only what can reach into it is needed: ranges, marks,
// samples, models' events and operators' memory, and besides those
enum class Parts : uint8_t {
  kAll,
  kBeforeWindow,  // the task log,
  kAfterWindow,   // or long calls.
};

// Says how much of a page is in the chunks so far, so that recovery repeats nothing.
struct PageMark {
  uint64_t page;
  uint64_t serial;
  uint64_t bytes;
  uint32_t thread = 0;  // Not stored.
};

// How hard to compress, as a zstd level.
enum class Effort : int16_t { kNormal = 1, kHurried = -2000 };

class ChunkPacker {
 public:
  ChunkPacker();
  // Appends a whole chunk to `out`. Of `header`, only the kind, sequence and times need be set.
  // `cuts` are those of Columns.
  void Pack(ChunkHeader header, Bytes payload, std::string& out, Effort effort = Effort::kNormal,
            std::span<const size_t> cuts = {});

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  Column buffer_;
};

struct StoredChunk {
  ChunkHeader header;
  Bytes stored;
};

// The header at the front of these bytes, if it is whole and sound.
std::optional<ChunkHeader> HeaderAt(Bytes bytes);

class ChunkUnpacker {
 public:
  ChunkUnpacker();
  // The payload, valid until the next call; nothing if the chunk is corrupt.
  std::optional<Bytes> Unpack(const StoredChunk& chunk);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  Column buffer_;
};

}  // namespace aclprof
