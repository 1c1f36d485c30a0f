#include "ascend/directory/prof_writer.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "ascend/chips.h"
#include "ascend/layout/wire.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace aclprof {
namespace {

using driver::Channel;
using vendor::UserRecord;

constexpr size_t kSliceBytes = 2 << 20;
// The parser keeps only the last slice of RoCE's text. This is about an hour of it.
constexpr size_t kTextSliceBytes = 32 << 20;
constexpr uint16_t kUserRecordTag = 120;

struct TypeName {
  uint16_t level;
  uint32_t type;
  std::string_view name;
};

// The parser knows records by name, and CANN's collector supplies these itself.
constexpr auto kBuiltInTypeNames = std::to_array<TypeName>({
    {kLevelNode, reporter::kNodeLaunch, "launch"},
    {kLevelModel, reporter::kModelExecute, "ModelExecute"},
    {kLevelModel, reporter::kModelLoad, "ModelLoad"},
    {kLevelHccl, reporter::kHcclMainStream, "master"},
    {kLevelHccl, reporter::kHcclOtherStream, "slave"},
    {kLevelHccl, reporter::ContextIds::kType, "context_id_info"},
});

// A dictionary has one entry a line, and no escapes.
std::string OneLine(std::string_view text) {
  return absl::StrReplaceAll(utf8::replace_invalid(std::string(text)), {{"\n", " "}, {"\r", " "}});
}

const vendor::HostFile* FileFor(reporter::Call call, reporter::Head head) {
  if (call == reporter::Call::kApi || call == reporter::Call::kEvent) {
    return &vendor::kHostFiles.back();
  }
  if (head.level == kLevelHccl && head.type == reporter::ContextIds::kType) {
    head.level = reporter::ContextIds::kLevel;
  }
  for (const vendor::HostFile& file : vendor::kHostFiles) {
    if (file.call == call && file.level == head.level && file.type == head.type) return &file;
  }
  return nullptr;
}

std::string DeviceStreamPath(uint32_t device, std::string_view name) {
  return absl::StrCat("device_", device, "/data/", Absl(name), ".", device);
}

// The longest start of valid UTF-8 that fits, in whole characters.
std::string_view Fit(std::string_view text, size_t bytes) {
  text = text.substr(0, bytes);
  return text.substr(0, utf8::find_invalid(text.begin(), text.end()) - text.begin());
}

}  // namespace

void ProfWriter::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock >= kClockCount) return;
  if (anchor.clock < kReporterClock && clocks_[anchor.clock].empty()) {
    devices_[anchor.clock].anchor = anchor;
  }
  if (clocks_[anchor.clock].empty()) first_anchors_[anchor.clock] = anchor;
  clocks_[anchor.clock].Add(anchor);
}

void ProfWriter::OnString(uint64_t id, std::string_view text) {
  if (!string_ids_.insert(id).second) return;
  AppendHost(true, vendor::kStringsFile, AsBytes(absl::StrCat(id, ":", OneLine(text), "\n")));
}

void ProfWriter::OnTypeName(uint16_t level, uint32_t type, std::string_view name) {
  type_names_[{level, type}] = OneLine(name);
}

void ProfWriter::OnReport(reporter::Call call, bool persistent, Bytes record) {
  const auto head = Load<reporter::Head>(record.data());
  const vendor::HostFile* file = FileFor(call, head);
  if (file == nullptr) return;
  if (persistent && !persistent_records_.emplace(AsText(record)).second) return;
  const bool variable = reporter::Is<reporter::CapturedOperator>(head);
  std::vector<uint8_t> copy(record.begin(), record.end());
  if (!variable) copy.resize(file->record_bytes());
  FoldToHostTime(kReporterClock, &copy[offsetof(reporter::InfoHead, time)]);
  if (call == reporter::Call::kApi) {
    FoldToHostTime(kReporterClock, &copy[offsetof(reporter::Api, end)]);
  }
  if (call == reporter::Call::kEvent) Store(&copy[offsetof(reporter::Event, all_ones)], UINT64_MAX);
  if (variable) {
    const auto payload =
        LoadPadded<reporter::CapturedOperator>(record.subspan(sizeof(reporter::InfoHead)));
    const uint32_t length =
        sizeof(payload) + std::min<size_t>(payload.tensor_count, record.size()) * sizeof(Tensor);
    copy.resize(sizeof(reporter::InfoHead) + length);
    Store(&copy[offsetof(reporter::InfoHead, length)], length);
  }
  AppendHost(persistent || variable, variable ? vendor::kVariableOperatorsFile : file->name, copy);
}

