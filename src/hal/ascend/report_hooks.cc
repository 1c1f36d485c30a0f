// Every hook returns 0, even when it drops a record: HCCL turns anything else into a failed
// collective, and the graph engine into a failed load.
#include "hal/ascend/report_hooks.h"

#include <algorithm>

#include "collector/process_dictionary.h"
#include "collector/thread_ring.h"
#include "hal/ascend/graph_filter.h"

namespace aclprof {
namespace {

using reporter::Call;

// Returns whether the record went to the dictionary, as part of a graph.
bool FileReport(Call call, uint32_t flag, const void* record, size_t bytes) {
  if (flag != 0 && g_gates.reports.load(std::memory_order_relaxed) == nullptr) return false;
  ThreadRing* ring = ThisThreadRing::Get();
  if (ring == nullptr) {
    CountLossAt(g_gates.reports, Loss::kReportsDropped);
    return false;
  }
  const Bytes whole(static_cast<const uint8_t*>(record), bytes);
  if (DescribesGraph(ring->graph(), call, flag == 0, whole)) {
    KeepReport(ring->graph(), call, whole);
    return true;
  }
  ring->Report(call, record, bytes);
  return false;
}

[[gnu::noinline]] int32_t RecordSlowly(Call call, uint32_t flag, const void* record, size_t bytes) {
  FileReport(call, flag, record, bytes);
  return 0;
}

int32_t Record(Call call, uint32_t flag, const void* record, size_t bytes) {
  const PagePool* pool = g_gates.reports.load(std::memory_order_relaxed);
  ThreadRing* ring = ThisThreadRing::Peek();
  if (flag != 0 && ring != nullptr && ring->graph().idle && bytes <= reporter::kAdditionalBytes &&
      ring->TryReport(pool, call, record, bytes)) [[likely]] {
    return 0;
  }
  return RecordSlowly(call, flag, record, bytes);
}

[[gnu::noinline]] int32_t RecordAndObserve(uint32_t flag, const reporter::Api& api,
                                           void (*observer)(uint64_t)) {
  const bool of_graph = FileReport(Call::kApi, flag, &api, sizeof(api));
  if (!of_graph && api.head.level == kLevelNode && api.head.type == reporter::kNodeLaunch) {
    observer(api.item);
  }
  return 0;
}

[[gnu::flatten]] int32_t OnApi(uint32_t flag, const reporter::Api* api) {
  if (api == nullptr) [[unlikely]]
    return 0;
  if (auto* observer = g_launch_observer.load(std::memory_order_relaxed)) [[unlikely]] {
    return RecordAndObserve(flag, *api, observer);
  }
  return Record(Call::kApi, flag, api, sizeof(*api));
}

[[gnu::flatten]] int32_t OnEvent(uint32_t flag, const reporter::Event* event) {
  return event == nullptr ? 0 : Record(Call::kEvent, flag, event, sizeof(*event));
}

// It says how to decode every device record of the run, so it must never be dropped or skipped.
[[gnu::cold, gnu::noinline]] int32_t KeepStreamExpansion(const uint8_t* record) {
  uint8_t timeless[sizeof(reporter::InfoHead) + sizeof(reporter::StreamExpansion)];
  std::memcpy(timeless, record, sizeof(timeless));
  auto head = Load<reporter::InfoHead>(record);
  head.head.thread = head.time = 0;  // Each Start repeats it, and one copy will do.
  Store(timeless, head);
  GraphState alone;
  KeepReport(alone, Call::kCompact, timeless);
  return 0;
}

[[gnu::flatten]] int32_t OnCompact(uint32_t flag, const void* record, uint32_t length) {
  if (record == nullptr || length <= sizeof(reporter::InfoHead)) [[unlikely]]
    return 0;
  if (reporter::Is<reporter::StreamExpansion>(Load<reporter::Head>(record))) [[unlikely]] {
    return KeepStreamExpansion(static_cast<const uint8_t*>(record));
  }
  // Apart, so that the usual copy has a constant size.
  if (length < reporter::kCompactBytes) [[unlikely]]
    return RecordSlowly(Call::kCompact, flag, record, length);
  return Record(Call::kCompact, flag, record, reporter::kCompactBytes);
}

// The unused end of a list is most of its record, and can be uninitialised.
size_t UsedBytes(const uint8_t* record, size_t length) {
  constexpr size_t kCount = sizeof(reporter::InfoHead) + offsetof(reporter::TensorInfo, count);
  constexpr size_t kList = kCount + sizeof(uint32_t);
  static_assert(offsetof(reporter::TensorInfo, count) == offsetof(reporter::ContextIds, count));
  if (length < kList) [[unlikely]]
    return length;
  const auto head = Load<reporter::Head>(record);
  const size_t count = Load<uint32_t>(record + kCount);
  if (reporter::Is<reporter::TensorInfo>(head)) [[likely]] {
    return std::min(length, kList + count * sizeof(Tensor));
  }
  if (reporter::Is<reporter::ContextIds>(head)) {
    return std::min(length, kList + count * sizeof(uint32_t));
  }
  return length;
}

[[gnu::flatten]] int32_t OnAdditional(uint32_t flag, const void* record, uint32_t length) {
  if (record == nullptr || length < sizeof(reporter::InfoHead)) [[unlikely]]
    return 0;
  return Record(Call::kAdditional, flag, record,
                UsedBytes(static_cast<const uint8_t*>(record), length));
}

// HCCL declares lengths as 32 bits, so the upper half of the register can hold anything.
std::string_view TextOf(const char* text, size_t length) {
  return text == nullptr ? std::string_view()
                         : std::string_view(text, static_cast<uint32_t>(length));
}

int32_t OnTypeName(uint16_t level, uint32_t type, const char* name, size_t length) {
  ProcessDictionary::Get().AddTypeName(level, type, TextOf(name, length));
  return 0;
}

uint64_t OnHash(const char* text, size_t length) {
  return ProcessDictionary::Get().AddString(TextOf(text, length));
}

}  // namespace

const ReportHooks& GetReportHooks() {
  static constexpr ReportHooks kHooks{OnApi, OnEvent, OnCompact, OnAdditional, OnTypeName, OnHash};
  return kHooks;
}

}  // namespace aclprof
