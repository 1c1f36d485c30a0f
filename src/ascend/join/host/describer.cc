#include "ascend/join/host/describer.h"

#include <cstring>

#include "ascend/join/stream.h"
#include "records/names.h"

namespace aclprof {
namespace {

using reporter::NodeKind;
using Role = TrackType::Role;

constexpr uint32_t kTensorsPerRecord = sizeof(reporter::TensorInfo::tensors) / sizeof(Tensor);
constexpr uint32_t kContextsPerRecord = sizeof(reporter::ContextIds::ids) / sizeof(uint32_t);

std::span<const Tensor> TensorsOf(const reporter::TensorInfo& info) {
  return {info.tensors, std::min(+info.count, kTensorsPerRecord)};
}

bool EndsWithOutput(const reporter::TensorInfo& info) {
  return info.count != 0 && TensorsOf(info).back().is_output != 0;
}

bool SameTensors(const reporter::TensorInfo& a, const reporter::TensorInfo& b) {
  return a.count == b.count && std::memcmp(a.tensors, b.tensors, TensorsOf(a).size_bytes()) == 0;
}

const reporter::NodeInfo* FindNode(const Nest& nest, uint64_t name) {
  for (const auto& node : nest.nodes) {
    if (node.is.name == name && node.is.kind != NodeKind::kFftsPlus) return &node.is;
  }
  // Not every producer gives a launch and its node the same name.
  const bool alone = nest.nodes.size() == 1 && nest.nodes[0].is.kind != NodeKind::kFftsPlus;
  return alone && name == nest.launch->item ? &nest.nodes[0].is : nullptr;
}

bool IsOperator(const Track& track, const Nest& nest) {
  return track.type->role == Role::kKernel ||
         (track.type->role == Role::kFfts && nest.hccl == nullptr);
}

bool HasOtherOperators(const Nest& nest) {
  return std::any_of(nest.contexts.begin(), nest.contexts.end(),
                     [&](const auto& ids) { return ids.is.name != nest.launch->item; });
}

// The outermost call is the one that the user made.
const Range* CallAround(Ranges& calls, uint64_t time) {
  const Range* inner = Enclosing(calls, time);
  if (inner == nullptr || inner->level == kLevelAcl) return inner;
  const Range* outer = Enclosing(calls, inner->end + 1);
  return outer != nullptr && outer->begin <= inner->begin ? outer : inner;
}

std::optional<Copy> CopyAt(Timeline& timeline, uint64_t time) {
  const Range* call = Enclosing(timeline.calls, time);
  const auto all =
      call != nullptr ? timeline.copies.Between(call->begin, call->end) : timeline.copies.items();
  if (all.empty()) return std::nullopt;
  auto nearest = std::partition_point(all.begin(), all.end() - 1,
                                      [=](const auto& copy) { return copy.time < time; });
  if (nearest != all.begin() && nearest->time > time &&
      time - std::prev(nearest)->time < nearest->time - time) {
    --nearest;
  }
  return Copy{nearest->is.bytes, nearest->is.direction};
}

CollectiveTask DetailOf(const reporter::HcclTaskInfo& info, bool main, Dictionary& names) {
  return {
      .type = names.Name(info.name),
      .context = info.context,
      .main = main,
      .plane = info.plane,
      .local_rank = info.local_rank,
      .remote_rank = info.remote_rank,
      .transport = info.transport,
      .link = info.link,
      .rdma_kind = info.rdma_kind,
      .data_type = info.data_type,
      .reduce_op = info.reduce_op,
      .notify_id = info.notify_id,
      .bytes = info.bytes == UINT64_MAX ? 0 : info.bytes,
      .estimated_us = info.estimated_us >= 0 && info.estimated_us < 1e12 ? info.estimated_us : 0,
  };
}

template <typename Part>
void SortByContext(std::vector<Part>& parts) {
  std::sort(parts.begin(), parts.end(),
            [](const Part& a, const Part& b) { return a.context < b.context; });
}

}  // namespace

void ApplyOpInfo(const reporter::HcclOpInfo& info, Dictionary& names, Collective& collective) {
  const std::string_view algorithm = names.Find(info.algorithm);
  collective.algorithm =
      algorithm.empty() ? names.Keep(HcclAlgorithmName(info.algorithm)) : algorithm;
  collective.group = info.group;
  collective.group_name = names.Name(info.group);
  collective.data_type = info.data_type;
  collective.count = info.count;
  collective.relay = (info.flags & 1) != 0;
  collective.retry = (info.flags & 2) != 0;
}

bool Describer::LooksComplete(const Track& track, const Nest& nest, Timeline& timeline,
                              bool in_graph) {
  const uint64_t flags = context_.capture.flags;
  if (flags != 0 && (flags & reporter::kSwitchTaskTimeL1) == 0 && nest.nodes.empty()) return true;
  if (nest.hccl != nullptr) {
    return !nest.nodes.empty() &&
           !timeline.hccl_ops.Between(nest.launch->begin, nest.launch->end).empty();
  }
  if (!IsOperator(track, nest)) return true;
  if (HasOtherOperators(nest)) return false;
  // Outputs come last, and a record that is not full has no successor.
  if (!nest.nodes.empty() && !nest.tensors.empty()) {
    const reporter::TensorInfo& last = nest.tensors.back().is;
    if (last.count < kTensorsPerRecord && EndsWithOutput(last)) return true;
  }
  const auto description = Gather(track, nest, nest.launch->item, in_graph);
  return operators_.Knows(description, tensors_);
}

void Describer::Describe(const Track& track, const Nest& nest, Timeline& timeline, HostTask& task) {
  task.type = track.type;
  task.kernel = context_.names.Name(track.kernel_name);
  task.launched = nest.launch != nullptr;
  // The call that built a graph launches none of its runs.
  const bool eager = !task.launch.in_graph;
  const Range* call =
      task.launched || !eager ? nest.launch : CallAround(timeline.calls, track.time);
  task.launch.host_ns = context_.ReportNs(call != nullptr ? call->begin : track.time);
  if (call != nullptr) {
    task.launch.connection = call->connection;
    task.launch.stack = call->stack;
  }
  if (eager && track.type->role == Role::kCopy) task.copy = CopyAt(timeline, track.time);

  const uint64_t name = task.launched ? nest.launch->item : track.kernel_name;
  if (IsOperator(track, nest) && name != 0) {
    const auto description = Gather(track, nest, name, task.launch.in_graph);
    task.op = operators_.Intern(description, tensors_);
  }
  if (!task.launched) return;
  if (nest.hccl != nullptr) return DescribeCollectiveTask(track, nest, timeline, task);
  if (track.type->role == Role::kFfts && HasOtherOperators(nest)) {
    DescribeSubtasks(track, nest, task);
  }
}

uint32_t Describer::CountCollective(const Collective& collective) {
  const bool on_aicpu = collective.name.find("AicpuKernel") != std::string_view::npos;
  const std::tuple key(collective.device, collective.group, on_aicpu);
  if (collective_counts_.size() == kMaxGroups && !collective_counts_.contains(key)) {
    collective_counts_.clear();
    context_.Note("there are too many groups to remember: collectives are numbered from 0 again");
  }
  return collective_counts_[key]++;
}

OperatorTable::Description Describer::Gather(const Track& track, const Nest& nest, uint64_t name,
                                             bool in_graph) {
  OperatorTable::Description description{.name = name, .kind = track.type->kind};
  description.is_static = in_graph;
  const reporter::NodeInfo* node = FindNode(nest, name);
  if (node != nullptr) {
    description.detailed = true;
    description.type = node->type;
    description.kind = node->kind;
    description.block_dim = node->block_dim;
    description.flags = node->flags;
  }
  // The runtime knows best how it launched a kernel, but not the kernels inside an FFTS+ task.
  if ((track.block_dim & 0xFFFF) != 0 && track.type->role == Role::kKernel) {
    description.block_dim = track.block_dim;
  }
  GatherTensors(nest, node != nullptr ? node->name : name);
  return description;
}

void Describer::GatherTensors(const Nest& nest, uint64_t name) {
  tensors_.clear();
  const reporter::TensorInfo* first = nullptr;
  bool had_output = false;
  for (const auto& record : nest.tensors) {
    if (record.is.name != name) continue;
    // A graph's records can repeat. Equal records also occur in one list, but not after an output.
    if (had_output && SameTensors(*first, record.is)) break;
    if (tensors_.size() >= OperatorTable::kMaxTensors) break;
    if (first == nullptr) first = &record.is;
    had_output = EndsWithOutput(record.is);
    const auto tensors = TensorsOf(record.is);
    tensors_.insert(tensors_.end(), tensors.begin(), tensors.end());
  }
}

void Describer::DescribeSubtasks(const Track& track, const Nest& nest, HostTask& task) {
  auto parts = std::make_shared<TaskParts>();
  for (const auto& record : nest.contexts) {
    const auto description = Gather(track, nest, record.is.name, task.launch.in_graph);
    const Operator* op = operators_.Intern(description, tensors_);
    for (uint32_t i = 0; i < std::min(+record.is.count, kContextsPerRecord); ++i) {
      parts->operators.push_back({record.is.ids[i], op});
    }
  }
  SortByContext(parts->operators);
  task.parts = std::move(parts);
}

void Describer::DescribeCollectiveTask(const Track& track, const Nest& nest, Timeline& timeline,
                                       HostTask& task) {
  if (timeline.collective == nullptr || timeline.collective_begin != nest.launch->begin) {
    timeline.collective = std::make_shared<HostCollective>();
    timeline.collective->description = DescribeCollective(track, nest, timeline, task);
    timeline.collective_begin = nest.launch->begin;
  }
  const bool main = nest.hccl->type == reporter::kHcclMainStream;
  auto parts = std::make_shared<TaskParts>();
  parts->collective = timeline.collective;
  parts->track = timeline.collective->tracks++;
  timeline.collective->main_tracks += main;
  parts->plain = {.type = context_.names.Name(nest.hccl->item), .main = main};
  for (const auto& record : timeline.hccl_tasks.Between(nest.hccl->begin, nest.hccl->end)) {
    parts->details.push_back(DetailOf(record.is, main, context_.names));
  }
  SortByContext(parts->details);
  task.parts = std::move(parts);
}

Collective Describer::DescribeCollective(const Track& track, const Nest& nest, Timeline& timeline,
                                         const HostTask& task) {
  Dictionary& names = context_.names;
  const Range& launch = *nest.launch;
  const reporter::NodeInfo* node = FindNode(nest, launch.item);
  Collective collective{
      .name = names.Name(launch.item), .model = task.model, .launch = task.launch};
  collective.device = track.stream->device;
  collective.type = node != nullptr ? names.Name(node->type) : collective.name;
  if (const auto tasks = timeline.hccl_tasks.Between(launch.begin, launch.end); !tasks.empty()) {
    const reporter::HcclTaskInfo& first = tasks[0].is;
    collective.group = first.group;
    collective.group_name = names.Name(first.group);
    collective.rank = first.local_rank;
    collective.ranks = first.ranks;
  }
  if (const auto ops = timeline.hccl_ops.Between(launch.begin, launch.end); !ops.empty()) {
    ApplyOpInfo(ops.back().is, names, collective);
  }
  collective.index = CountCollective(collective);
  return collective;
}

}  // namespace aclprof