void ProfWriter::OnChannel(uint32_t device, Channel channel, Bytes records) {
  if (device >= kMaxDevices) return;
  if (const SampleChannel* samples = FindSampleChannel(channel))
    return AppendSamples(device, *samples, records);
  if (channel == Channel::kAicpuCustom) channel = Channel::kAicpu;
  const auto* file =
      std::find_if(vendor::kDeviceFiles.begin(), vendor::kDeviceFiles.end(),
                   [&](const vendor::DeviceFile& f) { return f.channel == channel; });
  if (file == vendor::kDeviceFiles.end()) return;
  const std::string path = DeviceStreamPath(device, file->name);
  std::vector<uint8_t> copy(RecordBytes(channel, devices_[device].info));
  for (; records.size() >= copy.size(); records = records.subspan(copy.size())) {
    std::copy_n(records.begin(), copy.size(), copy.begin());
    FoldRecord(device, channel, copy);
    Append(path, copy);
  }
}

void ProfWriter::AppendSamples(uint32_t device, const SampleChannel& channel, Bytes readings) {
  vendor::AnchoredDevice& part = devices_[device];
  const std::string path = DeviceStreamPath(device, channel.file);
  if (channel.is_text()) streams_[path].header = absl::StrCat(Absl(channel.v1.header), "\n");
  const size_t size = channel.reading_bytes();
  for (; readings.size() >= size; readings = readings.subspan(size)) {
    const auto reading = LoadPadded<Reading>(readings.first(size));
    const int64_t ns = SampleHostNs(device, channel, reading.time);
    const bool since_start = channel.v1.clock == SampleClock::kMicrosecondsSinceStart;
    if (!IsPlausible(channel.v1, reading) || (since_start && ns < part.anchor.host_ns)) continue;
    end_ns_ = std::max(end_ns_, ns);
    const auto time = static_cast<uint64_t>(ns);
    Append(path, AsBytes(EncodeRaw(channel, reading,
                                   since_start ? (time - part.anchor.host_ns) / 1000 : time)));
    if (channel.describe != nullptr) channel.describe(reading, part.sample_keys);
  }
}

int64_t ProfWriter::SampleHostNs(uint32_t device, const SampleChannel& channel, uint64_t time) {
  const uint32_t clock = channel.on_host_clock() ? kReporterClock : MonotonicClock(device);
  const int64_t start_ns = devices_[device].anchor.host_ns;
  if (clock != kReporterClock && clocks_[clock].empty()) OnAnchor({clock, 0, time, start_ns, 1e9});
  if (!channel.has_rates) return clocks_[clock].ToHostNs(time);
  // Folding the drift in would alter the intervals, and so the rates. The first interval counts
  // from the start, so a device's two first anchors count as one instant if they were taken
  // together.
  const ClockAnchor& first = first_anchors_[clock];
  const uint64_t apart_ns = static_cast<uint64_t>(first.host_ns) - start_ns;
  return static_cast<int64_t>(time - first.ticks +
                              (apart_ns < kMillisecond ? start_ns : first.host_ns));
}

void ProfWriter::AddUserRecord(UserRecord record, std::string_view message) {
  const bool extended = record.kind == UserRecord::kExtended;
  record.head = {{reporter::kMagic, kLevelUser, 0, record.thread},
                 sizeof(record) - sizeof(record.head),
                 record.end};
  record.magic = extended ? 0 : reporter::kMagic;
  record.tag = extended ? 0 : kUserRecordTag;
  record.pid = capture_.pid;
  end_ns_ = std::max(end_ns_, static_cast<int64_t>(record.end));
  const std::string valid = utf8::replace_invalid(std::string(message));
  std::string_view rest = valid;
  do {
    const std::string_view piece = Fit(rest, sizeof(record.message) - 1);
    std::fill(std::copy(piece.begin(), piece.end(), record.message), std::end(record.message), 0);
    AppendHost(false, vendor::kUserRecordsFile, BytesOf(record));
    rest.remove_prefix(piece.size());
    ++record.segment;
  } while (extended && !rest.empty());
}

