#include "collector/graph_filter.h"

#include <atomic>

namespace aclprof {
namespace {

// When the latest collective of any graph was built. HCCL reports those long afterwards, on the
// thread of a START or STOP and with no track before them, so only their age gives them away.
// Relaxed: a bare value, and commands do not overlap.
constinit std::atomic<uint64_t> g_graph_collectives_until = 0;

void NoteGraphCollective(uint64_t time) {
  uint64_t known = g_graph_collectives_until.load(std::memory_order_relaxed);
  while (known < time &&
         !g_graph_collectives_until.compare_exchange_weak(known, time, std::memory_order_relaxed)) {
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
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  const Head& head = info.head;
  if (call == Call::kCompact && Is<TaskTrack>(head)) {
    graph_track_time_ = flag0 ? info.time : 0;
    in_model_load_ &= flag0;
    return flag0;
  }
  if (flag0 && head.level == kLevelModel) {
    in_model_load_ ^= call == Call::kEvent && head.type == kModelLoad;
    return true;
  }
  if (flag0 && in_model_load_) return true;
  if (IsAboutLaunch(call, head)) return KeepsLaunchRecord(call, flag0, record);
  return flag0 && (Is<CapturedStream>(head) || Is<CapturedOperator>(head) || Is<FusionInfo>(head));
}

bool GraphFilter::KeepsLaunchRecord(reporter::Call call, bool flag0, Bytes record) {
  using namespace reporter;
  const auto info = Load<InfoHead>(record.data());
  uint64_t time = info.time;
  if (call == Call::kApi) {
    const auto range = LoadPadded<Api>(record);
    if (info.head.level == kLevelHccl) return flag0 || graph_track_time_ != 0;
    if (graph_track_time_ < range.begin || graph_track_time_ > range.end) graph_track_time_ = 0;
    time = range.end;
  } else if (flag0 && call == Call::kCompact && IsAboutCollective(record)) {
    NoteGraphCollective(time);
  }
  return graph_track_time_ != 0 ||
         (flag0 && time <= g_graph_collectives_until.load(std::memory_order_relaxed));
}

}  // namespace aclprof
