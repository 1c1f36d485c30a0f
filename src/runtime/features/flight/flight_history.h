#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "capture/chunk_encoder.h"
#include "collector/collector.h"

namespace aclprof {

// The records of a short time, and what a reader must know to start with them.
struct FlightStretch {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  size_t dictionary_position = 0;
  std::string context;  // Devices and anchors, as a chunk.
  std::string chunks;

  size_t bytes() const { return sizeof(*this) + context.capacity() + chunks.capacity(); }
};

// Some consecutive stretches. It shares them with their history, and outlives it.
struct FlightWindow {
  std::vector<std::shared_ptr<const FlightStretch>> stretches;  // Never empty.
  std::vector<std::string> notes;

  // Writes a complete capture under `parent`, and gives its directory. After an error there is
  // none.
  absl::StatusOr<std::filesystem::path> Write(const std::filesystem::path& parent,
                                              CaptureInfo info) const;
};

// The consumer that keeps the latest records in memory, compressed. Every call needs the
// collector's lock.
class FlightHistory : public Consumer {
 public:
  FlightHistory(const Collector& collector, uint64_t limit_bytes, int64_t stretch_ns)
      : collector_(collector), limit_bytes_(limit_bytes), stretch_ns_(stretch_ns) {}

  // Call it once this has been added, so that it keeps no copy of the dictionary.
  void Begin();
  bool has_begun() const { return open_ != nullptr; }
  // All that it has from `host_ns` on, and up to a stretch before. Only after Begin.
  FlightWindow Since(int64_t host_ns);

  void OnDevice(const DeviceInfo& device) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnNote(std::string_view note) override;
  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  int64_t OnPass(int64_t now_ns) override;

 private:
  void Gather(size_t bytes);
  void DescribeContext(RecordSink& sink) const;
  void OpenStretch();
  void Cut();

  const Collector& collector_;
  const uint64_t limit_bytes_;
  const int64_t stretch_ns_;
  std::map<uint32_t, DeviceInfo> devices_;
  std::vector<std::string> notes_;
  ChunkEncoder encoder_;
  ChunkEncoder context_encoder_;
  std::shared_ptr<FlightStretch> open_;  // Null before Begin.
  size_t gathered_bytes_ = 0;
  std::deque<std::shared_ptr<const FlightStretch>> stretches_;
  uint64_t bytes_ = 0;
};

}  // namespace aclprof
