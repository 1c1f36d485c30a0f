#include "capture/segment_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "base/file.h"

namespace aclprof {

absl::StatusOr<SegmentReader> SegmentReader::Open(const std::filesystem::path& path) {
  // O_NONBLOCK: opening a FIFO must not wait for a writer.
  UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info {};
  if (!file || fstat(file.get(), &info) != 0) return FileError("open", path);
  if (!S_ISREG(info.st_mode))
    return absl::InvalidArgumentError(absl::StrCat(path.native(), " is not a regular file"));
  return SegmentReader(std::move(file), info.st_size);
}

Bytes SegmentReader::BytesAt(uint64_t offset, size_t count) {
  constexpr size_t kLeastRead = 2048;  // Enough for the small chunks that follow a header.
  count = std::min<uint64_t>(count, size_ - std::min(offset, size_));
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
    window_.clear();
    window_offset_ = offset;
    const size_t wanted = std::max(count, kLeastRead);
    uint8_t* to = window_.Reserve(wanted);
    const ssize_t got = pread(file_.get(), to, wanted, static_cast<off_t>(offset));
    window_.Commit(to + std::max<ssize_t>(got, 0));
  }
  const Bytes rest = window_.bytes().subspan(offset - window_offset_);
  return rest.first(std::min(count, rest.size()));
}

std::optional<SegmentReader::Place> SegmentReader::Next(uint64_t& damaged) {
  for (; next_ < size_; ++next_, ++damaged) {
    const Bytes bytes = BytesAt(next_, sizeof(ChunkHeader));
    if (bytes.size() < sizeof(ChunkHeader)) break;
    const std::optional<ChunkHeader> header = HeaderAt(bytes);
    const uint64_t offset = next_ + sizeof(ChunkHeader);
    if (!header || header->stored_bytes > size_ - offset) continue;
    next_ = offset + header->stored_bytes;
    return Place{*header, offset};
  }
  damaged += size_ - std::exchange(next_, size_);
  return std::nullopt;
}

bool SegmentReader::AtUnfinishedChunk() {
  const Bytes bytes = BytesAt(next_, sizeof(ChunkHeader));
  if (bytes.size() < sizeof(ChunkHeader)) return true;
  const std::optional<ChunkHeader> header = HeaderAt(bytes);
  return header && header->stored_bytes > size_ - next_ - sizeof(ChunkHeader);
}

StoredChunk SegmentReader::Read(const Place& place) {
  const size_t bytes = std::min<size_t>(place.header.stored_bytes, 2 * kMaxChunkBytes);
  return {place.header, BytesAt(place.offset, bytes)};
}

}  // namespace aclprof
