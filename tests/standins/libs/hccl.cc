#include "hccl.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "sim/api/vendor.h"

namespace {

using namespace aclprof;
using namespace aclprof::reporter;

constexpr uint32_t kHcclModule = 3;
constexpr uint32_t kAllReduceRange = 0x70002;
constexpr uint8_t kFp16 = 3;

#define PROFAPI(symbol) reinterpret_cast<decltype(&(symbol))>(Find(#symbol))

void* Find(const char* symbol) {
  static void* const library = dlopen("libprofapi.so", RTLD_NOW);
  return dlsym(library, symbol);
}

constinit std::atomic<uint64_t> switches = 0;  // Orders nothing.

int32_t OnCommand(uint32_t /*kind*/, void* data, uint32_t /*length*/) {
  const auto& command = *static_cast<const Command*>(data);
  if (command.type == CommandType::kStop) switches &= ~command.switches;
  if (command.type != CommandType::kStart) return 0;
  switches |= command.switches;
  return PROFAPI(MsprofRegTypeInfo)(kLevelAcl, kAllReduceRange, "HcclAllReduce");
}

uint64_t IdOf(std::string_view text) { return PROFAPI(MsprofStr2Id)(text.data(), text.size()); }

Head HeadOf(uint16_t level, uint32_t type) {
  return {kMagic, level, type, static_cast<uint32_t>(gettid())};
}

// Like HCCL, this fails the collective if the profiler refuses a record.
int32_t Range(uint16_t level, uint32_t type, uint64_t begin, uint64_t end, uint64_t item) {
  const Api api{HeadOf(level, type), 0, begin, end, item};
  return PROFAPI(MsprofReportApi)(1, &api);
}

template <size_t kBytes, typename Payload>
int32_t Info(uint64_t time, const Payload& payload) {
  uint8_t record[kBytes] = {};
  aclprof::Store(record, InfoHead{HeadOf(Payload::kLevel, Payload::kType), sizeof payload, time});
  aclprof::Store(record + sizeof(InfoHead), payload);
  return kBytes == kCompactBytes ? PROFAPI(MsprofReportCompactInfo)(1, record, kBytes)
                                 : PROFAPI(MsprofReportAdditionalInfo)(1, record, kBytes);
}

int32_t Report(uint64_t count, uint64_t begin, uint64_t end) {
  const uint64_t name = IdOf("hcom_allReduce_"), group = IdOf("standin_group");
  const HcclTaskInfo task{.name = IdOf("Memcpy"),
                          .tag = group,
                          .group = group,
                          .ranks = 1,
                          .context = kNoContext,
                          .notify_id = UINT64_MAX,
                          .bytes = 2 * count,
                          .reduce_op = UINT32_MAX,
                          .data_type = UINT32_MAX,
                          .rdma_kind = UINT32_MAX};
  return Range(kLevelHccl, kHcclMainStream, begin + 1, end, task.name) |
         Info<kAdditionalBytes>(end, task) | Range(kLevelAcl, kAllReduceRange, begin, end + 1, 0) |
         Range(kLevelNode, kNodeLaunch, begin, end + 1, name) |
         Info<kCompactBytes>(end + 1, NodeInfo{name, NodeKind::kHccl, name}) |
         Info<kCompactBytes>(end + 1, HcclOpInfo{0, kFp16, IdOf("MESH"), count, group});
}

}  // namespace

aclError HcclStandinAllReduce(uint64_t count, aclrtStream stream) {
  static const int32_t registered = PROFAPI(MsprofRegisterCallback)(kHcclModule, OnCommand);
  constexpr uint64_t kNeeds = kSwitchAclApi | kSwitchTaskTimeL0;
  const bool reported = (switches & kNeeds) == kNeeds;
  std::vector<uint16_t> data(count + 1);
  const uint64_t begin = reported ? PROFAPI(MsprofSysCycleTime)() : 0;
  const aclError result = aclrtMemcpyAsync(data.data(), 2 * count, data.data(), 2 * count,
                                           ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  if (result != ACL_SUCCESS || !reported) return result;
  const bool failed = registered != 0 || Report(count, begin, PROFAPI(MsprofSysCycleTime)()) != 0;
  return failed ? ACL_ERROR_PROFILING_FAILURE : ACL_SUCCESS;
}
