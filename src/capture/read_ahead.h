#pragma once

#include <future>
#include <span>

#include "capture/chunk.h"

namespace aclprof {

// Unpacks chunks in order, each on another core while the one before it is in use.
class ReadAhead {
 public:
  explicit ReadAhead(std::span<const StoredChunk> chunks) : rest_(chunks) { Begin(); }

  // As ChunkUnpacker::Unpack. Call it once for each chunk.
  std::optional<Bytes> Next() {
    const std::optional<Bytes> payload = next_.get();
    Begin();
    return payload;
  }

 private:
  static constexpr size_t kWorthAThread = 64 << 10;

  void Begin() {
    if (rest_.empty()) return;
    const StoredChunk& chunk = rest_.front();
    rest_ = rest_.subspan(1);
    ChunkUnpacker& unpacker = unpackers_[rest_.size() % 2];
    const bool large = chunk.header.raw_bytes >= kWorthAThread;
    next_ = std::async(large ? std::launch::async | std::launch::deferred : std::launch::deferred,
                       [&] { return unpacker.Unpack(chunk); });
  }

  std::span<const StoredChunk> rest_;
  ChunkUnpacker unpackers_[2];
  std::future<std::optional<Bytes>> next_;  // Last, so that it is waited for first.
};

}  // namespace aclprof
