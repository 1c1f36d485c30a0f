// The records that devices write to their profiling channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascend/layout/reporter.h"

namespace aclprof::wire {

inline constexpr uint16_t kMagic = 0x6BD3;
inline constexpr uint16_t kLastTaskId = 65534;  // Ids wrap after it, with a flip.
inline constexpr uint16_t kDestroyFlip = 0xFFFF;

#pragma pack(push, 1)

// ---- Atlas A2 and A3 ----

enum class Function : uint8_t {
  kTaskStart = 0,
  kTaskEnd = 1,
  kFusedStart = 22,
  kFusedEnd = 23,
  kSubtaskStart = 34,
  kSubtaskEnd = 35,
  kContextPmu = 40,
  kBlockPmu = 41,
  kSerialPmu = 42,
};

struct StarsHead {
  uint16_t bits;  // 0-5 function, 6-9 rolling counter, 10-15 SQE type.
  uint16_t magic;
  uint16_t stream_word;  // The two words are coded together; neither is a plain id.
  uint16_t task_word;
  uint64_t ticks;         // Reserved in a PMU record.
  uint16_t subtask_bits;  // 0-7 subtask type; 10 counter overflow in a context PMU record.
  uint16_t context;
  uint16_t ffts_bits;  // 13-15 FFTS type; in a block PMU record, 0 vector core and 1-7 core id.
  uint16_t ffts_thread;
};
static_assert(sizeof(StarsHead) == 24);

struct StarsLog {
  StarsHead head;
  uint8_t reserved[40];
};
static_assert(sizeof(StarsLog) == 64);

struct FftsPmu {
  StarsHead head;
  uint32_t reserved;
  uint16_t sub_block;
  uint16_t block;
  uint64_t cycles;
  uint64_t overflow_cycles;
  uint64_t counters[8];
  uint64_t start_ticks;
  uint64_t end_ticks;
};
static_assert(sizeof(FftsPmu) == 128 && offsetof(FftsPmu, counters) == 48);

struct SocPmu {
  uint64_t reserved;
  uint16_t task_type;
  uint16_t stream;
  uint16_t task;
  uint16_t unit;  // 1 is the L2 side.
  uint64_t counters[8];
};
static_assert(sizeof(SocPmu) == 80);

struct FrequencyChanges {
  struct Entry {
    uint64_t ticks;
    uint32_t value;
    uint32_t reserved;
  };
  uint32_t count;
  uint32_t kind;  // 0 is the AI Core's MHz; the others are voltages.
  Entry entries[55];
};
static_assert(sizeof(FrequencyChanges) == 888);

// ---- 950 ----

// It overlays a StarsHead, with the serial number in place of the two id words.
struct SerialHead {
  uint16_t bits;  // As in StarsHead.
  uint16_t magic;
  uint32_t serial;
};

struct SerialLog {
  SerialHead head;
  uint64_t ticks;
  uint8_t reserved[16];
};
static_assert(sizeof(SerialLog) == 32 && offsetof(SerialLog, ticks) == offsetof(StarsHead, ticks));

// A mixed kernel has one for each kind of core, and that of the leading kind is the master.
struct SerialPmu {
  static constexpr uint8_t kMaster = 1, kMixed = 2, kOverflow = 4;
  SerialHead head;
  uint64_t cycles;
  uint8_t context_type;
  uint8_t flags;
  uint16_t reserved0;
  uint8_t core_bits;  // 0 vector core.
  uint8_t core;
  uint16_t reserved1;
  uint16_t sub_block;
  uint16_t block;
  uint32_t reserved2;
  uint64_t counters[10];
  uint64_t start_ticks;
  uint64_t end_ticks;
};
static_assert(sizeof(SerialPmu) == 128 && offsetof(SerialPmu, counters) == 32 &&
              offsetof(SerialPmu, end_ticks) == offsetof(FftsPmu, end_ticks));

struct SerialSocPmu {
  uint8_t reserved[6];
  uint16_t unit;
  uint16_t task_type;
  uint16_t stream;
  uint32_t serial;
  uint64_t counters[8];
};
static_assert(sizeof(SerialSocPmu) == sizeof(SocPmu));

struct WideCoreSample {
  uint8_t mode;  // 0 ends the data.
  uint8_t reserved0[7];
  uint64_t counters[10];
  uint64_t cycles;
  uint64_t ticks;
  uint8_t counter_count;
  uint8_t core;
  uint8_t reserved1[6];
};
static_assert(sizeof(WideCoreSample) == 112);

// ---- 310P and 910A ----

struct HwtsLog {
  uint8_t bits;  // 0-2 kind (0 start, 1 end), 4-7 rolling counter.
  uint8_t task_type;
  uint16_t magic;
  uint16_t block;
  uint16_t task;
  uint64_t ticks;
  uint32_t stream;
  uint8_t reserved[44];
};
static_assert(sizeof(HwtsLog) == 64);

struct AicorePmu {
  uint8_t bits;  // 4-7 rolling counter.
  uint8_t reserved0[5];
  uint16_t task;
  uint64_t reserved1;
  uint64_t cycles;
  uint64_t reserved2;
  uint64_t counters[8];
  uint32_t stream;
  uint8_t reserved3[28];
};
static_assert(sizeof(AicorePmu) == 128 && offsetof(AicorePmu, stream) == 96);

// ---- Every chip ----

enum class TrackType : uint8_t {
  kMark = 10,
  kCopy = 11,
  kTaskState = 12,
  kFlip = 14,
  kBlocks = 15
};

struct TrackHead {
  uint8_t mode;
  TrackType type;
  uint16_t bytes;
  uint32_t reserved;
  uint64_t ticks;
};
inline constexpr size_t kTrackBytes = 40;

struct TrackMark {
  TrackHead head;
  uint64_t index;
  uint64_t model;
  uint16_t stream;
  uint16_t task;
  uint16_t tag;
};

struct SerialTrackMark {
  TrackHead head;
  uint64_t index;
  uint64_t model;
  uint16_t tag;
  uint16_t stream;
  uint32_t serial;
};

struct TrackTaskState {
  TrackHead head;
  uint16_t stream;
  uint16_t task;
  uint16_t task_type;  // 1 is AI CPU.
  uint8_t state;       // 1 start, 2 end.
};

struct TrackFlip {
  TrackHead head;
  uint16_t stream;
  uint16_t number;
  uint16_t reserved;
  uint16_t task;
};

struct TrackBlocks {
  TrackHead head;
  uint16_t stream;
  uint16_t task;
  uint32_t block_dim;
};

struct SerialTrackBlocks {
  TrackHead head;
  uint32_t serial;
  uint32_t block_dim;
};

struct L2Cache {
  uint16_t task_type;
  uint16_t stream;
  uint16_t task;
  uint16_t reserved;
  uint64_t counters[8];
};
static_assert(sizeof(L2Cache) == 72);

struct CoreSample {
  uint8_t mode;  // 0 ends the data.
  uint8_t reserved0[7];
  uint64_t counters[8];
  uint64_t cycles;
  uint64_t time_ns;  // On the device's monotonic clock.
  uint8_t counter_count;
  uint8_t core;
  uint8_t reserved1[6];
};
static_assert(sizeof(CoreSample) == 96);

// AI CPU channels carry additional records at kLevelAicpu, with these payloads.

struct AicpuOperator {
  static constexpr uint32_t kLevel = kLevelAicpu, kType = 0;
  uint16_t stream_word;
  uint16_t task_word;
  uint32_t reserved;
  uint64_t run_start_us;
  uint64_t run_start_ticks;
  uint64_t compute_start_us;
  uint64_t copy_start_us;
  uint64_t copy_end_us;
  uint64_t run_end_us;
  uint64_t run_end_ticks;
  uint32_t thread;
  uint32_t device;
  uint64_t submit_ticks;
  uint64_t schedule_ticks;
  uint64_t before_run_ticks;
  uint64_t after_run_ticks;
  uint32_t kernel_type;
  uint32_t dispatch_us;
  uint32_t total_us;
};
static_assert(offsetof(AicpuOperator, total_us) == 136 - 24);

struct AicpuCollective {
  static constexpr uint32_t kLevel = kLevelAicpu, kType = 10;
  reporter::HcclOpInfo op;
  uint32_t ranks;
  uint16_t stream;
  uint32_t task;
};
static_assert(offsetof(AicpuCollective, task) == 56 - 24);

struct AicpuFlip {
  static constexpr uint32_t kLevel = kLevelAicpu, kType = 11;
  uint16_t stream;
  uint16_t task;
  uint32_t number;
};

struct AicpuCollectiveEdge {
  static constexpr uint32_t kLevel = kLevelAicpu, kType = 12;
  uint16_t aicpu_stream;
  uint16_t aicpu_task;
  uint16_t stream;
  uint16_t task;
  uint16_t is_last;
};

struct AicpuCollectiveTasks {
  static constexpr uint32_t kLevel = kLevelAicpu, kType = 13;
  struct Task {  // Unused if its group is 0.
    uint64_t name;
    uint64_t tag;
    uint64_t group;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t ranks;
    uint32_t stage;
    uint64_t notify_id;
    uint64_t time;
    uint8_t reserved0[24];
    uint64_t bytes;
    uint32_t task;
    uint32_t reserved1;
    uint16_t stream;
    uint16_t plane;
    uint8_t reduce_op;
    uint8_t data_type;
    uint8_t link;
    uint8_t transport;
    uint8_t reserved2[12];
  };
  Task tasks[2];
};
static_assert(sizeof(AicpuCollectiveTasks) == 232);

#pragma pack(pop)

}  // namespace aclprof::wire
