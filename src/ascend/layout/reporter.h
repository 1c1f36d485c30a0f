// CANN's host-side reporter interface: the commands a profiler sends to producers (the runtime, the
// graph engine, HCCL) and the records they report back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascend/layout/guard.h"
#include "records/ids.h"
#include "records/operator.h"

// The call that carried a record. Types repeat, so dispatch on (call, level, type).
enum class aclprof::ReportKind : uint8_t { kApi = 0, kEvent = 1, kCompact = 2, kAdditional = 3 };

namespace aclprof::reporter {

// ---- Commands ----

// Bits of Command::switches. The low ones equal the ACL_PROF_* flags.
inline constexpr uint64_t kSwitchAclApi = 0x1;
inline constexpr uint64_t kSwitchTaskTimeL1 = 0x2;
inline constexpr uint64_t kSwitchAicoreMetrics = 0x4;
inline constexpr uint64_t kSwitchAicpu = 0x8;
inline constexpr uint64_t kSwitchL2Cache = 0x10;
inline constexpr uint64_t kSwitchHcclTrace = 0x20;
inline constexpr uint64_t kSwitchTrainingTrace = 0x40;
inline constexpr uint64_t kSwitchStamps = 0x80;
inline constexpr uint64_t kSwitchRuntimeApi = 0x100;
inline constexpr uint64_t kSwitchTaskTimeL0 = 0x800;
inline constexpr uint64_t kSwitchTaskMemory = 0x1000;
inline constexpr uint64_t kSwitchTaskTracks = 0x4000000;
inline constexpr uint64_t kSwitchLoadedModels = 0x80000000;
inline constexpr uint64_t kSwitchModelLoad = 1ULL << 63;
inline constexpr uint64_t kSwitchHiAicpuCollectives = 1ULL << 48;

enum class CommandType : uint32_t { kInit = 0, kStart = 1, kStop = 2, kFinalize = 3 };

struct Command {
  uint64_t switches;
  uint64_t switches_hi;
  uint32_t device_count;
  uint32_t devices[kMaxDevices];  // Driver ids.
  uint32_t model_id;
  CommandType type;
  uint32_t cache_flag;
  uint8_t unused[5136];
};
static_assert(sizeof(Command) == 5424 && offsetof(Command, type) == 280);

// The `which` of MsprofRegisterProfileCallback.
enum class Hook : int32_t {
  kDevice85 = 1,
  kCompact = 4,
  kAdditional = 5,
  kApi = 9,
  kEvent = 10,
  kTypeName = 11,
  kHash = 12,
  kUseCpuCounter = 13,
  kDevice = 16,
};

struct DeviceNotice {
  uint32_t chip;
  uint32_t device;
  bool open;
};
static_assert(sizeof(DeviceNotice) == 12);

// Tags of marks on a stream (rtProfilerTraceEx).
inline constexpr uint16_t kTagStart = 0;
inline constexpr uint16_t kTagEnd = 1;
inline constexpr uint16_t kTagForwardStart = 2;
inline constexpr uint16_t kTagBackwardEnd = 3;
inline constexpr uint16_t kTagIterationEnd = 4;
inline constexpr uint16_t kTagMark = 11;
inline constexpr uint16_t kTagRangeEdge = 12;
inline constexpr uint16_t kTagAllReduce = 10000;  // Plus n: even starts, odd ends.
inline constexpr uint16_t kTagDataFetch = 20000;  // Likewise.
inline constexpr uint16_t kTagStepStart = 60000;
inline constexpr uint16_t kTagStepEnd = 60001;

// ---- Records ----

using Call = ReportKind;

inline constexpr uint16_t kMagic = 0x5A5A;
inline constexpr size_t kCompactBytes = 64;
inline constexpr size_t kAdditionalBytes = 256;

// Types of ranges and events.
inline constexpr uint32_t kModelExecute = 1;
inline constexpr uint32_t kModelLoad = 2;
inline constexpr uint32_t kNodeLaunch = 5;
inline constexpr uint32_t kHcclMainStream = 0x10001;
inline constexpr uint32_t kHcclOtherStream = 0x10002;

struct Head {
  uint16_t magic;
  uint16_t level;
  uint32_t type;
  uint32_t thread;
};

struct Api {
  Head head;
  uint32_t reserved;
  uint64_t begin;
  uint64_t end;
  uint64_t item;
};
static_assert(sizeof(Api) == 40);

struct Event {
  Head head;
  uint32_t request;
  uint64_t time;
  uint64_t all_ones;  // Where an Api has its end: this tells them apart in a file.
  uint64_t item;
};
static_assert(sizeof(Event) == 40);

// Opens a compact or additional record; one of the payloads below follows.
struct InfoHead {
  Head head;
  uint32_t length;  // Can understate.
  uint64_t time;
};
static_assert(sizeof(InfoHead) == 24);

// TaskTrack::task_type. A registered type name takes precedence.
inline constexpr uint32_t kTrackAicore = 0;
inline constexpr uint32_t kTrackAicpu = 1;
inline constexpr uint32_t kTrackMemcpy = 5;
inline constexpr uint32_t kTrackModelExecute = 13;
inline constexpr uint32_t kTrackProfilerTrace = 26;
inline constexpr uint32_t kTrackStarsCommon = 50;
inline constexpr uint32_t kTrackFftsPlus = 52;
inline constexpr uint32_t kTrackAivec = 66;
inline constexpr uint32_t kTrackFlip = 98;
inline constexpr uint32_t kTrackMixAic = 108;
inline constexpr uint32_t kTrackMixAiv = 109;

using NodeKind = OperatorKind;

#pragma pack(push, 1)

// Compact payloads.

struct TaskTrack {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 802;
  uint16_t device;  // Low 12 bits; the record is not a task's if the others are set.
  uint16_t stream;
  uint16_t task;
  uint16_t flips;  // On a chip with serial numbers, `task` and this are their low and high halves.
  uint64_t task_type;
  uint64_t kernel_name;
  uint16_t blocks;  // From here on only if InfoHead::length is 40.
  uint16_t argument_bytes;
  uint8_t mix_ratio;  // Bits 0-2.
};
static_assert(offsetof(TaskTrack, blocks) == 24);

// Sent besides the TaskTrack of the same task, which says all of this and more.
struct SerialTaskTrack {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 808;
  uint16_t device;
  uint16_t reserved;
  uint32_t stream;
  uint32_t serial;
  uint32_t task_type;
  uint64_t kernel_name;
};

struct MemcpyInfo {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 801;
  uint64_t bytes;
  uint64_t destination_bytes;
  uint16_t direction;  // As aclrtMemcpyKind.
};

struct CapturedStream {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 803;
  uint16_t destroyed;
  uint16_t model_stream;
  uint16_t original_stream;
  uint16_t model;
  uint16_t device;
};

struct StreamExpansion {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 804;
  uint8_t expanded;
};

struct NodeInfo {
  static constexpr uint32_t kLevel = kLevelNode, kType = 0;
  uint64_t name;
  NodeKind kind;
  uint64_t type;
  uint32_t block_dim;  // Blocks in the low half, the second core kind's ratio in the high half.
  uint32_t flags;      // 1: HF32.
};
static_assert(sizeof(NodeInfo) == 28);

struct HcclOpInfo {
  static constexpr uint32_t kLevel = kLevelNode, kType = 10;
  uint8_t flags;  // Bit 0 relay, bit 1 retry.
  uint8_t data_type;
  uint64_t algorithm;
  uint64_t count;
  uint64_t group;
};
static_assert(sizeof(HcclOpInfo) == 26);

// Additional payloads.

struct TensorInfo {
  static constexpr uint32_t kLevel = kLevelNode, kType = 1;
  uint64_t name;
  uint32_t count;
  Tensor tensors[5];
};
static_assert(sizeof(TensorInfo) == 232);

// At kLevelHccl the name is unset and the two ids are an inclusive range.
struct ContextIds {
  static constexpr uint32_t kLevel = kLevelNode, kType = 4;
  uint64_t name;
  uint32_t count;
  uint32_t ids[55];
};
static_assert(sizeof(ContextIds) == 232);

struct FusionInfo {
  static constexpr uint32_t kLevel = kLevelNode, kType = 2;
  uint64_t name;
  uint32_t count;
  uint64_t input_bytes;
  uint64_t output_bytes;
  uint64_t weight_bytes;
  uint64_t workspace_bytes;
  uint64_t total_bytes;
  uint64_t originals[8];
};
static_assert(offsetof(FusionInfo, originals) == 52);

struct GraphIdMap {
  static constexpr uint32_t kLevel = kLevelModel, kType = 0;
  uint64_t model_name;
  uint32_t graph;
  uint32_t model;
};

struct OperatorMemory {
  static constexpr uint32_t kLevel = kLevelNode, kType = 6;
  uint64_t address;
  int64_t bytes;  // Negative for a release.
  uint64_t name;
  uint64_t total_allocated;
  uint64_t total_reserved;
  uint32_t device;
};

// A field of all ones is unset.
struct HcclTaskInfo {
  static constexpr uint32_t kLevel = kLevelHccl, kType = 0;
  uint64_t name;
  uint64_t tag;
  uint64_t group;
  uint32_t local_rank;
  uint32_t remote_rank;
  uint32_t ranks;
  uint32_t workflow;
  uint32_t plane;
  uint32_t context;
  uint64_t notify_id;
  uint32_t stage;
  uint32_t role;
  double estimated_us;
  uint64_t source;
  uint64_t destination;
  uint64_t bytes;
  uint32_t reduce_op;
  uint32_t data_type;
  uint32_t link;
  uint32_t transport;
  uint32_t rdma_kind;
  uint32_t reserved;
};
static_assert(sizeof(HcclTaskInfo) == 120 && offsetof(HcclTaskInfo, bytes) == 88);

// Followed by `tensor_count` Tensors, so the record can exceed kAdditionalBytes.
struct CapturedOperator {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 805;
  uint32_t model;
  uint32_t device;
  uint32_t stream;
  uint32_t task;
  NodeKind kind;
  uint32_t block_dim;
  uint64_t name;
  uint64_t type;
  uint64_t attributes;
  uint64_t reserved;
  uint32_t flags;
  uint32_t tensor_count;
};
static_assert(sizeof(CapturedOperator) == 64);

#pragma pack(pop)

template <typename Payload>
constexpr bool Is(const Head& head) {
  return head.level == Payload::kLevel && head.type == Payload::kType;
}

}  // namespace aclprof::reporter
