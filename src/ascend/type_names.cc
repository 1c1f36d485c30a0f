#include "ascend/type_names.h"

#include <utility>

#include "ascend/layout/reporter.h"
#include "records/names.h"

namespace aclprof {
namespace {

std::string_view TrackTypeName(uint32_t type) {
  using namespace reporter;
  static constexpr std::pair<uint32_t, std::string_view> kNames[] = {
      {kTrackAicore, "KERNEL_AICORE"},
      {kTrackAicpu, "KERNEL_AICPU"},
      {2, "EVENT_RECORD"},
      {kTrackMemcpy, "MEMCPY_ASYNC"},
      {6, "MAINTENANCE"},
      {kTrackModelExecute, "MODEL_EXECUTE"},
      {kTrackProfilerTrace, "PROFILER_TRACE_EX"},
      {kTrackStarsCommon, "STARS_COMMON"},
      {kTrackFftsPlus, "FFTS_PLUS"},
      {kTrackAivec, "KERNEL_AIVEC"},
      {kTrackFlip, "FLIP_TASK"},
      {kTrackMixAic, "KERNEL_MIX_AIC"},
      {kTrackMixAiv, "KERNEL_MIX_AIV"},
  };
  for (const auto& [value, name] : kNames) {
    if (value == type) return name;
  }
  return {};
}

}  // namespace

std::string_view BuiltInTypeName(uint16_t level, uint32_t type) {
  using namespace reporter;
  static constexpr std::string_view kModel[] = {"", "ModelExecute", "ModelLoad", "InputCopy",
                                                "OutputCopy"};
  if (level == kLevelRuntime) return TrackTypeName(type);
  if (level == kLevelModel) return NameAt(kModel, type);
  if (level == kLevelNode && type == kNodeLaunch) return "launch";
  if (level == kLevelHccl && type == kHcclMainStream) return "master";
  if (level == kLevelHccl && type == kHcclOtherStream) return "slave";
  return {};
}

// clang-format off
std::string_view SqeTypeName(uint32_t type) {
  static constexpr std::string_view kNames[] = {
      "AI_CORE", "AI_CPU", "AIV_SQE", "PLACE_HOLDER_SQE", "EVENT_RECORD_SQE", "EVENT_WAIT_SQE",
      "NOTIFY_RECORD_SQE", "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "VQ6_SQE", "TOF_SQE", "SDMA_SQE",
      "VPC_SQE", "JPEGE_SQE", "JPEGD_SQE", "DSA_SQE", "ROCCE_SQE", "PCIE_DMA_SQE", "HOST_CPU_SQE",
      "CDQM_SQE", "C_CORE_SQE"};
  return NameAt(kNames, type);
}

std::string_view SerialSqeTypeName(uint32_t type) {
  static constexpr std::string_view kNames[] = {
      "AI_CORE", "AIV_SQE", "FUSION", "PLACE_HOLDER_SQE", "AICPU_H", "AICPU_D", "NOTIFY_RECORD_SQE",
      "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "UBDMA", "ASYNCDMA", "SDMA_SQE", "VPC_SQE", "JPEGE_SQE",
      "JPEGD_SQE", "CMO_SQE", "CCU_SQE", "", "", "", "CONDITION_SQE", "END_SQE"};
  return NameAt(kNames, type);
}

std::string_view SubtaskTypeName(uint32_t type) {
  static constexpr std::string_view kNames[] = {
      "AIC", "AIV", "", "Notify Wait", "Notify Record", "Write Value", "MIX_AIC", "MIX_AIV", "SDMA",
      "Data Context", "Invalidate Data Context", "Writeback Data Context", "AI_CPU", "Load Context",
      "", "DSA"};
  return NameAt(kNames, type);
}
// clang-format on

}  // namespace aclprof
