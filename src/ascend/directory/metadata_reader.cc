#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ascend/chips.h"
#include "ascend/directory/fields.h"
#include "ascend/directory/metadata.h"
#include "ascend/layout/reporter.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace aclprof::vendor {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxMetadataBytes = 16 << 20;
// Keeps sums of a few times from overflowing. It is the year 2096.
constexpr int64_t kMaxTimeNs = 4'000'000'000'000'000'000;

// One instant on the host's raw clock and on its counter.
struct HostInstant {
  int64_t ns;
  uint64_t ticks;
  int64_t correction_ticks;
};

// What could be read of host/ or of one device_<id>/.
struct Part {
  fs::path directory;
  int device = -1;
  JsonFields info;
  JsonFields sample;
  std::optional<int64_t> start_ns;
  std::optional<int64_t> epoch_ns;
  std::optional<int64_t> end_unix_ns;
  std::optional<HostInstant> instant;
  std::optional<uint64_t> device_ticks;
  uint64_t device_ns = 0;  // The same instant on the device's monotonic clock, or 0.
};

bool IsTime(std::optional<int64_t> time, int64_t unit_ns = 1) {
  return time && *time >= 0 && *time <= kMaxTimeNs / unit_ns;
}

absl::Status ParseStartInfo(std::string_view text, Part& part) {
  JsonFields fields;
  RETURN_IF_ERROR(fields.Parse(text));
  const auto unix_us = fields.Integer<int64_t>("/collectionTimeBegin");
  const auto raw_ns = fields.Integer<int64_t>("/clockMonotonicRaw");
  if (!IsTime(unix_us, 1000) || !IsTime(raw_ns)) {
    return absl::DataLossError("no collectionTimeBegin or clockMonotonicRaw");
  }
  part.start_ns = raw_ns;
  part.epoch_ns = *unix_us * 1000 - *raw_ns;
  return absl::OkStatus();
}

// A process that was killed leaves no such file, and nothing but the time of its end is lost.
std::optional<int64_t> ReadEndUnixNs(const fs::path& end_info) {
  const absl::StatusOr<MappedFile> file = MappedFile::Open(end_info);
  JsonFields fields;
  if (!file.ok() || !fields.Parse(file->text().substr(0, kMaxMetadataBytes)).ok()) {
    return std::nullopt;
  }
  const auto unix_us = fields.Integer<int64_t>("/collectionTimeEnd");
  return IsTime(unix_us, 1000) ? std::optional(*unix_us * 1000) : std::nullopt;
}

absl::Status ParseHostLog(std::string_view text, Part& part) {
  const auto ns = LogField<int64_t>(text, "clock_monotonic_raw");
  const auto ticks = LogField<uint64_t>(text, "cntvct");
  if (!IsTime(ns) || !ticks) return absl::DataLossError("no clock_monotonic_raw or cntvct");
  part.instant = HostInstant{*ns, *ticks, LogField<int32_t>(text, "cntvct_diff").value_or(0)};
  return absl::OkStatus();
}

absl::Status ParseDeviceLog(std::string_view text, Part& part) {
  part.device_ticks = LogField<uint64_t>(text, "cntvct");
  part.device_ns = LogField<uint64_t>(text, "clock_monotonic_raw").value_or(0);
  return part.device_ticks ? absl::OkStatus() : absl::DataLossError("no cntvct");
}

void ReadPart(Part& part, std::vector<std::string>& damage) {
  const std::string suffix = part.device < 0 ? "" : absl::StrCat(".", part.device);
  const auto read = [&](const std::string& name, const char* cost, auto parse) {
    const fs::path path = part.directory / name;
    const absl::StatusOr<MappedFile> file = MappedFile::Open(path);
    absl::Status status =
        absl::IsNotFound(file.status()) ? absl::NotFoundError("missing") : file.status();
    if (status.ok()) {
      status = file->bytes().size() <= kMaxMetadataBytes
                   ? parse(file->text(), part)
                   : absl::ResourceExhaustedError("larger than 16 MiB");
    }
    if (status.ok()) return;
    damage.push_back(absl::StrCat(part.directory.filename().native(), "/", name, ": ",
                                  status.message(), "; ", cost));
  };
  read("info.json" + suffix, "frequencies and core counts may be wrong",
       [](std::string_view text, Part& into) { return into.info.Parse(text); });
  read("sample.json", "AI Core metrics may be missing",
       [](std::string_view text, Part& into) { return into.sample.Parse(text); });
  read("start_info" + suffix, "times of day may be off", ParseStartInfo);
  read("host_start.log" + suffix, "start times may be off", ParseHostLog);
  part.end_unix_ns = ReadEndUnixNs(part.directory / ("end_info" + suffix));
  if (part.device < 0) return;
  read("dev_start.log" + suffix, "start times are off, durations are not", ParseDeviceLog);
}

