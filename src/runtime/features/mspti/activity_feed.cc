#include "runtime/features/mspti/activity_feed.h"

#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "collector/loss_totals.h"
#include "collector/memory_budget.h"
#include "records/names.h"

namespace aclprof::mspti {
namespace {

int64_t EpochNs() { return ClockNs(CLOCK_REALTIME) - HostNs(); }

// HCCL numbers its data types as mspti does.
uint32_t BytesOfElement(uint32_t data_type) {
  constexpr uint8_t kBytes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};
  return data_type < std::size(kBytes) ? kBytes[data_type] : 0;
}

}  // namespace

void ActivityFeed::SetKinds(Kinds kinds) {
  kinds_ = kinds;
  pid_ = getpid();
  if (epoch_ns_ == 0) epoch_ns_ = EpochNs();
  if (!Wants(Kind::kExternalId)) external_ids_.clear();
}

void ActivityFeed::SetDomain(std::string name, bool enabled) {
  enabled ? void(disabled_domains_.erase(name)) : void(disabled_domains_.insert(std::move(name)));
}

RecordBuffer ActivityFeed::Take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(pending_, {});
}

// Clients read a name long after its buffer, so none is ever freed. Markers get less of the room,
// so that they cannot keep the names of kernels out.
const char* ActivityFeed::Keep(std::string_view text, bool may_never_repeat) {
  constexpr size_t kEntryBytes = 64;
  const uint64_t hash = XXH3_64bits(text.data(), text.size());
  if (const auto known = texts_.find(hash); known != texts_.end()) return known->second.c_str();
  const size_t room = MemoryAllowance(MemoryUse::kDescriptions) / (may_never_repeat ? 3 : 2);
  if (text_bytes_.bytes() + texts_.size() * kEntryBytes > room) {
    g_loss_totals.Add(Loss::kNamesDropped, 1);
    return "(name dropped)";
  }
  const std::string& kept = texts_.try_emplace(hash, text).first->second;
  text_bytes_.Add(kept.capacity());
  return kept.c_str();
}

void ActivityFeed::Add(const auto& record) {
  if (!Wants(record.kind)) return;
  const std::lock_guard lock(mutex_);
  const size_t offset = pending_.size();
  // A vector doubles, and the batch before this one is still being delivered.
  if (offset > MemoryAllowance(MemoryUse::kBacklog) / 4) {
    return g_loss_totals.Add(Loss::kSubscriptionRecords, 1);
  }
  pending_.resize(offset + RecordBytes(record.kind));
  Store(&pending_[offset], record);
}

void ActivityFeed::OnDevice(const DeviceInfo& device) {
  user_ids_[device.id] = device.user_id.value_or(device.id);
}

void ActivityFeed::OnTask(const Task& task) {
  if (!task.collective_type.empty() || (task.op == nullptr && !task.copy)) return;
  AddExternalIds(task.launch);
  const uint64_t start = UnixNs(task.start_ns);
  const uint64_t end = start + static_cast<uint64_t>(std::llround(task.duration_ns));
  if (task.op == nullptr) {
    constexpr uint32_t kNamedDirections = 4;
    const uint32_t direction = task.copy->direction;
    return Add(MemcpyRecord{.direction = direction < kNamedDirections ? direction + 1 : 0,
                            .bytes = task.copy->bytes,
                            .start = start,
                            .end = end,
                            .device = user_ids_[task.device],
                            .stream = task.stream,
                            .correlation = task.launch.connection});
  }
  if (!Wants(Kind::kKernel)) return;
  Add(KernelRecord{
      .start = start,
      .end = end,
      .device = user_ids_[task.device],
      .stream = task.stream,
      .correlation = task.launch.connection,
      .type = Keep(task.host_type.empty() ? NodeKindName(task.op->kind) : task.host_type),
      .name = Keep(task.op->name)});
}

