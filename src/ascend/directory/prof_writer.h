#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "ascend/directory/layout.h"
#include "ascend/directory/metadata.h"
#include "records/clock_map.h"
#include "records/record_sink.h"

namespace aclprof {

// Writes records as the vendor's raw PROF_* directory, for the vendor's own tools.
//
// That format has one anchor for each clock, so the drift between later anchors is folded into the
// records' ticks. Stamps are ignored: give finished ranges to AddUserRecord instead.
//
// Samples with rates are not corrected for drift, which would change the rates. The format counts
// 32 bits of microseconds for DDR and for memory in use, so the vendor's parser misplaces those
// after 71 minutes. A line break in a name becomes a space.
class ProfWriter final : public RecordSink {
 public:
  explicit ProfWriter(std::filesystem::path root) : root_(std::move(root)) {}

  void OnCapture(const CaptureInfo& capture) override { capture_ = capture; }
  void OnDevice(const DeviceInfo& device) override { devices_[device.id].info = device; }
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnString(uint64_t id, std::string_view text) override;
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override;
  void OnReport(reporter::Call call, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, driver::Channel channel, Bytes records) override;

  // `record` has its times in host nanoseconds. Its heads and its message are filled in here.
  void AddUserRecord(vendor::UserRecord record, std::string_view message);

  // Returns the first error of all that were written.
  absl::Status Finish();

 private:
  struct Stream {
    std::string pending;
    uint32_t slices = 0;
    std::string header;  // Of a stream of text. Each slice starts with it.
  };

  void AppendSamples(uint32_t device, const SampleChannel& channel, Bytes readings);
  int64_t SampleHostNs(uint32_t device, const SampleChannel& channel, uint64_t time);
  void AppendHost(bool persistent, std::string_view name, Bytes record);
  void Append(const std::string& stream_path, Bytes record);
  void WriteSlice(const std::string& stream_path, Stream& stream);
  void FoldToHostTime(uint32_t clock, uint8_t* field);
  void FoldDrift(uint32_t device, uint8_t* field);
  void FoldRecord(uint32_t device, driver::Channel channel, std::span<uint8_t> record);

  std::filesystem::path root_;
  CaptureInfo capture_;
  std::map<uint32_t, vendor::AnchoredDevice> devices_;
  std::array<ClockMap, kClockCount> clocks_;
  std::array<ClockAnchor, kClockCount> first_anchors_{};
  std::map<std::string, Stream> streams_;
  std::map<std::pair<uint16_t, uint32_t>, std::string> type_names_;
  absl::flat_hash_set<uint64_t> string_ids_;
  absl::flat_hash_set<std::string> persistent_records_;  // They can repeat.
  int64_t end_ns_ = 0;
  absl::Status status_;
};

}  // namespace aclprof