// The parts repeat much of each other, so one stands in for another that is damaged.
template <typename Get>
auto FirstOf(const Part& preferred, const std::deque<Part>& parts, Get get) {
  auto value = get(preferred);
  for (const Part& part : parts) {
    if (value == decltype(value){}) value = get(part);
  }
  return value;
}

std::vector<uint16_t> ParseEvents(const std::string& list, const DeviceInfo& device) {
  std::vector<uint16_t> events;
  for (absl::string_view word : absl::StrSplit(list, ',')) {
    uint32_t event;
    if (events.size() < FactsOf(device.chip).counter_slots() && absl::SimpleHexAtoi(word, &event))
      events.push_back(event);
  }
  return events;
}

driver::Chip GuessChip(const Part& part) {
  const fs::path log = part.directory / absl::StrCat("data/hwts.data.", part.device, ".slice_0");
  std::error_code ignored;
  return LikelyChip(fs::exists(log, ignored) ? Scheduler::kHwts : Scheduler::kStars);
}

void ReadCounterSettings(const Part& part, const std::deque<Part>& parts, DeviceInfo& device) {
  const auto setting = [&](const char* pointer) {
    return FirstOf(part, parts, [&](const Part& from) { return from.sample.Text(pointer); });
  };
  if (setting("/ai_core_profiling") == "off") return;
  device.cube_events = ParseEvents(setting("/ai_core_profiling_events"), device);
  if (device.cube_events.empty()) return;
  if (FactsOf(device.chip).has_vector_cores()) {
    device.vector_events = ParseEvents(setting("/aiv_profiling_events"), device);
  }
  device.metric_group = setting("/ai_core_metrics");
  if (device.metric_group == "PipeUtilizationExct") device.metric_group = "PipeUtilization";
  if (setting("/ai_core_profiling_mode") == "sample-based") {
    uint32_t period = 0;
    const bool valid = absl::SimpleAtoi(setting("/aicore_sampling_interval"), &period);
    device.sample_period_ms = valid && period != 0 ? period : 10;
  }
}

absl::StatusOr<DeviceInfo> Describe(const Part& part, const std::deque<Part>& parts) {
  const auto platform = FirstOf(part, parts, [](const Part& from) {
    return from.info.Integer<uint32_t>("/platform_version");
  });
  const driver::Chip chip = platform ? driver::Chip{*platform} : GuessChip(part);
  const ChipFacts& facts = FactsOf(chip);
  if (!IsKnown(chip)) {
    return absl::UnimplementedError(absl::StrCat("no decoder for chip id ", platform.value_or(0)));
  }
  const auto count = [&](const char* pointer) {
    return part.info.Integer<uint32_t>(pointer).value_or(0);
  };
  DeviceInfo device{
      .id = static_cast<uint32_t>(part.device),
      .chip = chip,
      .name = absl::StrCat("Ascend", Absl(facts.name)),
      .counter_hz =
          part.info.Megahertz("/DeviceInfo/0/hwts_frequency").value_or(1e3 * facts.counter_khz),
      .cube_cores = count("/DeviceInfo/0/ai_core_num"),
      .vector_cores = count("/DeviceInfo/0/aiv_num"),
      .ai_cpu_cores = count("/DeviceInfo/0/ai_cpu_core_num"),
      .core_mhz = static_cast<uint32_t>(
          std::lround(part.info.Megahertz("/DeviceInfo/0/aic_frequency").value_or(0) / 1e6))};
  ReadCounterSettings(part, parts, device);
  return device;
}

// CANN 9.0 renamed both the setting and its values.
bool IsLevel0(const Part& part) {
  return part.sample.Text("/profLevel") == "l0" || part.sample.Text("/prof_level") == "level0";
}

// Moves a time of the part's to the capture's time line.
int64_t OnCaptureTimeLine(int64_t ns, const Part& part, const CaptureInfo& capture) {
  const int64_t shift = part.epoch_ns.value_or(capture.epoch_ns) - capture.epoch_ns;
  return ns + std::clamp(shift, -kMaxTimeNs, kMaxTimeNs);
}

std::optional<CollectionSpan> SpanOf(const Part& part, const CaptureInfo& capture) {
  if (!part.start_ns || capture.backend == BackendKind::kSimulator) return std::nullopt;
  CollectionSpan span{OnCaptureTimeLine(*part.start_ns, part, capture)};
  if (part.end_unix_ns) span.end_ns = *part.end_unix_ns - capture.epoch_ns;
  return span;
}

