// A driver and a CANN 9.0 that have nothing to say but a recording.
#include "replay/stack.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "replay/recording.h"

namespace replay {
namespace {

constexpr std::array<uint32_t, 4> kChannels = {44, 50, 53, 132};
constexpr int kInvalidValue = 3;
constexpr int kWrongState = 30;
constexpr int kNotStarted = -4;

struct Stack {
  // These three change only on the program's main thread, while no other uses them.
  const Recording* recording = nullptr;
  std::map<int32_t, void*> hooks;
  bool reporting = false;

  std::mutex mutex;  // Guards the channels.
  std::condition_variable changed;
  std::map<uint32_t, std::string> unread;  // By started channel.
};

// Never destroyed: aclprof calls from its constructor, and at exit.
Stack& TheStack() {
  static auto* stack = new Stack;
  return *stack;
}

template <typename Result = int32_t, typename... Arguments>
void Call(Hook hook, Arguments... arguments) {
  if (void* function = TheStack().hooks[hook]) {
    reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }
}

void AnnounceDevice() {
  struct {
    uint32_t chip = 0;
    uint32_t device = 0;
    bool open = true;
  } notice;
  Call(kDeviceHook, static_cast<void*>(&notice), uint32_t{sizeof(notice)});
}

void Report(const Record& record) {
  if (!TheStack().reporting) return;
  const void* bytes = record.bytes.data();
  if (record.hook == kApiHook || record.hook == kEventHook) {
    Call(record.hook, record.flag, bytes);
  } else {
    Call(record.hook, record.flag, bytes, static_cast<uint32_t>(record.bytes.size()));
  }
}

void Log(const Record& record) {
  Stack& stack = TheStack();
  const std::lock_guard lock(stack.mutex);
  const auto channel = stack.unread.find(record.channel);
  if (channel == stack.unread.end()) return;
  channel->second += record.bytes;
  stack.changed.notify_all();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void replaySetDevice(const char* capture) {
  const Recording& recording = *(TheStack().recording = new Recording(capture));
  for (const auto& [level, type, name] : recording.type_names) {
    Call(kTypeNameHook, level, type, name.data(), name.size());
  }
  AnnounceDevice();
}

// The records keep the ids that CANN gave the strings, so a hook with another hash names nothing.
void replayRun() {
  const Recording& recording = *TheStack().recording;
  for (const std::string& text : recording.strings) {
    Call<uint64_t>(kHashHook, text.data(), text.size());
  }
  for (const Record& record : recording.records) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(record.due_ns - NowNs()));
    record.channel != 0 ? Log(record) : Report(record);
  }
}

// ---- libprofapi.so and libruntime.so ----

int32_t MsprofRegisterProfileCallback(int32_t which, void* hook, uint32_t) {
  TheStack().hooks[which] = hook;
  if (which == kDeviceHook && TheStack().recording != nullptr) AnnounceDevice();
  return 0;
}

int32_t profSetProfCommand(void* command, uint32_t) {
  constexpr size_t kTypeOffset = 280;
  constexpr uint32_t kStart = 1, kStop = 2;
  Stack& stack = TheStack();
  uint32_t type = 0;
  std::memcpy(&type, static_cast<const char*>(command) + kTypeOffset, sizeof(type));
  if (type == kStart || type == kStop) stack.reporting = type == kStart;
  if (type != kStart) return 0;
  for (const Record& record : stack.recording->at_start) Report(record);
  return 0;
}

uint64_t MsprofSysCycleTime() { return NowNs(); }

int rtProfilerTraceEx(uint64_t, uint64_t, uint16_t, void*) { return kInvalidValue; }

// ---- libascend_hal.so ----

int drvGetDevNum(uint32_t* count) {
  *count = 1;
  return 0;
}

int halGetDeviceInfo(uint32_t, int32_t module, int32_t info, int64_t* value) {
  const Recording* recording = TheStack().recording;
  if (recording == nullptr) return kInvalidValue;
  if (module == 0 && info == 13) {
    *value = recording->CounterAt(NowNs());
    return 0;
  }
  static const std::map<std::pair<int32_t, int32_t>, std::pair<const char*, double>> kAnswers = {
      {{0, 1}, {"platform_version", 256}}, {{0, 25}, {"hwts_frequency", 1000}},
      {{1, 3}, {"ai_cpu_core_num", 1}},    {{4, 3}, {"ai_core_num", 1}},
      {{4, 4}, {"aic_frequency", 1}},      {{7, 3}, {"aiv_num", 1}}};
  const auto answer = kAnswers.find({module, info});
  if (answer == kAnswers.end()) return kInvalidValue;
  *value = std::llround(recording->Info(answer->second.first) * answer->second.second);
  return 0;
}

int prof_drv_get_channels(uint32_t, uint32_t* list) {
  constexpr size_t kHeadWords = 2, kEntryWords = 10;  // An entry's id is its last word.
  list[1] = kChannels.size();
  for (size_t i = 0; i < kChannels.size(); ++i) {
    list[kHeadWords + (i + 1) * kEntryWords - 1] = kChannels[i];
  }
  return 0;
}

int prof_drv_start(uint32_t, uint32_t channel, void*) {
  if (std::count(kChannels.begin(), kChannels.end(), channel) == 0) return kInvalidValue;
  Stack& stack = TheStack();
  const std::lock_guard lock(stack.mutex);
  return stack.unread.try_emplace(channel).second ? 0 : kWrongState;
}

int prof_stop(uint32_t, uint32_t channel) {
  Stack& stack = TheStack();
  const std::lock_guard lock(stack.mutex);
  stack.changed.notify_all();
  return stack.unread.erase(channel) != 0 ? 0 : kWrongState;
}

int prof_channel_read(uint32_t, uint32_t channel, char* buffer, uint32_t size) {
  Stack& stack = TheStack();
  const std::lock_guard lock(stack.mutex);
  const auto unread = stack.unread.find(channel);
  if (unread == stack.unread.end()) return kNotStarted;
  const size_t copied = unread->second.copy(buffer, size);
  unread->second.erase(0, copied);
  return static_cast<int>(copied);
}

// `ready` has room for `capacity` pairs of a device and a channel.
int prof_channel_poll(uint32_t* ready, int capacity, int timeout_seconds) {
  Stack& stack = TheStack();
  std::unique_lock lock(stack.mutex);
  int count = 0;
  // The system clock, because ThreadSanitizer does not follow a timed wait on the steady one.
  const auto deadline = std::chrono::system_clock::now() + std::chrono::seconds(timeout_seconds);
  stack.changed.wait_until(lock, deadline, [&] {
    for (const auto& [channel, bytes] : stack.unread) {
      if (bytes.empty() || count == capacity) continue;
      *ready++ = 0;
      *ready++ = channel;
      ++count;
    }
    return count != 0 || stack.unread.empty();
  });
  return stack.unread.empty() ? kNotStarted : count;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace replay
