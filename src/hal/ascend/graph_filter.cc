#include "hal/ascend/graph_filter.h"

#include <atomic>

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

}  // namespace

bool GraphFilter::Keeps(reporter::Call call, bool flag0, Bytes record) {
  const bool kept = Judge(call, flag0, record);
  idle_ = graph_track_time_ == 0 && !in_model_load_;
  return kept;
}

bool GraphFilter::Judge(reporter::Call call, bool flag0, Bytes record) {
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  const Head& head = info.head;
  if (call == Call::kCompact && Is<TaskTrack>(head)) {
    graph_track_time_ = flag0 ? info.time : 0;
    if (flag0) NoteGraphTime(info.time);
    in_model_load_ &= flag0;
    return flag0;
  }
  if (flag0 && call == Call::kEvent && head.level == kLevelModel && head.type == kModelLoad) {
    in_model_load_ = !in_model_load_;
    return true;
  }
  if (flag0 && in_model_load_) return true;
  if (IsAboutLaunch(call, head)) return JudgeLaunchRecord(call, flag0, record);
  return flag0 && (Is<CapturedStream>(head) || Is<CapturedOperator>(head) || Is<GraphIdMap>(head) ||
                   Is<FusionInfo>(head));
}

bool GraphFilter::JudgeLaunchRecord(reporter::Call call, bool flag0, Bytes record) {
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  uint64_t time = info.time;
  if (call == Call::kApi) {
    const auto range = LoadPadded<Api>(record);
    const bool other_launch = info.head.level == kLevelNode &&
                              (graph_track_time_ < range.begin || graph_track_time_ > range.end);
    if (other_launch) graph_track_time_ = 0;
    time = range.begin;
  } else if (flag0 && call == Call::kCompact && IsAboutCollective(record)) {
    NoteGraphTime(time);
  }
  return graph_track_time_ != 0 ||
         (flag0 && time <= g_latest_graph_time.load(std::memory_order_relaxed));
}

}  // namespace aclprof
