#include "capture/chunk.h"

#include <xxhash.h>
#define ZSTD_STATIC_LINKING_ONLY  // For an allocator of our own.
#include <zstd.h>

#include <cstring>
#include <new>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/memory.h"
#include "base/text.h"

namespace aclprof {
namespace {

uint64_t HeaderChecksum(const ChunkHeader& header) {
  return XXH3_64bits(&header, offsetof(ChunkHeader, header_checksum));
}

// From the host's allocator, a compressor's tables would stay resident in the arena of every thread
// that has ever made one. zstd frees without a size, so that is kept in front of the block.
constexpr size_t kSizeBytes = alignof(std::max_align_t);

void* AllocateForZstd(void* /*opaque*/, size_t bytes) {
  try {
    auto* block = static_cast<char*>(AllocateCounted(MemoryUse::kWriting, kSizeBytes + bytes));
    std::memcpy(block, &bytes, sizeof(bytes));
    return block + kSizeBytes;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void FreeForZstd(void* /*opaque*/, void* address) {
  if (address == nullptr) return;
  uint8_t* block = static_cast<uint8_t*>(address) - kSizeBytes;
  FreeCounted(MemoryUse::kWriting, block, kSizeBytes + Load<size_t>(block));
}

}  // namespace

std::string SegmentName(uint64_t number) { return Format("segment-%06d.aclprof", number); }

std::optional<uint64_t> SegmentNumber(std::string_view file_name) {
  absl::string_view digits = Absl(file_name);
  uint64_t number = 0;
  if (absl::ConsumePrefix(&digits, "segment-") && absl::ConsumeSuffix(&digits, ".aclprof") &&
      absl::SimpleAtoi(digits, &number)) {
    return number;
  }
  return std::nullopt;
}

ChunkPacker::ChunkPacker()
    : context_(ZSTD_createCCtx_advanced({AllocateForZstd, FreeForZstd, nullptr}), ZSTD_freeCCtx) {
  if (context_ == nullptr) throw std::bad_alloc();
}

void ChunkPacker::Pack(ChunkHeader header, Bytes payload, std::string& out, Effort effort,
                       std::span<const size_t> cuts) {
  constexpr size_t kLeastFrameBytes = 1024;  // A shorter one does not repay its table of codes.
  buffer_.clear();
  size_t from = 0;
  const auto compress_to = [&](size_t to) {
    const size_t bound = ZSTD_compressBound(to - from);
    uint8_t* frame = buffer_.Reserve(bound);
    const size_t bytes = ZSTD_compressCCtx(context_.get(), frame, bound, payload.data() + from,
                                           to - from, static_cast<int>(effort));
    if (ZSTD_isError(bytes) != 0) throw std::bad_alloc();  // With room for the bound, nothing else.
    buffer_.Commit(frame + bytes);
    from = to;
  };
  for (const size_t cut : cuts) {
    if (cut - from >= kLeastFrameBytes && cut != payload.size()) compress_to(cut);
  }
  compress_to(payload.size());
  const uint8_t* stored = buffer_.bytes().data();
  const size_t size = buffer_.size();

  header.magic = ChunkHeader::kMagic;
  header.version = kCaptureVersion;
  header.stored_bytes = size;
  header.raw_bytes = payload.size();
  header.payload_checksum = XXH3_64bits(stored, size);
  header.header_checksum = HeaderChecksum(header);
  out.append(AsText(BytesOf(header))).append(AsText({stored, size}));
}

std::optional<ChunkHeader> HeaderAt(Bytes bytes) {
  if (bytes.size() < sizeof(ChunkHeader) || Load<uint32_t>(bytes.data()) != ChunkHeader::kMagic)
    return std::nullopt;
  const auto header = Load<ChunkHeader>(bytes.data());
  return header.header_checksum == HeaderChecksum(header) ? std::optional(header) : std::nullopt;
}

ChunkUnpacker::ChunkUnpacker() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (context_ == nullptr) throw std::bad_alloc();
}

std::optional<Bytes> ChunkUnpacker::Unpack(const StoredChunk& chunk) {
  const auto& [header, stored] = chunk;
  if (header.raw_bytes > kMaxChunkBytes ||
      header.raw_bytes != ZSTD_findDecompressedSize(stored.data(), stored.size()) ||
      header.payload_checksum != XXH3_64bits(stored.data(), stored.size())) {
    return std::nullopt;
  }
  uint8_t* raw = buffer_.Reserve(header.raw_bytes);
  const size_t size =
      ZSTD_decompressDCtx(context_.get(), raw, header.raw_bytes, stored.data(), stored.size());
  if (size != header.raw_bytes) return std::nullopt;
  return Bytes(raw, size);
}

}  // namespace aclprof
