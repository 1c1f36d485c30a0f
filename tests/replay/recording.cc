#include "replay/recording.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace replay {
namespace {

namespace fs = std::filesystem;

// Time for the program to subscribe. If it takes longer, the first records are merely late.
constexpr int64_t kLeadNs = 100'000'000;

std::string Contents(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

// What follows `key:` or `"key":`, from its first digit on.
std::string After(const std::string& text, const std::string& key) {
  return text.substr(text.find_first_of("0123456789", text.find(key)));
}

// Each stream's slices, joined.
std::map<std::string, std::string> Streams(const fs::path& data) {
  std::map<std::pair<std::string, int>, fs::path> slices;
  for (const fs::path& path : fs::directory_iterator(data)) {
    const std::string suffix = path.extension();
    if (suffix.starts_with(".slice_")) slices[{path.stem(), std::stoi(suffix.substr(7))}] = path;
  }
  std::map<std::string, std::string> streams;
  for (const auto& [key, path] : slices) streams[key.first] += Contents(path);
  return streams;
}

bool Has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

int64_t WordAt(const std::string& record, size_t offset) {
  int64_t word = 0;
  std::memcpy(&word, &record[offset], sizeof(word));
  return word;
}

}  // namespace

int64_t NowNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

int64_t Recording::Clock::NsAt(int64_t at) const {
  return ns + std::llround(static_cast<double>(at - ticks) * 1000 / mhz);
}

Recording::Recording(const fs::path& root) : info_(Contents(root / "device_0/info.json.0")) {
  // This log pairs the host's counter with the device's, whatever the error between the two was.
  const std::string pairing = Contents(root / "device_0/host_start.log.0");
  const std::string start = Contents(root / "device_0/start_info.0");
  const int64_t paired_ns = NowNs() + kLeadNs + std::stoll(After(pairing, "clock_monotonic_raw")) -
                            std::stoll(After(start, "clockMonotonicRaw"));
  host_ = {std::stoll(After(pairing, "cntvct:")), paired_ns, Info("Frequency")};
  device_ = {std::stoll(After(Contents(root / "device_0/dev_start.log.0"), "cntvct:")),
             host_.NsAt(host_.ticks + std::stoll(After(pairing, "cntvct_diff"))),
             Info("hwts_frequency")};

  ReadDictionaries(root / "host/data");
  for (const auto& [name, bytes] : Streams(root / "host/data")) {
    if (!name.ends_with("_dic")) ReadReports(name, bytes);
  }
  for (const auto& [name, bytes] : Streams(root / "device_0/data")) ReadChannel(name, bytes);
  std::stable_sort(records.begin(), records.end(),
                   [](const Record& a, const Record& b) { return a.due_ns < b.due_ns; });
}

double Recording::Info(const std::string& key) const {
  return std::stod(After(info_, '"' + key + '"'));
}

int64_t Recording::CounterAt(int64_t ns) const {
  return device_.ticks + std::llround(static_cast<double>(ns - device_.ns) * device_.mhz / 1000);
}

void Recording::ReadDictionaries(const fs::path& data) {
  const auto streams = Streams(data);
  std::istringstream hashes(streams.at("unaging.additional.hash_dic"));
  for (std::string line; std::getline(hashes, line);) {
    strings.push_back(line.substr(line.find(':') + 1));
  }
  std::istringstream types(streams.at("unaging.additional.type_info_dic"));
  for (std::string line; std::getline(types, line);) {
    type_names.push_back({static_cast<uint16_t>(std::stoul(line)),
                          static_cast<uint32_t>(std::stoul(line.substr(line.find('_') + 1))),
                          line.substr(line.find(':') + 1)});
  }
}

void Recording::ReadReports(const std::string& name, const std::string& bytes) {
  constexpr size_t kTime = 16, kEnd = 24;
  const Hook hook = Has(name, ".api_event.") ? kApiHook
                    : Has(name, ".compact.") ? kCompactHook
                                             : kAdditionalHook;
  const size_t size = hook == kApiHook ? 40 : hook == kCompactHook ? 64 : 256;
  for (size_t at = 0; at < bytes.size(); at += size) {
    Record record{
        .hook = hook, .flag = name.starts_with("aging."), .bytes = bytes.substr(at, size)};
    const auto move_to_present = [&](size_t offset) {
      record.due_ns = host_.NsAt(WordAt(record.bytes, offset));
      std::memcpy(&record.bytes[offset], &record.due_ns, sizeof(record.due_ns));
    };
    if (hook == kApiHook && WordAt(record.bytes, kEnd) == -1) record.hook = kEventHook;
    move_to_present(kTime);
    if (record.hook == kApiHook) move_to_present(kEnd);
    (Has(name, "expand_stream_spec") ? at_start : records).push_back(std::move(record));
  }
}

void Recording::ReadChannel(const std::string& name, const std::string& bytes) {
  struct Layout {
    uint32_t channel;
    size_t size;
    size_t time_offset;
  };
  const std::map<std::string, Layout> layouts = {{"ts_track.data.0", {44, 40, 8}},
                                                 {"stars_soc.data.0", {50, 64, 8}},
                                                 {"ffts_profile.data.0", {53, 128, 120}},
                                                 {"lpmInfoConv.data.0", {132, 888, 8}}};
  const Layout& layout = layouts.at(name);
  int64_t due_ns = INT64_MIN;
  for (size_t at = 0; at < bytes.size(); at += layout.size) {
    const std::string record = bytes.substr(at, layout.size);
    due_ns = std::max(due_ns, device_.NsAt(WordAt(record, layout.time_offset)));  // Keeps order.
    records.push_back({.due_ns = due_ns, .channel = layout.channel, .bytes = record});
  }
}

}  // namespace replay
