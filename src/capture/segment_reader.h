#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "base/descriptor.h"
#include "capture/chunk.h"

namespace aclprof {

// Reads the chunks of one segment file. It holds one at a time, so a file of any size takes neither
// memory nor address space.
class SegmentReader {
 public:
  struct Place {
    ChunkHeader header;
    uint64_t offset;  // Of the stored bytes.
  };

  static absl::StatusOr<SegmentReader> Open(const std::filesystem::path& path);

  // The next whole chunk, without reading its payload. What it skips is added to `damaged`.
  std::optional<Place> Next(uint64_t& damaged);
  // Whether what Next has not reached is the first part of a chunk, and no more.
  bool AtUnfinishedChunk();
  // Valid until the next call. It is cut short if the file cannot be read.
  StoredChunk Read(const Place& place);

 private:
  SegmentReader(UniqueFd file, uint64_t size) : file_(std::move(file)), size_(size) {}

  // Fewer at the end of the file.
  Bytes BytesAt(uint64_t offset, size_t count);

  UniqueFd file_;
  uint64_t size_;  // When it was opened.
  uint64_t next_ = 0;
  Column window_;
  uint64_t window_offset_ = 0;
};

}  // namespace aclprof
