// The rings of a running capture are a System V shared memory segment, so that they outlive their
// process. A file would not do: on a disk, a write to its mapping can wait for the journal, and in
// a small /dev/shm it must either take all its space at once or risk a SIGBUS.
//
// A process that dies leaves its segment behind, holding only the pages that it used. The next
// capture or reader on that machine moves what was not yet written into the capture's directory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "capture/rings.h"

namespace aclprof {

// The first page of the segment. Changing it takes a new size mark.
struct SharedRingsHeader {
  rings::RingsHeader rings;
  int64_t start_ns;  // These two are the capture's, and identify it.
  uint32_t pid;
  uint32_t pages_used;     // No later page has been touched.
  uint32_t on_disk;        // Set once the directory is a readable capture.
  uint32_t opening_bytes;  // Until then, `opening` can make it one.
  char directory[4096];
  char opening[16 << 10];
};
static_assert(sizeof(SharedRingsHeader) <= rings::kPageBytes);

// The creator's handle. None of its calls allocates or waits for a disk, except for an error.
class SharedRings {
 public:
  // Creates and maps a segment of `bytes`. The caller unmaps it, and ends with Remove or Leave.
  static absl::StatusOr<SharedRings> Create(size_t bytes, const CaptureInfo& capture,
                                            const std::filesystem::path& directory);

  SharedRingsHeader* header() const { return header_; }
  // `chunks` describe the capture and its clocks.
  void SetOpening(std::string_view chunks) const;

  // It goes once it is unmapped.
  void Remove() const;
  // It stays for recovery, and no longer counts as being recorded.
  void Leave() const;

 private:
  int id_ = -1;
  SharedRingsHeader* header_ = nullptr;
};

struct FoundRings {
  bool recording = false;
  std::string file;  // Unless it is still recording: as the file `rings` would be.
};

// The segment of this capture, if this machine still has it. If another process reads one that is
// still being recorded, it looks dead from then on.
std::optional<FoundRings> FindSharedRings(const CaptureInfo& capture,
                                          bool even_if_recording = false);

// Moves what this user's dead processes have left into their captures, up to `most` of them.
void RescueSharedRings(size_t most = SIZE_MAX);

}  // namespace aclprof
