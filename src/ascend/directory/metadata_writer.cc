#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "ascend/directory/metadata.h"
#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"
#include "base/file.h"
#include "base/status_macros.h"

namespace aclprof::vendor {
namespace {

// From this version on the parser handles task ids that wrap.
constexpr int kDriverVersion = 0x072317;

// One JSON object on one line, as the parser demands.
class JsonLine {
 public:
  JsonLine() : writer_(buffer_) { writer_.StartObject(); }

  void Text(const char* key, const absl::AlphaNum& value) {
    const std::string text = utf8::replace_invalid(std::string(value.Piece()));
    writer_.Key(key);
    writer_.String(text.data(), text.size());
  }
  void Number(const char* key, int64_t value) {
    writer_.Key(key);
    writer_.Int64(value);
  }
  void List(const char* key, JsonLine* only_element) {
    const std::string list = absl::StrCat("[", only_element ? only_element->Finish() : "", "]");
    writer_.Key(key);
    writer_.RawValue(list.data(), list.size(), rapidjson::kArrayType);
  }
  std::string Finish() {
    writer_.EndObject();
    return buffer_.GetString();
  }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_;
};

std::string InfoJson(const CaptureInfo& capture, const DeviceInfo& device, uint32_t part_id) {
  JsonLine info;
  info.Text("version", "1.0");
  info.Text("jobInfo", "NA");
  if (capture.backend == BackendKind::kSimulator) info.Text("aclprofBackend", "simulator");
  info.Text("devices", part_id);
  info.Text("platform_version", static_cast<uint32_t>(device.chip));
  info.Text("pid", capture.pid);
  info.Text("pid_name", capture.program);
  info.Text("hostname", capture.host);
  info.Text("hostUid", StringId(capture.host));
  info.Number("rank_id", capture.rank);
  info.Number("drvVersion", kDriverVersion);
  info.Number("cpuNums", capture.host_cpus);
  info.Number("memoryTotal", static_cast<int64_t>(capture.host_memory_bytes / 1024));
  info.List("netCard", nullptr);
  JsonLine cpu;
  cpu.Text("Frequency", "1000.000000");
  info.List("CPU", &cpu);
  JsonLine chip;
  chip.Number("id", device.id);
  chip.Number("ai_core_num", device.cube_cores);
  chip.Number("aiv_num", device.vector_cores);
  chip.Number("ai_cpu_core_num", device.ai_cpu_cores);
  chip.Text("hwts_frequency", absl::StrFormat("%.6f", device.counter_hz / 1e6));
  chip.Text("aic_frequency", device.core_mhz);
  chip.Text("aiv_frequency", device.core_mhz);
  info.List("DeviceInfo", part_id == device.id ? &chip : nullptr);
  return info.Finish();
}

std::string EventList(const std::vector<uint16_t>& events) {
  return absl::StrJoin(events, ",", [](std::string* out, uint16_t event) {
    absl::StrAppend(out, "0x", absl::Hex(event));
  });
}

std::string SampleJson(const CaptureInfo& capture, const AnchoredDevice& part, uint32_t part_id) {
  const DeviceInfo& device = part.info;
  const bool has_details = (capture.flags & reporter::kSwitchTaskTimeL1) != 0;
  constexpr uint16_t kFixpipeEvent = 0x303;  // Only the extended form of the group counts it.
  const bool extended = device.metric_group == "PipeUtilization" &&
                        std::ranges::count(device.cube_events, kFixpipeEvent) != 0;
  const char* mode = device.sample_period_ms != 0 ? "sample-based" : "task-based";
  const uint32_t period_ms = device.sample_period_ms != 0 ? device.sample_period_ms : 10;
  JsonLine sample;
  sample.Text("devices", part_id);
  sample.Text("profLevel", has_details ? "l1" : "l0");
  SampleChannel::Keys keys = part.sample_keys;
  keys.try_emplace("llc_profiling");  // The parser fails without it.
  for (const auto& [key, value] : keys) sample.Text(key.c_str(), value);
  sample.Text("ai_core_profiling", device.cube_events.empty() ? "off" : "on");
  sample.Text("ai_core_profiling_mode", mode);
  sample.Text("ai_core_metrics", extended ? "PipeUtilizationExct" : device.metric_group);
  sample.Text("ai_core_profiling_events", EventList(device.cube_events));
  sample.Number("aicore_sampling_interval", period_ms);
  sample.Text("aiv_profiling", device.vector_events.empty() ? "off" : "on");
  sample.Text("aiv_profiling_mode", mode);
  sample.Text("aiv_metrics", device.vector_events.empty() ? "" : device.metric_group);
  sample.Text("aiv_profiling_events", EventList(device.vector_events));
  sample.Number("aiv_sampling_interval", period_ms);
  return sample.Finish();
}

// The file holds Unix time in whole microseconds, so move on to the next.
std::string MomentJson(const char* edge, int64_t host_ns, int64_t epoch_ns) {
  const auto unix_us = static_cast<int64_t>((__int128{host_ns} + epoch_ns + 999) / 1000);
  JsonLine moment;
  moment.Text(
      absl::StrCat("collectionDate", edge).c_str(),
      absl::FormatTime("%F %H:%M:%E6S", absl::FromUnixMicros(unix_us), absl::LocalTimeZone()));
  moment.Text(absl::StrCat("collectionTime", edge).c_str(), unix_us);
  moment.Text("clockMonotonicRaw", static_cast<int64_t>(__int128{unix_us} * 1000 - epoch_ns));
  return moment.Finish();
}

// The host's part describes the chip too, and is told apart by its id.
absl::Status WritePart(const std::filesystem::path& root, const CaptureInfo& capture,
                       const AnchoredDevice& device, bool is_host, int64_t end_ns) {
  const uint32_t id = is_host ? kMaxDevices : device.info.id;
  const std::string suffix = is_host ? "" : absl::StrCat(".", id);
  const std::filesystem::path part = root / (is_host ? "host" : absl::StrCat("device_", id));
  RETURN_IF_ERROR(CreateDirectories(part / "data"));
  const int64_t anchor_ns = is_host ? capture.start_ns : device.anchor.host_ns;
  std::vector<std::pair<std::string, std::string>> files = {
      {"info.json" + suffix, InfoJson(capture, device.info, id)},
      {"sample.json", SampleJson(capture, device, id)},
      {"start_info" + suffix, MomentJson("Begin", capture.start_ns, capture.epoch_ns)},
      {"end_info" + suffix, MomentJson("End", end_ns, capture.epoch_ns)},
      {"host_start.log" + suffix,
       absl::StrFormat("[%s]\nclock_monotonic_raw: %d\ncntvct: %d\ncntvct_diff: 0\n",
                       is_host ? "Host" : absl::StrCat("Device", id), anchor_ns, anchor_ns)}};
  if (!is_host) {
    files.emplace_back(
        "dev_start.log" + suffix,
        absl::StrFormat("clock_monotonic_raw: %d\ncntvct: %d\n", anchor_ns, device.anchor.ticks));
  }
  for (const auto& [name, text] : files) RETURN_IF_ERROR(WriteFile(part / name, text));
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteMetadata(const std::filesystem::path& root, const CaptureInfo& capture,
                           const std::vector<AnchoredDevice>& devices, int64_t end_ns) {
  for (const AnchoredDevice& device : devices) {
    RETURN_IF_ERROR(WritePart(root, capture, device, /*is_host=*/false, end_ns));
  }
  return WritePart(root, capture, devices.empty() ? AnchoredDevice{} : devices.front(),
                   /*is_host=*/true, end_ns);
}

absl::Status WriteRankInfo(const std::filesystem::path& root, const CaptureInfo& capture,
                           const DeviceInfo& device) {
  const std::filesystem::path part = root / absl::StrCat("device_", device.id);
  RETURN_IF_ERROR(CreateDirectories(part));
  return WriteFile(part / absl::StrCat("info.json.", device.id),
                   InfoJson(capture, device, device.id));
}

}  // namespace aclprof::vendor
