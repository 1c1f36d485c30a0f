#include "ascend/directory/prof_reader.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ascend/directory/dictionaries.h"
#include "ascend/directory/feeds.h"
#include "ascend/directory/metadata.h"
#include "base/text.h"

namespace aclprof {
namespace vendor {
namespace {

// How much time each round of the merge covers.
constexpr int64_t kRoundNs = 5'000'000;
// A task can be launched this long before it runs and still be named in a time window.
constexpr int64_t kWindowMarginNs = 10'000'000'000;
// From the first launch to the first task of a device without an anchor. Generous, because a task
// that seems to precede its launch loses its name.
constexpr int64_t kGuessedDelayNs = 100'000'000;

// A part's streams, from which each reader takes its own.
class Folder {
 public:
  Folder(const std::filesystem::path& part, RecordSink& sink)
      : streams_(ListStreams(part)), name_(part.filename()), sink_(sink) {}

  std::optional<SliceReader> Take(const std::string& name) {
    auto stream = streams_.extract(name);
    if (stream.empty()) return std::nullopt;
    taken_bytes_ += TotalBytes(stream.mapped());
    return SliceReader(std::move(stream.mapped()), sink_);
  }

  void Skip(const std::string& name) { streams_.erase(name); }

  // Names what nobody took, and returns the size of the rest.
  uint64_t Close() {
    std::vector<std::string> names;
    for (const auto& [name, slices] : streams_) {
      if (TotalBytes(slices) != 0) names.push_back(name);
    }
    if (!names.empty()) {
      sink_.OnNote(absl::StrCat(name_, "/data: no decoder for ", absl::StrJoin(names, ", ")));
    }
    return taken_bytes_;
  }

 private:
  std::map<std::string, Slices> streams_;
  std::string name_;
  RecordSink& sink_;
  uint64_t taken_bytes_ = 0;
};

// One pass over a directory.
class Merge {
 public:
  Merge(const std::filesystem::path& root, const Metadata& metadata, RecordSink& sink)
      : sink_(sink), host_(metadata.host_anchor) {
    sink.OnCapture(metadata.capture);
    for (const std::string& note : metadata.damage) sink.OnNote(note);
    if (metadata.unread_devices != 0) sink.OnLoss(Loss::kUnreadableParts, metadata.unread_devices);
    ClockAnchor anchor = metadata.host_anchor;
    sink.OnAnchor(anchor);
    anchor.clock = kStampClock;
    sink.OnAnchor(anchor);
    OpenHost(root / "host");
    for (const DevicePart& part : metadata.devices) OpenDevice(part, metadata.host_anchor);
  }

  bool empty() const { return DueNs() == kNeverNs; }

  void Run(const ReadOptions& options) {
    const int64_t first_ns = AddNs(options.begin_ns, -kWindowMarginNs);
    const int64_t last_ns = AddNs(options.end_ns, kWindowMarginNs);
    int64_t given_ns = INT64_MIN;
    for (int64_t due_ns = DueNs(); due_ns != kNeverNs && due_ns <= last_ns; due_ns = DueNs()) {
      if (due_ns > given_ns && given_ns != INT64_MIN) sink_.OnProgress(given_ns);
      given_ns = std::min(AddNs(due_ns, kRoundNs), kNeverNs - 1);
      const bool skim = given_ns < first_ns;
      host_.GiveUpTo(given_ns, skim, sink_);
      NoteMissingStrings();
      for (DeviceFeed& device : devices_) device.GiveUpTo(given_ns, skim, sink_);
      if (options.on_progress && !options.on_progress(ShareRead())) return;
    }
  }

 private:
  static int64_t AddNs(int64_t a, int64_t b) {
    return static_cast<int64_t>(std::clamp<__int128>(__int128{a} + b, INT64_MIN, INT64_MAX));
  }

  // A run that names nothing needs no dictionary.
  void NoteMissingStrings() {
    if (!may_lack_strings_ || !host_.gave_names()) return;
    may_lack_strings_ = false;
    sink_.OnNote(
        "host/data/unaging.additional.hash_dic: missing or empty; operators have no names");
  }