CaptureInfo DescribeCapture(const std::deque<Part>& parts) {
  const auto first = [&](auto get) { return FirstOf(parts.front(), parts, get); };
  const auto text = [&](const char* pointer) {
    return first([&](const Part& from) { return from.info.Text(pointer); });
  };
  const auto number = [&](const char* pointer) {
    return first([&](const Part& from) { return from.info.Integer<int64_t>(pointer); });
  };
  CaptureInfo capture{
      .backend =
          text("/aclprofBackend") == "simulator" ? BackendKind::kSimulator : BackendKind::kAscend,
      .pid = static_cast<uint32_t>(number("/pid").value_or(0)),
      .rank = static_cast<int32_t>(number("/rank_id").value_or(-1)),
      .program = text("/pid_name"),
      .host = text("/hostname"),
      .flags = reporter::kSwitchTaskTimeL0 | reporter::kSwitchStamps,
      .start_ns = first([](const Part& from) { return from.start_ns; }).value_or(0),
      .epoch_ns = first([](const Part& from) { return from.epoch_ns; }).value_or(0),
      .host_cpus = static_cast<uint32_t>(number("/cpuNums").value_or(0)),
      .host_memory_bytes = static_cast<uint64_t>(number("/memoryTotal").value_or(0)) * 1024};
  if (!first(IsLevel0)) capture.flags |= reporter::kSwitchTaskTimeL1;
  capture.collected = SpanOf(parts.front(), capture);
  return capture;
}

// When the part's clocks were read, on the capture's time line.
int64_t AnchorNs(const Part& part, std::optional<double> host_hz, const CaptureInfo& capture) {
  int64_t ns = part.instant ? part.instant->ns : part.start_ns.value_or(capture.start_ns);
  if (part.instant) {
    // Without a frequency the vendor counts the correction as nanoseconds.
    const auto ticks = static_cast<double>(part.instant->correction_ticks);
    ns += std::llround(ticks * 1e9 / host_hz.value_or(1e9));
  }
  return OnCaptureTimeLine(ns, part, capture);
}

ClockAnchor HostAnchor(const std::deque<Part>& parts, std::optional<double> host_hz,
                       const CaptureInfo& capture) {
  for (const Part& part : parts) {
    if (part.instant && host_hz) {
      return {kReporterClock, 0, part.instant->ticks, AnchorNs(part, host_hz, capture), *host_hz};
    }
  }
  return {kReporterClock, 0, static_cast<uint64_t>(capture.start_ns), capture.start_ns, 1e9};
}

// The host first, then the devices in order.
std::deque<Part> FindParts(const fs::path& root) {
  std::deque<Part> parts;
  for (int id = -1; id < static_cast<int>(kMaxDevices); ++id) {
    const fs::path directory = root / (id < 0 ? "host" : absl::StrCat("device_", id));
    std::error_code ignored;
    if (!fs::is_directory(directory, ignored)) continue;
    parts.emplace_back().directory = directory;
    parts.back().device = id;
  }
  return parts;
}

}  // namespace

Metadata ReadMetadata(const fs::path& root) {
  Metadata metadata;
  std::deque<Part> parts = FindParts(root);
  if (parts.empty()) return metadata;
  for (Part& part : parts) ReadPart(part, metadata.damage);
  const std::optional<double> host_hz = FirstOf(parts.front(), parts, [](const Part& from) {
    return from.info.Megahertz("/CPU/0/Frequency");
  });
  metadata.capture = DescribeCapture(parts);
  metadata.host_anchor = HostAnchor(parts, host_hz, metadata.capture);
  for (const Part& part : parts) {
    if (part.device < 0) continue;
    absl::StatusOr<DeviceInfo> device = Describe(part, parts);
    if (!device.ok()) {
      metadata.damage.push_back(
          absl::StrCat("device_", part.device, " was not read: ", device.status().message()));
      ++metadata.unread_devices;
      continue;
    }
    if (device->cube_events.size() > kCounterSlots && device->metric_group.starts_with("Custom")) {
      metadata.damage.push_back(absl::StrCat("device_", part.device, ": only the first ",
                                             kCounterSlots, " custom events are shown"));
    }
    device->collected = SpanOf(part, metadata.capture);
    if (!device->cube_events.empty()) metadata.capture.flags |= reporter::kSwitchAicoreMetrics;
    const ClockAnchor anchor{device->id, 0, part.device_ticks.value_or(0),
                             AnchorNs(part, host_hz, metadata.capture), device->counter_hz};
    metadata.devices.push_back({part.directory, *device, anchor, part.device_ticks.has_value()});
    metadata.devices.back().sample_origin = {
        part.device_ns, static_cast<uint64_t>(anchor.host_ns) + metadata.capture.epoch_ns,
        part.info.Text("/version") == "2.0"};
    if (part.device_ns != 0) {
      metadata.devices.back().sample_anchor =
          ClockAnchor{MonotonicClock(device->id), 0, part.device_ns, anchor.host_ns, 1e9};
    }
  }
  return metadata;
}

}  // namespace aclprof::vendor
