#include "hal/ascend/graph_filter.h"

#include <xxhash.h>

#include <atomic>

#include "collector/process_dictionary.h"

namespace aclprof {
namespace {

// The latest time at which any thread is known to have been building a graph. HCCL reports a
// graph's collectives long afterwards, on the thread of a START or STOP and with no track before
// them, so only their age gives them away. Relaxed: a bare value.
constinit std::atomic<uint64_t> g_latest_graph_time = 0;

void NoteGraphTime(uint64_t time) {
  uint64_t known = g_latest_graph_time.load(std::memory_order_relaxed);
  while (known < time &&
         !g_latest_graph_time.compare_exchange_weak(known, time, std::memory_order_relaxed)) {
  }
}

// Those that come with each launch, and are of no use without it.
bool IsAboutLaunch(reporter::Call call, const reporter::Head& head) {
  using namespace reporter;
  if (head.level == kLevelHccl) return true;
  if (call == Call::kApi) return head.level == kLevelNode && head.type == kNodeLaunch;
  return call == Call::kCompact ? Is<NodeInfo>(head) || Is<HcclOpInfo>(head)
                                : Is<TensorInfo>(head) || Is<ContextIds>(head);
}

bool IsAboutCollective(Bytes compact) {
  using namespace reporter;
  const auto head = Load<Head>(compact.data());
  const auto node = LoadPadded<NodeInfo>(compact.subspan(sizeof(InfoHead)));
  return Is<HcclOpInfo>(head) || (Is<NodeInfo>(head) && node.kind == NodeKind::kHccl);
}

bool IsOfGraphsLaunch(GraphState& thread, reporter::Call call, bool flag0, Bytes record) {
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  uint64_t time = info.time;
  if (call == Call::kApi) {
    const auto range = LoadPadded<Api>(record);
    const bool other_launch = info.head.level == kLevelNode &&
                              (thread.task_time < range.begin || thread.task_time > range.end);
    if (other_launch) thread.task_time = 0;
    time = range.begin;
  } else if (flag0 && call == Call::kCompact && IsAboutCollective(record)) {
    NoteGraphTime(time);
  }
  return thread.task_time != 0 ||
         (flag0 && time <= g_latest_graph_time.load(std::memory_order_relaxed));
}

bool IsOfGraph(GraphState& thread, reporter::Call call, bool flag0, Bytes record) {
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  const Head& head = info.head;
  if (call == Call::kCompact && Is<TaskTrack>(head)) {
    thread.task_time = flag0 ? info.time : 0;
    if (flag0) NoteGraphTime(info.time);
    thread.in_model_load &= flag0;
    return flag0;
  }
  if (flag0 && call == Call::kEvent && head.level == kLevelModel && head.type == kModelLoad) {
    thread.in_model_load = !thread.in_model_load;
    return true;
  }
  if (flag0 && thread.in_model_load) return true;
  if (IsAboutLaunch(call, head)) return IsOfGraphsLaunch(thread, call, flag0, record);
  return flag0 && (Is<CapturedStream>(head) || Is<CapturedOperator>(head) || Is<GraphIdMap>(head) ||
                   Is<FusionInfo>(head));
}

// An operator with many tensors reports them in several records, and two of those can be equal.
// Chaining their keys tells such twins apart, while a repeat of the whole operator still matches.
uint64_t ReportKey(GraphState& thread, reporter::Call call, Bytes record) {
  const auto head = Load<reporter::InfoHead>(record.data());
  const bool tensors =
      call == reporter::Call::kAdditional && reporter::Is<reporter::TensorInfo>(head.head);
  const uint64_t seed = tensors && thread.tensors_time == head.time ? thread.tensors_key : 0;
  const uint64_t key =
      XXH3_64bits_withSeed(record.data(), record.size(), seed + static_cast<uint8_t>(call));
  thread.tensors_time = head.time;
  thread.tensors_key = tensors ? key : 0;
  return key;
}

// Whether the record changes which graphs there are.
bool ChangesGraphs(Bytes record) {
  using namespace reporter;
  const auto head = Load<Head>(record.data());
  return Is<TaskTrack>(head) ||
         (Is<CapturedStream>(head) &&
          LoadPadded<CapturedStream>(record.subspan(sizeof(InfoHead))).destroyed == 1);
}

// What the runtime says about a captured graph at every START, each time with a new head. Empty for
// any other record.
Bytes RestatedPayload(Bytes record) {
  using namespace reporter;
  const auto head = Load<Head>(record.data());
  const Bytes payload = record.subspan(sizeof(InfoHead));
  if (Is<CapturedOperator>(head)) return payload;
  if (!Is<CapturedStream>(head) || ChangesGraphs(record)) return {};
  return payload.first(std::min(payload.size(), sizeof(CapturedStream)));
}

}  // namespace

bool DescribesGraph(GraphState& thread, reporter::Call call, bool flag0, Bytes record) {
  const bool of_graph = IsOfGraph(thread, call, flag0, record);
  thread.idle = thread.task_time == 0 && !thread.in_model_load;
  return of_graph;
}

void KeepReport(GraphState& thread, reporter::Call call, Bytes record) noexcept {
  // Ids are reused, so the same payload is new again once the graphs have changed.
  static constinit std::atomic<uint64_t> graph_changes = 0;  // Relaxed: a bare count.
  const Bytes restated = RestatedPayload(record);
  const uint64_t key = restated.empty()
                           ? ReportKey(thread, call, record)
                           : XXH3_64bits_withSeed(restated.data(), restated.size(),
                                                  graph_changes.load(std::memory_order_relaxed));
  if (ProcessDictionary::Get().AddReport(key, call, record) && ChangesGraphs(record)) {
    graph_changes.fetch_add(1, std::memory_order_relaxed);
  }
}

}  // namespace aclprof
