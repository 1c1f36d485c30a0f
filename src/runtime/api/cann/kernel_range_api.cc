// A program describes its own kernels. We report the description as CANN reports an operator's, so
// the join names the tasks launched inside the range.
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "acl/acl_prof.h"
#include "collector/process_dictionary.h"
#include "hal/ascend/graph_filter.h"
#include "hal/ascend/report_hooks.h"
#include "hal/ascend/stream_capture.h"
#include "runtime/engine/errors.h"

namespace aclprof {
namespace {

constexpr size_t kMaxKernelRanges = 1024;
constexpr uint32_t kMaxKernelTensors = 4096;
constexpr uint32_t kOneShot = 1;

struct KernelRange {
  uint64_t begin;
  bool in_graph;
  reporter::NodeInfo node;
  std::vector<Tensor> tensors;
};

using KernelRanges = PerThread<std::vector<KernelRange>>;

uint64_t ReporterTime() {
  const Cann* cann = Cann::Attached();
  return cann != nullptr ? cann->symbols().reporter_time() : 0;
}

// A graph's description is needed even if nothing records now: a later START replays its tracks.
void ReportRecord(const KernelRange& range, reporter::Call call, Bytes record) {
  const ReportHooks& hooks = GetReportHooks();
  if (range.in_graph) {
    KeepReport(ThisThreadRing::GetOrThrow().graph(), call, record);
  } else if (call == reporter::Call::kApi) {
    const auto api = Load<reporter::Api>(record.data());
    hooks.api(kOneShot, &api);
  } else {
    const auto hook = call == reporter::Call::kCompact ? hooks.compact : hooks.additional;
    hook(kOneShot, record.data(), record.size());
  }
}

template <typename Payload>
void ReportDetail(const KernelRange& range, reporter::Call call, uint32_t thread, uint64_t time,
                  const Payload& payload) {
  uint8_t record[reporter::kAdditionalBytes] = {};
  Store(record,
        reporter::InfoHead{
            {reporter::kMagic, Payload::kLevel, Payload::kType, thread}, sizeof(payload), time});
  Store(record + sizeof(reporter::InfoHead), payload);
  const bool compact = call == reporter::Call::kCompact;
  ReportRecord(range, call, {record, compact ? reporter::kCompactBytes : sizeof(record)});
}

void ReportKernel(const KernelRange& range) {
  const uint64_t end = ReporterTime();
  const auto thread = static_cast<uint32_t>(gettid());
  ReportDetail(range, reporter::Call::kCompact, thread, end, range.node);
  for (std::span rest(range.tensors); !rest.empty();) {
    reporter::TensorInfo info{.name = range.node.name};
    info.count = std::min(rest.size(), std::size(info.tensors));
    std::copy_n(rest.begin(), uint32_t{info.count}, info.tensors);
    rest = rest.subspan(info.count);
    ReportDetail(range, reporter::Call::kAdditional, thread, end, info);
  }
  const reporter::Api launch{{reporter::kMagic, kLevelNode, reporter::kNodeLaunch, thread},
                             0,
                             range.begin,
                             end,
                             range.node.name};
  ReportRecord(range, reporter::Call::kApi, BytesOf(launch));
}

absl::Status PushKernelRange(const aclprofEventAttributes* attributes) {
  if (attributes == nullptr) return absl::InvalidArgumentError("the attributes are null");
  if (attributes->messageType != ACL_PROF_MESSAGE_TYPE_TENSOR_INFO) {
    return AclError(kStampFailure, "the message type is unknown");
  }
  const aclprofTensorInfo* info = attributes->message.tensorInfo;
  if (info == nullptr || (info->tensorNum != 0 && info->tensors == nullptr)) {
    return absl::InvalidArgumentError("the tensor info or its tensors are null");
  }
  std::vector<KernelRange>& ranges = KernelRanges::GetOrThrow();
  if (info->tensorNum > kMaxKernelTensors || ranges.size() == kMaxKernelRanges) {
    return AclError(kStampFailure, "the limits are 4,096 tensors and 1,024 nested ranges");
  }
  KernelRange range{.in_graph = IsBeingCaptured(info->stream),
                    .node = {.name = info->opNameId,
                             .kind = static_cast<reporter::NodeKind>(info->kernelType),
                             .type = info->opTypeId,
                             .block_dim = info->blockNums}};
  for (const aclprofTensor& given : std::span(info->tensors, info->tensorNum)) {
    Tensor tensor{given.type, given.format, given.dataType};
    for (size_t i = 0; i < std::min<size_t>(given.shapeDim, std::size(given.shape)); ++i) {
      tensor.shape[i] = given.shape[i];
    }
    range.tensors.push_back(tensor);
  }
  range.begin = ReporterTime();
  ranges.push_back(std::move(range));
  return absl::OkStatus();
}

}  // namespace
}  // namespace aclprof

using namespace aclprof;

uint64_t aclprofStr2Id(const char* message) {
  return ProcessDictionary::Get().AddString(message != nullptr ? message : "");
}

aclError aclprofRangePushEx(aclprofEventAttributes* attr) {
  return AbiCall("aclprofRangePushEx", [&] { return PushKernelRange(attr); });
}

aclError aclprofRangePop() {
  return AbiCall("aclprofRangePop", [] {
    std::vector<KernelRange>& ranges = KernelRanges::GetOrThrow();
    if (ranges.empty()) return absl::InvalidArgumentError("this thread has no range pushed");
    const KernelRange range = std::move(ranges.back());
    ranges.pop_back();
    ReportKernel(range);
    return absl::OkStatus();
  });
}
