#include "capture/shared_rings.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <ctime>
#include <memory>

#include "base/file.h"
#include "base/status_macros.h"
#include "capture/chunk.h"

namespace aclprof {
namespace {

// Our segments are known by their key's first byte and by the odd end of their size.
constexpr uint32_t kKeyMark = 0x7A;
constexpr size_t kSizeMark = 0xAC1;
constexpr int kRecordingMode = 0640;
constexpr int kLeftMode = 0440;
// How long a segment waits for its directory, which can have moved or be in another container.
constexpr time_t kHomelessSeconds = 600;

key_t KeyOf(const CaptureInfo& capture) {
  const uint64_t hash = XXH3_64bits_withSeed(&capture.pid, sizeof(capture.pid), capture.start_ns);
  return static_cast<key_t>(kKeyMark << 24 | (hash & 0xFFFFFF));
}

bool IsOurs(const shmid_ds& segment) {
  return static_cast<uint32_t>(segment.shm_perm.__key) >> 24 == kKeyMark &&
         segment.shm_segsz % rings::kPageBytes == kSizeMark &&
         segment.shm_segsz > rings::kPageBytes;
}

bool WasLeft(const shmid_ds& segment) { return (segment.shm_perm.mode & 0777) == kLeftMode; }

// Nobody but its creator maps a segment that is being recorded.
bool IsRecording(const shmid_ds& segment) {
  return segment.shm_nattch != 0 && segment.shm_lpid == segment.shm_cpid && !WasLeft(segment);
}

void MarkAsLeft(int id) {
  shmid_ds segment{};
  if (shmctl(id, IPC_STAT, &segment) != 0) return;
  segment.shm_perm.mode = kLeftMode;
  shmctl(id, IPC_SET, &segment);
}

SharedRingsHeader* Attach(int id, int flags) {
  void* memory = shmat(id, nullptr, flags);
  return reinterpret_cast<intptr_t>(memory) == -1 ? nullptr
                                                  : static_cast<SharedRingsHeader*>(memory);
}

using Attached = std::unique_ptr<const SharedRingsHeader, int (*)(const void*)>;

Attached AttachToRead(int id) { return {Attach(id, SHM_RDONLY), shmdt}; }

// Gives the file `rings` in parts: only the pages that hold something unwritten. This can run in a
// host, whose memory must not grow by another process's rings, so each page is let go again.
void ForEachPart(const SharedRingsHeader& header, const shmid_ds& segment,
                 absl::FunctionRef<void(Bytes)> give) {
  constexpr size_t kPagesMapped = 16;
  std::string first(AsText(BytesOf(header.rings)));
  first.resize(rings::kPageBytes);
  give(AsBytes(first));
  const size_t count =
      std::min<size_t>(header.pages_used, segment.shm_segsz / rings::kPageBytes - 1);
  const auto* pages = reinterpret_cast<const rings::Page*>(&header);
  for (size_t i = 1; i <= count; ++i) {
    if (pages[i].header.committed > pages[i].header.written) give(BytesOf(pages[i]));
    if (i % kPagesMapped != 0) continue;
    madvise(const_cast<rings::Page*>(&pages[i - kPagesMapped]), kPagesMapped * rings::kPageBytes,
            MADV_DONTNEED);
  }
}

absl::Status Rescue(int id, const shmid_ds& segment) {
  const Attached header = AttachToRead(id);
  if (header == nullptr || header->rings.magic != rings::kMagic) {
    return absl::UnavailableError("it cannot be read, or is only being set up");
  }
  const std::filesystem::path directory(
      std::string(header->directory, strnlen(header->directory, sizeof(header->directory))));
  if (header->on_disk == 0) {
    if (header->opening_bytes == 0) return absl::OkStatus();  // Its Start never returned.
    RETURN_IF_ERROR(CreateDirectories(directory));
    RETURN_IF_ERROR(ReplaceFile(
        directory / SegmentName(0),
        {header->opening, std::min<size_t>(header->opening_bytes, sizeof(header->opening))}));
  }
  if (access(directory.c_str(), W_OK) != 0) return FileError("write to", directory);
  return ReplaceFile(directory / rings::kFileName, [&](OutputFile& file) {
    absl::Status status;
    ForEachPart(*header, segment, [&](Bytes part) {
      if (status.ok()) status = file.Write(part);
    });
    return status;
  });
}

}  // namespace

absl::StatusOr<SharedRings> SharedRings::Create(size_t bytes, const CaptureInfo& capture,
                                                const std::filesystem::path& directory) {
  SharedRings made;
  made.id_ = shmget(KeyOf(capture), bytes + kSizeMark, IPC_CREAT | IPC_EXCL | kRecordingMode);
  if (made.id_ < 0) return FileError("create", "shared memory");
  made.header_ = Attach(made.id_, 0);
  if (made.header_ == nullptr) {
    const int error = errno;
    shmctl(made.id_, IPC_RMID, nullptr);
    errno = error;
    return FileError("map", "shared memory");
  }
  made.header_->start_ns = capture.start_ns;
  made.header_->pid = capture.pid;
  directory.native().copy(made.header_->directory, sizeof(made.header_->directory));
  return made;
}

void SharedRings::SetOpening(std::string_view chunks) const {
  if (chunks.size() > sizeof(header_->opening)) return;
  chunks.copy(header_->opening, chunks.size());
  std::atomic_signal_fence(std::memory_order_seq_cst);  // A kill must not leave half of it.
  header_->opening_bytes = chunks.size();
}

void SharedRings::Remove() const {
  if (shmctl(id_, IPC_RMID, nullptr) == 0) return;
  // The process has changed its user. A rescue now finds nothing to do but remove it.
  header_->on_disk = 0;
  header_->opening_bytes = 0;
}

void SharedRings::Leave() const { MarkAsLeft(id_); }

std::optional<FoundRings> FindSharedRings(const CaptureInfo& capture, bool even_if_recording) {
  const int id = shmget(KeyOf(capture), 0, 0);
  shmid_ds segment{};
  if (id < 0 || shmctl(id, IPC_STAT, &segment) != 0 || !IsOurs(segment)) return std::nullopt;
  if (IsRecording(segment) && !even_if_recording) return FoundRings{.recording = true};
  const Attached header = AttachToRead(id);
  if (header == nullptr || header->pid != capture.pid || header->start_ns != capture.start_ns) {
    return std::nullopt;
  }
  FoundRings found;
  ForEachPart(*header, segment, [&](Bytes part) { found.file += AsText(part); });
  return found;
}

void RescueSharedRings(size_t most) {
  shm_info system{};
  const int last = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&system));
  for (int index = 0; index <= last && most != 0; ++index) {
    shmid_ds segment{};
    const int id = shmctl(index, SHM_STAT, &segment);
    // Only this user's, because it says where to write.
    if (id < 0 || !IsOurs(segment) || segment.shm_perm.cuid != geteuid()) continue;
    // Without an attach time, its creator may be about to map it.
    const bool old = std::time(nullptr) - segment.shm_ctime > kHomelessSeconds;
    if ((segment.shm_nattch != 0 && !WasLeft(segment)) || (segment.shm_atime == 0 && !old))
      continue;
    if (Rescue(id, segment).ok() || (WasLeft(segment) && old)) {
      shmctl(id, IPC_RMID, nullptr);
      --most;
    } else if (!WasLeft(segment)) {
      MarkAsLeft(id);  // This starts its time.
    }
  }
}

}  // namespace aclprof
