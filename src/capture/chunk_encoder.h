#pragma once

#include <map>
#include <string>

#include "capture/channel_codec.h"
#include "capture/chunk.h"
#include "capture/report_codec.h"
#include "capture/stamp_codec.h"
#include "records/clock_map.h"
#include "records/record_sink.h"

namespace aclprof {

// The bytes of one stretch of a capture, ready to append to a segment.
struct EncodedChunks {
  std::string state;  // Goes first. Either can be empty.
  std::string data;
  uint64_t stamps = 0;   // In `data`: ranges and marks,
  uint64_t records = 0;  // and host and device records.
};

// How many of `EncodedChunks::records` these bytes of a channel make.
size_t CountRecords(const DeviceInfo& device, ChannelId channel, Bytes records);

// Gathers records into chunks. After an exception, it can only say what it had gathered.
class ChunkEncoder : public RecordSink {
 public:
  explicit ChunkEncoder(uint64_t first_state_sequence = 0)
      : state_sequence_(first_state_sequence) {}

  void OnCapture(const CaptureInfo& info) override;
  void OnDevice(const DeviceInfo& device) override;
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnString(uint64_t id, std::string_view text) override;
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override;
  void OnCallStack(const CallStack& stack) override;
  void OnReport(ReportKind call, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override;
  void OnHostSample(const HostSample& sample) override;
  void OnThreadSpan(const ThreadSpan& span) override;
  void OnLoss(Loss cause, uint64_t count) override;
  void OnNote(std::string_view note) override;
  void OnProgress(int64_t host_ns) override { progress_ns_ = host_ns; }

  void AddLosses(const LossCounts& losses);
  void AddPageMark(const PageMark& mark);
  // Says that the capture was closed in good order.
  void AddEnd();

  bool has_state() const { return !state_.empty() || !next_.state.empty(); }
  bool is_empty() const {
    return !has_state() && data_.empty() && next_.stamps + next_.records == 0;
  }
  // Its counts are those of the calls that have returned since the last Cut.
  const EncodedChunks& gathered() const { return next_; }

  // Each takes what has gathered since it was last taken.
  std::string CutState();
  EncodedChunks Cut(Effort effort = Effort::kNormal);

 private:
  struct Device {
    DeviceInfo info;
    ClockMap clock;
  };

  // Moves `body_` into `payload`, as a section.
  void EndSection(Section section, Columns& payload);
  void EncodeChannels();
  void PackState();

  ChunkPacker packer_;
  Columns body_;
  Columns state_;
  Columns data_;
  StampEncoder stamps_;
  ReportEncoder reports_;
  std::map<std::pair<uint32_t, ChannelId>, ChannelEncoder> channels_;
  std::map<uint32_t, Device> devices_;
  MemoryCharge gaps_{MemoryUse::kWriting};

  EncodedChunks next_;
  uint64_t state_sequence_;
  uint64_t data_sequence_ = 0;
  int64_t begin_ns_ = 0;
  int64_t progress_ns_ = 0;
  int64_t last_task_ns_ = 0;
};

}  // namespace aclprof
