#include "sim/host/reporter.h"

#include <unistd.h>

#include <algorithm>

#include "sim/task.h"

namespace aclprof::sim {
namespace {

// HCCL's records rank below the runtime's, and the graph engine's above.
constexpr int kRuntimeRank = 0;

int RankOf(reporter::Call call, Bytes record, bool first) {
  using namespace reporter;
  const auto head = Load<Head>(record.data());
  if (call == Call::kEvent) return first ? 1 : 8;
  if (call == Call::kApi) return 4;
  if (head.level == kLevelRuntime) return kRuntimeRank;
  if (head.level == kLevelHccl) return -1;
  if (Is<HcclOpInfo>(head)) return -3;
  if (Is<NodeInfo>(head)) {
    return Load<NodeInfo>(&record[sizeof(InfoHead)]).kind == NodeKind::kHccl ? -2 : 6;
  }
  return Is<GraphIdMap>(head) ? 2 : Is<ContextIds>(head) ? 3 : Is<FusionInfo>(head) ? 5 : 7;
}

template <typename Payload>
void NameRecord(const char* name) {
  switchboard::NameType(Payload::kLevel, Payload::kType, name);
}

}  // namespace

void RegisterTypeNames() {
  for (const TaskType& type : task_type::kAll) {
    switchboard::NameType(kLevelRuntime, type.track, type.name);
  }
  const auto name = [](const RangeType& r) { switchboard::NameType(r.level, r.type, r.name); };
  std::for_each(std::begin(range_type::kOthers), std::end(range_type::kOthers), name);
  std::for_each(std::begin(range_type::kCollectives), std::end(range_type::kCollectives), name);
  NameRecord<reporter::MemcpyInfo>("memcpy_info");
  NameRecord<reporter::TaskTrack>("task_track");
  NameRecord<reporter::CapturedStream>("capture_stream_info");
  NameRecord<reporter::StreamExpansion>("expand_stream_spec");
  NameRecord<reporter::CapturedOperator>("capture_op_info");
}

void Tape::Add(Terms terms, reporter::Call call, Bytes record) {
  entries_.push_back(
      {terms, call, RankOf(call, record, entries_.empty()), std::string(AsText(record))});
}

void Tape::Seal() {
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.rank < b.rank; });
}

void Tape::Play(uint64_t switches, Occasions occasion, size_t first) const {
  const bool no_engine = occasion == kAtStart && (switches & reporter::kSwitchLoadedModels) == 0;
  for (const auto& [terms, call, rank, record] : std::span(entries_).subspan(first)) {
    if (no_engine && rank > kRuntimeRank) return;
    if ((terms.occasions & occasion) == 0 || (switches & terms.needs) != terms.needs) continue;
    switchboard::Report(call, terms.flag, record.data(), record.size());
  }
}

Reporter::Thread& Reporter::ThisThread() {
  static constinit thread_local Thread thread{};
  if (thread.id == 0) thread.id = gettid();
  return thread;
}

void Reporter::ModelEvent(uint32_t type, uint32_t request, uint32_t model) {
  if (!Wants(reporter::kSwitchTaskTimeL0)) return;
  const reporter::Event event{Head(kLevelModel, type), request, Now(), UINT64_MAX, model};
  Send(reporter::kSwitchTaskTimeL0, reporter::Call::kEvent, BytesOf(event));
}

void Reporter::Captured(uint64_t time, reporter::CapturedOperator op,
                        const std::vector<reporter::TensorInfo>& tensors) {
  std::string entries;
  for (const reporter::TensorInfo& group : tensors) {
    op.tensor_count += group.count;
    entries.append(AsText(BytesOf(group.tensors).first(group.count * sizeof(Tensor))));
  }
  const reporter::InfoHead head{Head(op.kLevel, op.kType),
                                static_cast<uint32_t>(sizeof op + entries.size()), time};
  std::string record(AsText(BytesOf(head)));
  record.append(AsText(BytesOf(op))).append(entries);
  Send(reporter::kSwitchTaskTimeL0, reporter::Call::kAdditional, AsBytes(record));
}

}  // namespace aclprof::sim
