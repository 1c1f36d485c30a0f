#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "analysis/events.h"

namespace aclprof {

// What is being exported, and where to.
struct ExportTarget {
  std::filesystem::path root;       // For what the vendor keeps above the tables.
  std::filesystem::path directory;  // The root, or a folder in it.
  std::string stamp;  // YYYYMMDDhhmmss, which the vendor's tools expect in file names; or none.
  CaptureInfo capture;
  std::vector<DeviceInfo> devices;
  std::vector<std::string> tables;  // The CSV tables to write; empty for all.
  bool windowed = false;            // Only some steps or times are exported.
  bool for_torch_npu = false;       // Its analysis will read the files.
};

// Unix time as it would be if the wall clock had kept step since the start, so that order and gaps
// hold. Wraps, as the times in a damaged capture may.
inline int64_t SteadyUnixNs(const CaptureInfo& capture, int64_t host_ns) {
  return static_cast<int64_t>(static_cast<uint64_t>(host_ns) + capture.epoch_ns);
}

// What the wall clock showed.
inline int64_t UnixNs(const CaptureInfo& capture, int64_t host_ns) {
  if (capture.wall_clock == nullptr) return SteadyUnixNs(capture, host_ns);
  return static_cast<int64_t>(static_cast<uint64_t>(host_ns) +
                              capture.wall_clock->EpochAt(host_ns));
}

inline int64_t ElapsedNs(int64_t start_ns, int64_t end_ns) {
  return static_cast<int64_t>(static_cast<uint64_t>(end_ns) - start_ns);
}

// Writes files as the events of an ordered analysis come. Errors wait for Close.
class Exporter : public EventSink {
 public:
  // Where the events go, for one that leaves them to another.
  virtual EventSink& sink() { return *this; }
  virtual absl::Status Close() = 0;
};
using Exporters = std::vector<std::unique_ptr<Exporter>>;

}  // namespace aclprof
