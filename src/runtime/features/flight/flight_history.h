#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "capture/chunk_encoder.h"
#include "collector/fanout.h"

namespace aclprof {

// The records of a short time, and what a reader must know to start with them.
struct FlightStretch {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  ProcessDictionary::Position dictionary_position;
  std::string context;  // Devices and anchors, as a chunk.
  std::string chunks;
  std::vector<ReportLog> forgotten;  // Graphs that went meanwhile, and that earlier stretches need.
  MemoryCharge charge{MemoryUse::kFlight};
};

// Some consecutive stretches. It shares them with their history, and outlives it.
struct FlightWindow {
  std::vector<std::shared_ptr<const FlightStretch>> stretches;  // Never empty.
  ReportLog reports;  // The dictionary's, when the window was taken.
  std::vector<std::string> notes;

  // Writes a complete capture. After an error there is no directory.
  absl::Status Write(const std::filesystem::path& directory, CaptureInfo info) const;
};

// The consumer that keeps the latest records in memory, compressed. Every call needs the
// collector's lock.
class FlightHistory : public Consumer {
 public:
  FlightHistory(const Fanout& context, int64_t stretch_ns)
      : context_(context), stretch_ns_(stretch_ns) {}

  // Call it once this has been added, so that it keeps no copy of the dictionary.
  void Begin();
  bool has_begun() const { return open_ != nullptr; }
  // All that it has from `host_ns` on, and up to a stretch before. It needs Fanout::Call.
  FlightWindow Since(int64_t host_ns);

  const char* name() const override { return "the flight recorder"; }
  void OnDevice(const DeviceInfo& device) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnNote(std::string_view note) override;
  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  void OnForgotten(const ReportLog& reports) override;
  int64_t OnPass(int64_t now_ns) override;

  void Suspend() noexcept override;
  void OnMissed(uint64_t stamps, uint64_t records) noexcept override;
  void Resume() override { Begin(); }

 private:
  void Gather(size_t bytes);
  void DescribeContext(RecordSink& sink) const;
  void OpenStretch();
  void Cut();

  const Fanout& context_;
  const int64_t stretch_ns_;
  std::map<uint32_t, DeviceInfo> devices_;
  std::vector<std::string> notes_;
  // These three are empty before Begin, and while it is suspended.
  std::optional<ChunkEncoder> encoder_;
  std::optional<ChunkEncoder> context_encoder_;
  std::shared_ptr<FlightStretch> open_;
  LossCounts missed_;  // Since it was suspended.
  size_t gathered_bytes_ = 0;
  std::deque<std::shared_ptr<const FlightStretch>> stretches_;
  uint64_t bytes_ = 0;
};

}  // namespace aclprof
