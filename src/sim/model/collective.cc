// Collectives as a mesh: a rank tells its peers that it is ready, waits for each of them on one of
// its planes, exchanges data with it there, and at the end waits for its own planes.
#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/model/compile.h"
#include "sim/switchboard.h"

namespace aclprof::sim {
namespace {

using Source = pb::Collective;

constexpr uint32_t kMaxPlanes = 8;
constexpr uint64_t kMaxElements = 1ULL << 37;
constexpr uint32_t kUnset = UINT32_MAX;
constexpr uint32_t kLinkOnChip = 0, kLinkHccs = 1;
constexpr uint32_t kTransportSdma = 0, kTransportLocal = 2;
constexpr double kLinkBytesPerUs = 19'300;

constexpr const char* kOperatorTypes[] = {
    "hcom_allReduce_", "hcom_allGather_", "hcom_reduceScatter_", "hcom_alltoall_",
    "hcom_broadcast_", "hcom_reduce_",    "hcom_send_",          "hcom_receive_"};

uint64_t ElementBytes(Source::Type type) {
  if (type == Source::INT8) return 1;
  if (type == Source::INT32 || type == Source::FP32) return 4;
  return type == Source::INT64 || type == Source::FP64 ? 8 : 2;
}

class Planner {
 public:
  Planner(const Source& source, Collective& plan) : source_(source), plan_(plan) {}

  // A collective whose duration is known but not its make-up: neither waiting nor transit.
  void PlanMeasured(Nanos duration) {
    Add("Memcpy", task_type::kCopy, 0, plan_.rank, 0);
    plan_.parts.back().duration = duration;
  }

  void PlanMesh() {
    const auto ranks = static_cast<uint32_t>(plan_.devices.size());
    Add("Notify_Record", task_type::kNotifyRecord, 0, plan_.rank, 1);
    for (uint32_t i = 0; i + 1 < ranks; ++i) {
      const uint32_t peer = (plan_.rank + 1 + i) % ranks;
      const uint32_t plane = i % plan_.planes;
      Add("Notify_Record", task_type::kNotifyRecord, plane, peer, 1);
      Wait(plane, peer, static_cast<int>(peer));
      Exchange(plane, peer);
    }
    Wait(0, plan_.rank, Collective::kOwnPlanes);
  }

 private:
  // What this rank reads from a peer, or for a send, writes to it.
  void Exchange(uint32_t plane, uint32_t peer) {
    const uint64_t bytes = source_.count() * ElementBytes(source_.data_type());
    switch (source_.collective()) {
      case Source::ALL_REDUCE:
        Reduce(plane, peer, bytes / plan_.devices.size());
        return Copy(plane, peer, bytes / plan_.devices.size());
      case Source::REDUCE_SCATTER:
        return Reduce(plane, peer, bytes);
      case Source::REDUCE:
        if (plan_.rank == source_.root()) Reduce(plane, peer, bytes);
        return;
      case Source::BROADCAST:
        if (peer == source_.root()) Copy(plane, peer, bytes);
        return;
      default:
        return Copy(plane, peer, bytes);
    }
  }

  void Wait(uint32_t plane, uint32_t peer, int awaits) {
    Add("Notify_Wait", task_type::kNotifyWait, plane, peer, 0.02);
    plan_.parts.back().awaits = awaits;
  }

  void Copy(uint32_t plane, uint32_t peer, uint64_t bytes) {
    Add("Memcpy", task_type::kCopy, plane, peer, 1.5, bytes);
  }

  void Reduce(uint32_t plane, uint32_t peer, uint64_t bytes) {
    Add("Reduce_Inline", task_type::kCopy, plane, peer, 0.6, bytes);
    plan_.parts.back().info.reduce_op = source_.reduce_op();
    plan_.parts.back().info.data_type = source_.data_type();
  }