void ActivityFeed::OnCollective(const Collective& op) {
  constexpr uint32_t kInvalidType = 0xFFFF;
  AddExternalIds(op.launch);
  if (!Wants(Kind::kHccl) && !Wants(Kind::kCommunication)) return;
  const auto main = std::ranges::find_if(op.tasks, &CollectiveTask::main);
  const uint32_t stream = main != op.tasks.end() ? main->stream : kUnset;
  const uint32_t element_bytes = BytesOfElement(op.data_type);
  Add(HcclRecord{
      .start = UnixNs(op.start_ns),
      .end = UnixNs(op.end_ns),
      .device = user_ids_[op.device],
      .stream = stream,
      .gigabytes_per_second = static_cast<double>(op.count) * element_bytes /
                              static_cast<double>(std::max<int64_t>(op.end_ns - op.start_ns, 1)),
      .name = Keep(op.name),
      .group = Keep(op.group_name)});
  Add(CommunicationRecord{.data_type = element_bytes != 0 ? op.data_type : kInvalidType,
                          .count = op.count,
                          .device = user_ids_[op.device],
                          .stream = stream,
                          .start = UnixNs(op.start_ns),
                          .end = UnixNs(op.end_ns),
                          .algorithm = Keep(op.algorithm),
                          .name = Keep(op.name),
                          .group = Keep(op.group_name),
                          .correlation = op.launch.connection});
}

void ActivityFeed::OnApiRange(const ApiRange& call) {
  const auto add = [&](Kind kind, std::string_view name) {
    if (!Wants(kind)) return;
    Add(CallRecord{kind, UnixNs(call.start_ns), UnixNs(call.end_ns), pid_, call.thread,
                   call.connection, Keep(name)});
  };
  if (call.level == kLevelAcl) add(Kind::kAclCall, call.name);
  if (call.level == kLevelRuntime) add(Kind::kRuntimeCall, call.name);
  if (call.level != kLevelNode) return;
  const bool launches = call.name == "launch";
  add(Kind::kNodeCall, launches ? call.item_name : call.name);
  if (launches) add(Kind::kLaunch, call.item_name);
}

void ActivityFeed::OnUserRange(const UserRange& range) {
  const std::string_view domain = range.domain.empty() ? "default" : range.domain;
  if (!Wants(Kind::kMarker) || disabled_domains_.contains(domain)) return;
  const bool instant =
      range.kind == UserRange::Kind::kMark || range.kind == UserRange::Kind::kStreamMark;
  MarkerRecord marker{.flag = instant ? MarkerRecord::kInstant : MarkerRecord::kStart,
                      .time = UnixNs(range.start_ns),
                      .id = ++markers_,
                      .process = pid_,
                      .thread = range.thread,
                      .name = Keep(range.label.message, /*may_never_repeat=*/true),
                      .domain = Keep(domain)};
  Add(marker);
  if (instant || range.open) return;
  marker.flag = MarkerRecord::kEnd;
  marker.time = UnixNs(range.end_ns);
  marker.thread = range.end_thread;
  Add(marker);
}

// The changes are kept until the tasks that were launched under them have run.
void ActivityFeed::OnExternalId(const ExternalId& change) {
  constexpr size_t kMaxChanges = 1 << 16;
  if (!Wants(Kind::kExternalId) || change.kind >= kExternalIdKinds) return;
  external_ids_[change.thread][change.kind].emplace_back(change.host_ns, change.id);
  if (++id_changes_ < kMaxChanges) return;
  id_changes_ = kMaxChanges / 2;
  for (auto& [thread, kinds] : external_ids_) {
    for (IdHistory& history : kinds) {
      history.erase(history.begin(), history.begin() + std::ssize(history) / 2);
    }
  }
  std::erase_if(external_ids_, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const IdHistory& history) {
      return history.empty() || (history.size() == 1 && !history.back().second);
    });
  });
}

void ActivityFeed::AddExternalIds(const Launch& launch) {
  const auto thread = external_ids_.find(launch.thread);
  if (thread == external_ids_.end() || launch.in_graph || launch.connection == 0 ||
      std::exchange(last_correlated_, launch.connection) == launch.connection) {
    return;
  }
  for (uint32_t kind = 0; kind < kExternalIdKinds; ++kind) {
    const IdHistory& history = thread->second[kind];
    const auto after =
        std::ranges::upper_bound(history, launch.host_ns, {}, &IdHistory::value_type::first);
    if (after == history.begin() || !after[-1].second) continue;
    Add(ExternalIdRecord{
        .id_kind = kind, .id = *after[-1].second, .correlation = launch.connection});
  }
}

// Small steps would put neighbouring records out of order.
void ActivityFeed::OnPass(int64_t /*read_ns*/, const LossCounts& /*losses*/) {
  const int64_t epoch_ns = EpochNs();
  if (std::abs(epoch_ns - epoch_ns_) > 20 * kMillisecond) epoch_ns_ = epoch_ns;
}

}  // namespace aclprof::mspti
