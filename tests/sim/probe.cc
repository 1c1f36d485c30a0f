#include "probe.h"

#include <algorithm>

namespace aclprof::test {
namespace {

Probe* the_probe = nullptr;

template <typename Lambda>
void InstallHook(int32_t which, Lambda lambda) {
  EXPECT_EQ(MsprofRegisterProfileCallback(which, reinterpret_cast<void*>(+lambda), 8), 0);
}

bool OnStarsChip() {
  int64_t version = 0;
  return halGetDeviceInfo(0, 0, 1, &version) == 0 && (version >> 8 & 0xFF) == 5;
}

// It fails, harmlessly, on a device that is closed or has the group already.
void MakeAicpuGroup(uint32_t device) {
  driver::EventGroup group{2, 1, "prof_aicpu_grp"};
  unsigned id = 0;
  if (halEschedAttachDevice(device) != 0 || halEschedCreateGrpEx(device, &group, &id) != 0) return;
  EXPECT_EQ(halEschedSubscribeEvent(device, id, 0, uint64_t{1} << 48), 0);
}

}  // namespace

Probe::Probe() {
  the_probe = this;
  InstallHook(9, [](uint32_t flag, const void* api) { return Keep(Call::kApi, flag, api, 40); });
  InstallHook(10, [](uint32_t flag, const void* e) { return Keep(Call::kEvent, flag, e, 40); });
  InstallHook(4, [](uint32_t flag, void* record, uint32_t length) {
    return Keep(Call::kCompact, flag, record, length);
  });
  InstallHook(5, [](uint32_t flag, void* record, uint32_t length) {
    return Keep(Call::kAdditional, flag, record, length);
  });
  InstallHook(11, [](uint16_t level, uint32_t type, const char* name, size_t length) {
    the_probe->type_names_[{level, type}].assign(name, length);
    return 0;
  });
  InstallHook(12, [](const char* text, size_t length) {
    const std::lock_guard lock(the_probe->mutex_);
    return the_probe->texts_.emplace(StringId({text, length}), std::string(text, length))
        .first->first;
  });
  InstallHook(13, []() -> int8_t { return 0; });
  InstallHook(16, [](void* notice, uint32_t length) {
    const Raw raw{{static_cast<const char*>(notice), length}};
    the_probe->notices_.emplace_back(raw.U32(4), raw.At<bool>(8));
    return 0;
  });
}

int32_t Probe::Keep(Call call, uint32_t flag, const void* record, uint32_t length) {
  const std::lock_guard lock(the_probe->mutex_);
  const HostRecord& kept = the_probe->records_.emplace_back(
      HostRecord{{{static_cast<const char*>(record), length}}, call, flag});
  if (call == Call::kCompact && kept.U32(4) == 804) the_probe->expanded_ = kept.At<bool>(24);
  return 0;
}

void Probe::Command(reporter::CommandType type, uint64_t switches,
                    const std::vector<uint32_t>& devices, uint64_t switches_hi) {
  reporter::Command command{switches, switches_hi, static_cast<uint32_t>(devices.size())};
  std::copy(devices.begin(), devices.end(), command.devices);
  command.type = type;
  std::for_each(devices.begin(), devices.end(), MakeAicpuGroup);
  EXPECT_EQ(profSetProfCommand(&command, 5424), 0);
}

int Probe::StartChannel(uint32_t channel, std::vector<uint32_t> config, uint32_t device) {
  driver::StartParameters parameters{0, 0, 1, config.data(),
                                     static_cast<uint32_t>(4 * config.size())};
  return prof_drv_start(device, channel, &parameters);
}

void Probe::StartTaskLog(uint32_t device) {
  EXPECT_EQ(OnStarsChip() ? StartChannel(50, {1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0}, device)
                          : StartChannel(45, {0}, device),
            0);
}

void Probe::Begin(uint64_t switches) {
  ASSERT_ACL(aclrtSetDevice(0));
  StartTaskLog();
  EXPECT_EQ(StartChannel(44, {10, 0, 0, 0, 0, 0, 1, 0x86000001, 1}), 0);
  Command(reporter::CommandType::kStart, switches);
}

std::string Probe::ReadBytes(uint32_t channel, uint32_t device) {
  std::string bytes, buffer(1 << 16, '\0');
  for (int n; (n = prof_channel_read(device, channel, buffer.data(), buffer.size())) > 0;) {
    bytes.append(buffer, 0, n);
  }
  return bytes;
}

std::vector<Raw> Probe::Read(uint32_t channel, size_t record_bytes, uint32_t device) {
  const std::string bytes = ReadBytes(channel, device);
  EXPECT_EQ(bytes.size() % record_bytes, 0);
  std::vector<Raw> records;
  for (size_t at = 0; at < bytes.size(); at += record_bytes) {
    records.push_back({bytes.substr(at, record_bytes)});
  }
  return records;
}

uint32_t Probe::LoadModel(const std::string& text) {
  uint32_t id = 0;
  EXPECT_EQ(aclmdlLoadFromMem(text.data(), text.size(), &id), 0) << aclGetRecentErrMsg();
  return id;
}

aclsimKernel* Probe::Kernel(const std::string& text) {
  aclsimKernel* kernel = nullptr;
  EXPECT_EQ(aclsimCreateKernelFromText(text.c_str(), &kernel), 0) << aclGetRecentErrMsg();
  return kernel;
}

void Probe::Run(const std::string& kernel_text, int times) {
  aclsimKernel* kernel = Kernel(kernel_text);
  for (int i = 0; i < times; ++i) ASSERT_ACL(aclsimLaunchKernel(kernel, nullptr));
  ASSERT_ACL(aclsimDestroyKernel(kernel));
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
}

std::vector<HostRecord> Probe::Host(Call call, uint16_t level, uint32_t type) const {
  std::vector<HostRecord> found;
  for (const HostRecord& record : records_) {
    if (record.call == call && record.U16(2) == level && record.U32(4) == type) {
      EXPECT_EQ(record.U16(0), 0x5A5A);
      found.push_back(record);
    }
  }
  return found;
}

std::string Probe::Text(uint64_t id) const { return texts_.contains(id) ? texts_.at(id) : "?"; }

std::pair<int, int> Probe::DecodeIds(const Raw& record) const {
  const int s = record.U16(4), t = record.U16(6), sqe = record.U16(0) >> 10;
  if (expanded_) {
    const bool swapped = sqe != 3 && sqe != 4 && (s & 0x8000) != 0;
    return swapped ? std::pair(t & 0x7FFF, (s & 0x7FFF) | (t & 0x8000)) : std::pair(s & 0x7FFF, t);
  }
  if ((s & 0x1000) != 0) return {s & 0x7FF, (t & 0x1FFF) | (s & 0xE000)};
  if ((s & 0x2000) != 0) return {t & 0x7FF, (s & 0x0FFF) | (t & 0xF000)};
  return {s & 0x7FF, t};
}

std::map<std::pair<int, int>, std::deque<std::string>> Probe::Names(uint32_t device) const {
  std::map<std::pair<uint32_t, uint64_t>, Raw> launches;  // By thread and end.
  for (const Raw& launch : Launches()) launches[{launch.U32(8), launch.U64(24)}] = launch;
  std::map<std::pair<int, int>, std::deque<std::string>> names;
  for (const Raw& track : Tracks()) {
    if (track.U16(24) != device || track.U64(32) == 98) continue;
    const auto next = launches.lower_bound({track.U32(8), track.U64(16)});
    const bool inside = next != launches.end() && next->first.first == track.U32(8) &&
                        next->second.U64(16) <= track.U64(16);
    names[{track.U16(26), track.U16(28)}].push_back(inside ? Text(next->second.U64(32)) : "");
  }
  return names;
}

std::vector<DeviceTask> Probe::Pair(const std::vector<Raw>& log, uint32_t device) const {
  const bool stars = OnStarsChip();
  auto names = Names(device);
  std::map<std::tuple<int, int, int>, int64_t> starts;
  std::vector<DeviceTask> tasks;
  for (const Raw& record : log) {
    EXPECT_EQ(record.U16(2), 0x6BD3);
    const int function = record.U16(0) & (stars ? 63 : 7);
    const auto ids = stars ? DecodeIds(record) : std::pair<int, int>(record.U32(16), record.U16(6));
    const int context = function >= 34 ? record.U16(18) : DeviceTask::kWhole;
    int64_t& start = starts[{ids.first, ids.second, context}];
    if (function % 2 == 0) {
      start = record.At<int64_t>(8);
      continue;
    }
    std::deque<std::string>& queue = names[ids];
    tasks.push_back({ids.first, ids.second, context, start, record.At<int64_t>(8),
                     queue.empty() ? "" : queue.front()});
    if (queue.size() > 1 && context == DeviceTask::kWhole) queue.pop_front();
  }
  return tasks;
}

std::vector<DeviceTask> Probe::ReadTasks(uint32_t device) const {
  return Pair(Read(OnStarsChip() ? 50 : 45, 64, device), device);
}

std::vector<DeviceTask> Probe::Named(std::vector<DeviceTask> tasks) {
  std::erase_if(tasks, [](const DeviceTask& task) {
    return task.name.empty() || task.context != DeviceTask::kWhole;
  });
  return tasks;
}

}  // namespace aclprof::test
