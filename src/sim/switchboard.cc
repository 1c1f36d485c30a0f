#include "sim/switchboard.h"

#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/clock.h"

namespace aclprof::sim::switchboard {
namespace {

using reporter::Command;
using reporter::CommandType;
using reporter::Hook;

constexpr uint32_t kCommandKind = 1;
constexpr uint32_t kFinalizeKind = 3;
constexpr uint32_t kInitWithoutConfiguration = 0xFF;

struct Board {
  std::mutex mutex;
  std::vector<std::pair<uint32_t, Producer>> producers;  // In the order in which they start.
  std::map<uint32_t, Command> running;                   // The START in force on each device.
  std::set<uint32_t> open_devices;
  std::set<uint32_t> loaded_models;
  std::unordered_map<uint64_t, std::string> texts;
  ControlHook control = nullptr;
  bool initialised = false;
};

Board& TheBoard() {
  static Board* const board = [] {
    const auto unlock = [] { TheBoard().mutex.unlock(); };
    pthread_atfork([] { TheBoard().mutex.lock(); }, unlock, unlock);
    return new Board;
  }();
  return *board;
}

// Runs `function` on the board, under its lock.
template <typename Function>
auto WithBoard(Function function) {
  Board& board = TheBoard();
  const std::lock_guard lock(board.mutex);
  return function(board);
}

void Remember(const Command& command, std::map<uint32_t, Command>& running) {
  for (uint32_t i = 0; i < std::min(command.device_count, kMaxDevices); ++i) {
    const uint32_t device = command.devices[i];
    Command& start = running[device];
    if (command.type == CommandType::kStart) {
      start = {.switches = start.switches | command.switches,
               .switches_hi = start.switches_hi | command.switches_hi,
               .device_count = 1,
               .devices = {device},
               .model_id = command.model_id,
               .type = CommandType::kStart,
               .cache_flag = command.cache_flag};
    } else if (command.type == CommandType::kStop) {
      start.switches &= ~command.switches;
      start.switches_hi &= ~command.switches_hi;
    }
    if (start.switches == 0 && start.switches_hi == 0) running.erase(device);
  }
}

void Deliver(Producer producer, Command command) {
  producer(kCommandKind, &command, sizeof command);
}

void NotifyDeviceHook(uint32_t device, bool open) {
  reporter::DeviceNotice notice{.chip = 0, .device = device, .open = open};
  if (auto* hook = HookOf<int32_t(void*, uint32_t)>(Hook::kDevice)) hook(&notice, sizeof notice);
}

}  // namespace

constinit HookTable g_hooks{};

bool SetHook(Hook which, void* hook) {
  if (static_cast<size_t>(which) >= g_hooks.size()) return false;
  g_hooks[static_cast<size_t>(which)].store(hook, std::memory_order_release);
  return true;
}

void ReplayDevices() {
  for (const uint32_t device : WithBoard([](Board& board) { return board.open_devices; })) {
    NotifyDeviceHook(device, true);
  }
}

bool SetControlHook(ControlHook hook) {
  return WithBoard([&](Board& board) {
    if (!board.initialised) board.control = hook;
    return !board.initialised;
  });
}

void SendCommand(const Command& command) {
  auto producers = WithBoard([&](Board& board) {
    Remember(command, board.running);
    return board.producers;
  });
  for (const auto& [module, producer] : producers) Deliver(producer, command);
}

const char* TextOf(uint64_t id) {
  return WithBoard([&](Board& board) {
    const auto found = board.texts.find(id);
    return found == board.texts.end() ? "" : found->second.c_str();
  });
}

void AddProducer(uint32_t module, Producer producer) {
  const auto running = WithBoard([&](Board& board) {
    auto& all = board.producers;
    all.emplace(module == kRuntimeModule ? all.begin() : all.end(), module, producer);
    return board.running;
  });
  if (running.empty()) return;
  Deliver(producer, {.model_id = kNoModel, .type = CommandType::kInit});
  for (const auto& [device, start] : running) Deliver(producer, start);
}

void AnnounceInit() {
  const ControlHook control = WithBoard([](Board& board) {
    board.initialised = true;
    return board.control;
  });
  if (control != nullptr) control(kInitWithoutConfiguration, nullptr, 0);
}

void AnnounceFinalize() {
  const ControlHook control = WithBoard([](Board& board) { return board.control; });
  if (control != nullptr) control(kFinalizeKind, nullptr, 0);
}

void AnnounceDevice(uint32_t device, bool open) {
  WithBoard([&](Board& board) {
    return open ? board.open_devices.insert(device).second : board.open_devices.erase(device) != 0;
  });
  NotifyDeviceHook(device, open);
}

void SetModelLoaded(uint32_t model, bool loaded) {
  WithBoard([&](Board& board) {
    return loaded ? board.loaded_models.insert(model).second
                  : board.loaded_models.erase(model) != 0;
  });
}

bool IsModelLoaded(uint32_t model) {
  return WithBoard([&](Board& board) { return board.loaded_models.contains(model); });
}

void NameType(uint16_t level, uint32_t type, const char* name) {
  if (auto* hook = HookOf<int32_t(uint16_t, uint32_t, const char*, size_t)>(Hook::kTypeName)) {
    hook(level, type, name, std::string_view(name).size());
  }
}

uint64_t IdOf(std::string_view text) {
  const uint64_t id = StringId(text);
  if (text.empty()) return id;
  WithBoard([&](Board& board) { board.texts.try_emplace(id, text); });
  if (auto* hook = HookOf<uint64_t(const char*, size_t)>(Hook::kHash)) {
    hook(text.data(), text.size());
  }
  return id;
}

bool UsesCpuCounter() {
  static const bool use_counter = [] {
    auto* hook = HookOf<int8_t()>(Hook::kUseCpuCounter);
    return hook == nullptr || hook() != 0;
  }();
  return use_counter;
}

uint64_t Timestamp() { return UsesCpuCounter() ? CpuCounter() : HostNs(); }

}  // namespace aclprof::sim::switchboard