  void Add(const char* name, const TaskType& type, uint32_t plane, uint32_t peer, double latency_us,
           uint64_t bytes = 0) {
    const bool local = peer == plan_.rank;
    const bool notify = type.sqe != Sqe::kSdma;
    const bool subtask = plan_.mode == Collective::Mode::kSubtasks;
    const double duration_us = latency_us + static_cast<double>(bytes) / kLinkBytesPerUs;
    const auto [low, high] = std::minmax(peer, plan_.rank);
    plan_.parts.push_back(
        {.type = type,
         .duration = static_cast<Nanos>(duration_us * kMicrosecond),
         .awaits = Collective::kNobody,
         .info = {.name = switchboard::IdOf(name),
                  .tag = plan_.info.group,
                  .group = plan_.info.group,
                  .local_rank = plan_.rank,
                  .remote_rank = peer,
                  .ranks = static_cast<uint32_t>(plan_.devices.size()),
                  .plane = plane,
                  .context = subtask ? static_cast<uint32_t>(plan_.parts.size()) : kUnset,
                  .notify_id = notify ? uint64_t{low} << 32 | high : UINT64_MAX,
                  .estimated_us = duration_us,
                  .bytes = bytes,
                  .reduce_op = kUnset,
                  .data_type = kUnset,
                  .link = local ? kLinkOnChip : kLinkHccs,
                  .transport = local ? kTransportLocal : kTransportSdma,
                  .rdma_kind = kUnset}});
  }

  const Source& source_;
  Collective& plan_;
};

absl::StatusOr<std::vector<uint32_t>> GroupDevices(const Source& source, const Target& target) {
  const std::vector<uint32_t>& visible = target.settings.visible;
  if (source.has_duration_us()) return std::vector{target.device};
  if (source.devices().empty()) return visible;
  std::vector<uint32_t> devices;
  std::set<uint32_t> seen;
  for (const uint32_t id : source.devices()) {
    if (id >= visible.size() || !seen.insert(id).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("device ", id, " does not exist, or is in the group twice"));
    }
    devices.push_back(visible[id]);
  }
  return devices;
}

absl::Status CheckCollective(const Source& source, const Collective& plan) {
  const size_t ranks = plan.devices.size();
  const bool pairwise = source.collective() >= Source::SEND && !source.has_duration_us();
  const char* problem = plan.rank == ranks              ? "this device is not in the group"
                        : source.root() >= ranks        ? "the root is not a rank of the group"
                        : source.count() > kMaxElements ? "count is at most 2^37"
                        : source.streams() > kMaxPlanes ? "streams is at most 8"
                        : pairwise && ranks != 2        ? "a send or receive needs a group of two"
                                                        : nullptr;
  return problem == nullptr ? absl::OkStatus() : absl::InvalidArgumentError(problem);
}

}  // namespace

absl::StatusOr<Task> CompileCollective(const std::string& name, const Source& source,
                                       const Target& target) {
  using Mode = Collective::Mode;
  auto plan = std::make_unique<Collective>();
  ASSIGN_OR_RETURN(plan->devices, GroupDevices(source, target));
  const std::vector<uint32_t>& devices = plan->devices;
  plan->rank = std::find(devices.begin(), devices.end(), target.device) - devices.begin();
  RETURN_IF_ERROR(CheckCollective(source, *plan));
  plan->mode = source.on_aicpu()                  ? Mode::kOnAicpu
               : target.settings.ffts_collectives ? Mode::kSubtasks
                                                  : Mode::kTasks;
  plan->command = source.collective();
  plan->group = source.group().empty() ? "hccl_world_group" : source.group();
  const uint32_t wanted = source.streams() != 0 ? source.streams() : kMaxPlanes;
  plan->planes = std::clamp<uint32_t>(devices.size() - 1, 1, wanted);
  plan->info = {.data_type = static_cast<uint8_t>(source.data_type()),
                .algorithm = switchboard::IdOf("MESH"),
                .count = source.count(),
                .group = switchboard::IdOf(plan->group)};
  if (source.has_duration_us()) {
    ASSIGN_OR_RETURN(const Nanos duration, ToNanos(source.duration_us(), "duration_us"));
    Planner(source, *plan).PlanMeasured(duration);
  } else {
    Planner(source, *plan).PlanMesh();
  }

  const std::string type = source.has_type() ? source.type() : kOperatorTypes[source.collective()];
  const std::string usual_name = source.on_aicpu() ? type + "AicpuKernel" : type;
  const uint64_t name_id = switchboard::IdOf(name.empty() ? usual_name : name);
  return Task{
      .type = source.on_aicpu() ? task_type::kAicpu : task_type::kFftsPlus,
      .is_operator = true,
      .node = {.name = name_id,
               .kind = source.on_aicpu() ? reporter::NodeKind::kAiCpu : reporter::NodeKind::kHccl,
               .type = switchboard::IdOf(type)},
      .kernel_name = source.on_aicpu() ? name_id : 0,
      .collective = std::move(plan)};
}

}  // namespace aclprof::sim