  void OpenHost(const std::filesystem::path& part) {
    Folder folder(part, sink_);
    bool has_strings = false;
    for (const bool persistent : {true, false}) {
      const char* prefix = persistent ? "unaging." : "aging.";
      const auto take = [&](std::string_view name) {
        return folder.Take(absl::StrCat(prefix, Absl(name)));
      };
      if (auto slices = take(kStringsFile)) has_strings |= ReadStrings(*std::move(slices), sink_);
      if (auto slices = take(kTypeNamesFile)) ReadTypeNames(*std::move(slices), sink_);
      if (auto slices = take(kVariableOperatorsFile)) {
        ReadVariableOperators(*std::move(slices), sink_);
      }
      if (auto slices = take(kUserRecordsFile)) host_.AddUserRecords(*std::move(slices));
      for (const HostFile& file : kHostFiles) {
        if (auto slices = take(file.name)) host_.Add(file, persistent, *std::move(slices));
      }
      for (const std::string_view name : kRedundantHostFiles) {
        folder.Skip(absl::StrCat(prefix, Absl(name)));
      }
    }
    host_.Start();
    may_lack_strings_ = !has_strings;
    total_bytes_ += folder.Close();
  }

  void OpenDevice(const DevicePart& part, const ClockAnchor& host_anchor) {
    Folder folder(part.directory, sink_);
    DeviceFeed& feed = devices_.emplace_back(part.info);
    for (const DeviceFile& file : kDeviceFiles) {
      if (file.channel == driver::Channel::kFftsPmu && part.info.sample_period_ms != 0) continue;
      if (auto slices = folder.Take(absl::StrCat(Absl(file.name), ".", part.info.id))) {
        feed.Add(file.channel, *std::move(slices));
      }
    }
    bool sampled = part.info.sample_period_ms != 0;
    for (const SampleChannel* channel : SampleChannels()) {
      if (auto slices = folder.Take(absl::StrCat(Absl(channel->file), ".", part.info.id))) {
        feed.Add(channel->id, *std::move(slices), part.sample_origin);
        sampled = true;
      }
    }
    ClockAnchor anchor = part.anchor;
    if (!part.anchored) {
      anchor.ticks = feed.FirstTaskTicks();
      anchor.host_ns = AddNs(host_.FirstLaunchNs().value_or(anchor.host_ns), kGuessedDelayNs);
    }
    feed.Start(anchor, part.sample_anchor, host_anchor);
    sink_.OnDevice(part.info);
    sink_.OnAnchor(anchor);
    if (sampled && part.sample_anchor) sink_.OnAnchor(*part.sample_anchor);
    total_bytes_ += folder.Close();
  }

  int64_t DueNs() const {
    int64_t due_ns = host_.DueNs();
    for (const DeviceFeed& device : devices_) due_ns = std::min(due_ns, device.DueNs());
    return due_ns;
  }

  double ShareRead() const {
    uint64_t read = host_.bytes_read();
    for (const DeviceFeed& device : devices_) read += device.bytes_read();
    return static_cast<double>(read) / static_cast<double>(total_bytes_ + 1);
  }

  RecordSink& sink_;
  HostFeed host_;
  std::deque<DeviceFeed> devices_;
  uint64_t total_bytes_ = 0;
  bool may_lack_strings_ = false;
};

class ProfDirectory final : public RecordSource {
 public:
  explicit ProfDirectory(std::filesystem::path root)
      : root_(std::move(root)), metadata_(ReadMetadata(root_)) {
    for (const DevicePart& part : metadata_.devices) devices_.push_back(part.info);
  }

  const CaptureInfo& info() const override { return metadata_.capture; }
  const std::vector<DeviceInfo>& devices() const override { return devices_; }

  absl::Status Read(RecordSink& sink, const ReadOptions& options) override {
    Merge merge(root_, metadata_, sink);
    if (merge.empty()) {
      return absl::DataLossError(absl::StrCat(root_.native(), " holds no record that can be read"));
    }
    merge.Run(options);
    return absl::OkStatus();
  }

 private:
  std::filesystem::path root_;
  Metadata metadata_;
  std::vector<DeviceInfo> devices_;
};

}  // namespace
}  // namespace vendor

bool IsProfDirectory(const std::filesystem::path& directory) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if ((name == "host" || name.starts_with("device_")) &&
        std::filesystem::is_directory(entry->path() / "data", error)) {
      return true;
    }
  }
  return false;
}

absl::StatusOr<std::unique_ptr<RecordSource>> OpenProfDirectory(
    const std::filesystem::path& directory) {
  if (!IsProfDirectory(directory)) {
    return absl::NotFoundError(
        absl::StrCat(directory.native(), " has no host/data or device_<id>/data folder"));
  }
  return std::make_unique<vendor::ProfDirectory>(directory);
}

}  // namespace aclprof
