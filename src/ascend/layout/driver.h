// The arguments and results of the Ascend driver's device and channel calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascend/layout/guard.h"
#include "records/ids.h"

enum class aclprof::ChannelId : uint32_t {
  kAicorePmu = 43,
  kTrack = 44,
  kHwtsLog = 45,
  kL2Cache = 47,
  kStarsLog = 50,
  kFftsPmu = 53,
  kFftsSamples = 54,
  kFrequency = 132,
  kSocPmu = 134,
  kAicpu = 143,
  kAicpuCustom = 144,
};

namespace aclprof::driver {

inline constexpr int kOk = 0;
inline constexpr int kInvalidValue = 3;
inline constexpr int kTimedOut = 16;
inline constexpr int kWrongState = 30;  // Started already, not started, or busy.
inline constexpr int kDeviceNotOpen = 115;
inline constexpr int kNotSupported = 0xFFFE;
inline constexpr int kError = -1;
inline constexpr int kNotStarted = -4;
inline constexpr int kChannelHeld = -10;  // By another process.
inline constexpr int kVirtualChannelHeld = -11;

// The (module, info) pairs of halGetDeviceInfo.
struct Query {
  int32_t module;
  int32_t info;
  bool operator==(const Query&) const = default;
};
inline constexpr Query kVersion{0, 1};  // The chip id is bits 8-15.
inline constexpr Query kCounter{0, 13};
inline constexpr Query kMonotonicNs{0, 14};
inline constexpr Query kHostKhz{0, 24};
inline constexpr Query kCounterKhz{0, 25};
inline constexpr Query kAiCpuCores{1, 3};
inline constexpr Query kCubeCores{4, 3};
inline constexpr Query kCubeMhz{4, 4};
inline constexpr Query kVectorCores{7, 3};

using Chip = ChipId;
using Channel = ChannelId;
inline constexpr uint32_t kMaxChannels = 160;
inline constexpr size_t kChannelRingBytes = (4 << 20) - 4096;

struct ChannelList {
  struct Entry {
    char name[32];
    uint32_t type;
    uint32_t id;
  };
  uint32_t chip_type;
  uint32_t count;
  Entry entries[kMaxChannels];
};
static_assert(sizeof(ChannelList) == 6408);

struct StartParameters {
  uint32_t peripheral;
  uint32_t period_ms;
  uint32_t real_time;
  const void* config;
  uint32_t config_bytes;
};
static_assert(sizeof(StartParameters) == 32);

struct PollEntry {
  uint32_t device;
  uint32_t channel;
};

// ---- The event groups without which a device does not profile its AI CPU ----

struct EventGroup {
  uint32_t type;
  uint32_t threads;
  char name[16];
  uint8_t reserved[12];
};
static_assert(sizeof(EventGroup) == 36);

inline constexpr uint32_t kControlCpuGroup = 2;
inline constexpr EventGroup kAicpuGroup{kControlCpuGroup, 1, "prof_aicpu_grp"};
inline constexpr EventGroup kAicpuCustomGroup{kControlCpuGroup, 1, "prof_cus_grp"};
inline constexpr uint64_t kChannelRegisteredEvent = uint64_t{1} << 48;

// ---- What StartParameters::config points to, by channel ----

struct StarsLogConfig {
  uint32_t tasks;
  uint32_t unused[5];
  uint32_t subtasks;
  uint32_t blocks;
  uint32_t sdma;
  uint32_t tag;
  uint32_t block_shrink;
};
static_assert(sizeof(StarsLogConfig) == 44);

template <size_t kEvents>
struct FftsSide {
  uint32_t type;
  uint32_t period_ms;
  uint32_t core_mask;
  uint32_t event_count;
  uint16_t events[kEvents];
};

struct FftsConfig {
  static constexpr uint32_t kPerTask = 1, kSampled = 2, kPerBlock = 4, kPerSubtask = 8;
  using Side = FftsSide<8>;
  uint32_t sides;  // Bit 0 cube, bit 1 vector.
  Side cube;
  Side vector;
  uint16_t tag;
  uint16_t partial;
};
static_assert(sizeof(FftsConfig) == 72);

struct WideFftsConfig {  // For cores with ten counters.
  using Side = FftsSide<10>;
  uint32_t sides;
  Side cube;
  Side vector;
  uint32_t tag;
  uint32_t block_shrink;
  uint32_t scale;
};
static_assert(sizeof(WideFftsConfig) == 88);

struct TrackConfig {
  uint32_t period_ms;
  uint32_t unused[5];
  uint32_t marks;
  uint32_t task_mask;
  uint32_t block_counts;
};
static_assert(sizeof(TrackConfig) == 36);

struct AicorePmuConfig {
  uint32_t sampled;
  uint32_t almost_full;
  uint32_t period_ms;
  uint32_t core_mask;
  uint32_t event_count;
  uint32_t events[8];
  uint32_t tag;
};
static_assert(sizeof(AicorePmuConfig) == 56);

struct L2CacheConfig {
  uint32_t event_count;
  uint32_t events[8];
};

struct SocPmuConfig {  // With one unit.
  uint16_t zero;
  uint16_t bytes;
  uint16_t unit;
  uint16_t unit_bytes;
  uint32_t event_count;
  uint16_t events[8];
};
static_assert(sizeof(SocPmuConfig) == 28);

struct FrequencyConfig {
  uint32_t period_ms;
  uint32_t version;
};

}  // namespace aclprof::driver