absl::Status ProfWriter::Finish() {
  for (const vendor::HostFile& file : vendor::kHostFiles) {
    if (!file.type_name.empty()) OnTypeName(file.level, file.type, file.type_name);
  }
  for (const TypeName& entry : kBuiltInTypeNames) OnTypeName(entry.level, entry.type, entry.name);
  for (const auto& [key, name] : type_names_) {
    AppendHost(true, vendor::kTypeNamesFile,
               AsBytes(absl::StrCat(key.first, "_", key.second, ":", name, "\n")));
  }
  for (auto& [path, stream] : streams_) WriteSlice(path, stream);
  std::vector<vendor::AnchoredDevice> devices;
  for (const auto& [id, device] : devices_) {
    if (device.info.counter_hz > 0) devices.push_back(device);
  }
  status_.Update(WriteMetadata(root_, capture_, devices, std::max(end_ns_, capture_.start_ns)));
  return status_;
}

void ProfWriter::AppendHost(bool persistent, std::string_view name, Bytes record) {
  Append(absl::StrCat("host/data/", persistent ? "unaging." : "aging.", Absl(name)), record);
}

// The parser loses records that straddle slices.
void ProfWriter::Append(const std::string& stream_path, Bytes record) {
  Stream& stream = streams_[stream_path];
  const size_t limit = stream.header.empty() ? kSliceBytes : kTextSliceBytes;
  if (stream.pending.size() + record.size() > limit) WriteSlice(stream_path, stream);
  if (stream.pending.empty()) stream.pending = stream.header;
  stream.pending += AsText(record);
}

void ProfWriter::WriteSlice(const std::string& stream_path, Stream& stream) {
  const std::filesystem::path path = root_ / absl::StrCat(stream_path, ".slice_", stream.slices++);
  status_.Update(CreateDirectories(path.parent_path()));
  status_.Update(WriteFile(path, stream.pending));
  status_.Update(
      WriteFile(path.native() + ".done", absl::StrCat("filesize:", stream.pending.size(), "\n")));
  stream.pending.clear();
}

void ProfWriter::FoldToHostTime(uint32_t clock, uint8_t* field) {
  const int64_t ns = clocks_[clock].ToHostNs(Load<uint64_t>(field));
  end_ns_ = std::max(end_ns_, ns);
  Store(field, ns);
}

// Moves the ticks to where the first anchor alone would put their true time.
void ProfWriter::FoldDrift(uint32_t device, uint8_t* field) {
  const vendor::AnchoredDevice& part = devices_[device];
  const auto ticks = Load<uint64_t>(field);
  if (ticks == 0 || clocks_[device].empty()) return;
  const int64_t ns = clocks_[device].ToHostNs(ticks);
  end_ns_ = std::max(end_ns_, ns);
  const long double elapsed_ns = static_cast<long double>(ns) - part.anchor.host_ns;
  Store<uint64_t>(field, part.anchor.ticks + std::llround(elapsed_ns * part.info.counter_hz / 1e9));
}

void ProfWriter::FoldRecord(uint32_t device, Channel channel, std::span<uint8_t> record) {
  const auto fold = [&](size_t offset) { FoldDrift(device, &record[offset]); };
  if (channel == Channel::kTrack || channel == Channel::kHwtsLog || channel == Channel::kStarsLog) {
    fold(offsetof(wire::StarsHead, ticks));
  } else if (channel == Channel::kFftsPmu) {
    fold(offsetof(wire::FftsPmu, start_ticks));
    fold(offsetof(wire::FftsPmu, end_ticks));
  } else if (channel == Channel::kFftsSamples && record.size() == sizeof(wire::WideCoreSample)) {
    fold(offsetof(wire::WideCoreSample, ticks));
  } else if (record.size() == sizeof(wire::CoreSample)) {
    // The metadata says that the device's monotonic clock is the host's.
    FoldToHostTime(MonotonicClock(device), &record[offsetof(wire::CoreSample, time_ns)]);
  } else if (channel == Channel::kFrequency) {
    for (size_t at = offsetof(wire::FrequencyChanges, entries); at < record.size();
         at += sizeof(wire::FrequencyChanges::Entry)) {
      fold(at);
    }
  } else if (channel == Channel::kAicpu &&
             reporter::Is<wire::AicpuOperator>(Load<reporter::Head>(record.data()))) {
    for (const size_t offset :
         {offsetof(wire::AicpuOperator, run_start_ticks),
          offsetof(wire::AicpuOperator, run_end_ticks), offsetof(wire::AicpuOperator, submit_ticks),
          offsetof(wire::AicpuOperator, schedule_ticks),
          offsetof(wire::AicpuOperator, before_run_ticks),
          offsetof(wire::AicpuOperator, after_run_ticks)}) {
      fold(sizeof(reporter::InfoHead) + offset);
    }
  }
}

}  // namespace aclprof
