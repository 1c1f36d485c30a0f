// The JSON and text files that describe a vendor directory's host and devices.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ascend/samples/raw_samples.h"
#include "records/record_sink.h"

namespace aclprof::vendor {

struct DevicePart {
  std::filesystem::path directory;
  DeviceInfo info;
  ClockAnchor anchor{};
  bool anchored = true;                      // If not, the anchor's ticks are unknown.
  std::optional<ClockAnchor> sample_anchor;  // Of the clock that stamps samples.
  SampleOrigin sample_origin;
};

// Each part has its own offset to Unix time. The anchors take up the differences, so that
// `capture.epoch_ns` serves for all.
struct Metadata {
  CaptureInfo capture;
  ClockAnchor host_anchor{};
  std::vector<DevicePart> devices;
  std::vector<std::string> damage;
  uint32_t unread_devices = 0;  // They are not in `devices`, and `damage` says why.
};

// Makes do without any file that is missing or damaged, and lists it.
Metadata ReadMetadata(const std::filesystem::path& root);

struct AnchoredDevice {
  DeviceInfo info;
  ClockAnchor anchor{};
  SampleChannel::Keys sample_keys;  // For sample.json.
};

// Writes the files of host/ and of each device. Host records must count in nanoseconds.
absl::Status WriteMetadata(const std::filesystem::path& root, const CaptureInfo& capture,
                           const std::vector<AnchoredDevice>& devices, int64_t end_ns);

// Only device_<id>/info.json.<id>, by which cluster tools know a directory's rank.
absl::Status WriteRankInfo(const std::filesystem::path& root, const CaptureInfo& capture,
                           const DeviceInfo& device);

}  // namespace aclprof::vendor
