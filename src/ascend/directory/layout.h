// Which file of the vendor's raw PROF_* directory holds which records.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"
#include "records/record_sink.h"

namespace aclprof::vendor {

// host/data/<aging|unaging>.<name>.slice_<n>
struct HostFile {
  std::string_view name;
  reporter::Call call;
  uint16_t level;
  uint32_t type;
  std::string_view type_name;  // What the vendor's parser knows the record by.

  constexpr size_t record_bytes() const {
    if (call == reporter::Call::kApi) return sizeof(reporter::Api);
    return call == reporter::Call::kCompact ? reporter::kCompactBytes : reporter::kAdditionalBytes;
  }
};

template <typename Payload>
constexpr HostFile Compact(std::string_view name) {
  return {name, reporter::Call::kCompact, Payload::kLevel, Payload::kType,
          name.substr(name.find('.') + 1)};
}

template <typename Payload>
constexpr HostFile Additional(std::string_view name) {
  HostFile file = Compact<Payload>(name);
  file.call = reporter::Call::kAdditional;
  return file;
}

// Of records with equal times, earlier rows go first: a range is reported after its contents.
inline constexpr auto kHostFiles = std::to_array<HostFile>({
    Compact<reporter::StreamExpansion>("compact.expand_stream_spec"),
    Compact<reporter::CapturedStream>("compact.capture_stream_info"),
    Additional<reporter::GraphIdMap>("additional.graph_id_map"),
    Compact<reporter::TaskTrack>("compact.task_track"),
    Compact<reporter::MemcpyInfo>("compact.memcpy_info"),
    Compact<reporter::NodeInfo>("compact.node_basic_info"),
    Compact<reporter::HcclOpInfo>("compact.hccl_op_info"),
    Additional<reporter::TensorInfo>("additional.tensor_info"),
    Additional<reporter::ContextIds>("additional.context_id_info"),
    Additional<reporter::FusionInfo>("additional.fusion_op_info"),
    Additional<reporter::HcclTaskInfo>("additional.hccl_info"),
    Additional<reporter::OperatorMemory>("additional.task_memory_info"),
    Additional<reporter::CapturedOperator>("additional.capture_op_info"),
    {"api_event.data", reporter::Call::kApi, 0, 0, ""},
});

inline constexpr std::string_view kStringsFile = "additional.hash_dic";
inline constexpr std::string_view kTypeNamesFile = "additional.type_info_dic";
inline constexpr std::string_view kUserRecordsFile = "additional.msproftx";
inline constexpr std::string_view kVariableOperatorsFile = "variable.capture_op_info";

// Files that add nothing to what the analysis gives.
inline constexpr auto kRedundantHostFiles = std::to_array<std::string_view>({
    "compact.node_attr_info",
    "compact.stream_sq_info",
    "additional.logic_stream_info",
    "additional.model_exeom",
    "additional.Multi_Thread",
});

// device_<id>/data/<name>.<id>.slice_<n>. A channel is written under the first of its names.
struct DeviceFile {
  std::string_view name;
  driver::Channel channel;
};

inline constexpr auto kDeviceFiles = std::to_array<DeviceFile>({
    {"lpmFreqConv.data", driver::Channel::kFrequency},
    {"lpmInfoConv.data", driver::Channel::kFrequency},  // From CANN 9.0 on.
    {"ts_track.data", driver::Channel::kTrack},
    {"stars_soc.data", driver::Channel::kStarsLog},
    {"hwts.data", driver::Channel::kHwtsLog},
    {"ffts_profile.data", driver::Channel::kFftsPmu},
    {"ffts_profile.data", driver::Channel::kFftsSamples},
    {"aicore.data", driver::Channel::kAicorePmu},
    {"aicpu.data", driver::Channel::kAicpu},
    {"l2_cache.data", driver::Channel::kL2Cache},
    {"socpmu.data", driver::Channel::kSocPmu},
});

// A user's mark or range, in the msproftx file.
struct UserRecord {
  static constexpr uint16_t kExtended = 1;  // Of `kind`; a plain stamp has 0.
  static constexpr uint32_t kMark = 0, kPushPop = 1, kStartEnd = 2, kStreamMark = 3;

  reporter::InfoHead head;
  uint16_t kind;
  uint16_t segment;  // An extended record's message can go on in others with the same mark id.
  uint32_t reserved;
  uint16_t magic;
  uint16_t tag;
  uint32_t pid;
  uint32_t thread;
  uint32_t category;
  uint32_t event;
  int32_t payload_type;
  uint64_t payload;
  uint64_t start;
  uint64_t end;
  uint64_t mark_id;
  uint64_t domain;
  int32_t message_type;
  char message[156];
};
static_assert(sizeof(UserRecord) == 256 && offsetof(UserRecord, message) == 100);

}  // namespace aclprof::vendor
