#include "runtime/features/subscriptions/subscription_feed.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "collector/loss_totals.h"
#include "records/names.h"

namespace aclprof {
namespace {

OpRecord Timed(uint32_t model, uint32_t thread, int64_t start_ns, double duration_ns) {
  const auto start = static_cast<uint64_t>(start_ns);
  const auto duration = static_cast<uint64_t>(std::llround(duration_ns));
  return {.model = model,
          .thread = thread,
          .duration_ns = duration,
          .start_ns = start,
          .end_ns = start + duration};
}

void SetKey(OpRecord& record, OpKey key, uint64_t sequence = 0) {
  record.key = uint64_t{key.description} << OpRecord::kSequenceBits | sequence;
  record.shapes = key.shapes;
}

}  // namespace

void SubscriptionFeed::Route(const Topic& topic, PipeWriter& pipe) {
  outlets_[&pipe].topics.push_back(topic);
}

void SubscriptionFeed::Unroute(const Topic& topic) noexcept {
  for (auto& [pipe, outlet] : outlets_) std::erase(outlet.topics, topic);
  std::erase_if(outlets_, [](const auto& entry) { return entry.second.topics.empty(); });
}

void SubscriptionFeed::OnDevice(const DeviceInfo& device) {
  evaluators_[device.id] = OpCatalog::Get().EvaluatorFor(device);
  user_ids_[device.id] = device.user_id.value_or(device.id);
}

void SubscriptionFeed::OnTask(const Task& task) {
  if (task.op == nullptr || !task.collective_type.empty()) return;
  OpRecord record = Timed(task.model, task.launch.thread, task.start_ns, task.duration_ns);
  if (task.op->kind == OperatorKind::kFftsPlus) record.flag = OpRecord::kSubgraph;
  Offer(task.device, record, [&](OpRecord& wanted) { Describe(task, wanted); });
}

void SubscriptionFeed::OnCollective(const Collective& collective) {
  const auto duration = static_cast<double>(collective.end_ns - collective.start_ns);
  Offer(collective.device,
        Timed(collective.model, collective.launch.thread, collective.start_ns, duration),
        [&](OpRecord& wanted) {
          SetKey(wanted,
                 OpCatalog::Get().Add({.name = std::string(collective.name),
                                       .type = std::string(collective.type),
                                       .core = std::string(NodeKindName(OperatorKind::kHccl)),
                                       .stream = kUnset}));
        });
}

// The vendor's name and type for one run of a model.
void SubscriptionFeed::OnIteration(const Iteration& iteration) {
  if (iteration.model == kNoModel) return;
  const auto duration = static_cast<double>(iteration.end_ns - iteration.start_ns);
  Offer(iteration.device, Timed(iteration.model, 0, iteration.start_ns, duration),
        [&](OpRecord& wanted) {
          SetKey(wanted, OpCatalog::Get().Add(
                             {.name = "keypoint_op", .type = "na", .stream = iteration.stream}));
        });
}

void SubscriptionFeed::Offer(uint32_t device, OpRecord record,
                             absl::FunctionRef<void(OpRecord&)> describe) {
  const uint32_t model = record.model;
  const auto mapped = graph_of_model_.all().find(model);
  const uint32_t graph = mapped == graph_of_model_.all().end() ? kNoModel : mapped->second;
  const auto wants = [&](const Topic& topic) {
    const uint32_t id = topic.kind == Topic::Kind::kModel   ? model
                        : topic.kind == Topic::Kind::kGraph ? graph
                                                            : device;
    return topic.id == id && (topic.thread == 0 || topic.thread == record.thread);
  };
  for (auto& [pipe, outlet] : outlets_) {
    if (!absl::c_any_of(outlet.topics, wants)) continue;
    if (record.key == 0) {
      describe(record);
      if (graph != kNoModel) record.model = graph;
      record.device = user_ids_[device];
      record.signature = SignatureOf(&record);
    }
    if (record.description() == 0) return g_loss_totals.Add(Loss::kNamesDropped, 1);
    outlet.records.push_back(record);
  }
}

void SubscriptionFeed::Describe(const Task& task, OpRecord& record) {
  OpCatalog& catalog = OpCatalog::Get();
  const Operator& op = *task.op;
  KnownOperator& known = known_[(op.id + task.stream * 0x9E37U) % known_.size()];
  if (known.key.description == 0 || known.id != op.id || known.stream != task.stream ||
      !catalog.IsFresh(known.key)) {
    known = {op.id, task.stream,
             catalog.Add({std::string(op.name),
                          std::string(op.type),
                          std::string(NodeKindName(op.kind)),
                          task.stream,
                          {op.blocks, op.mix_blocks, op.tensors}})};
  }
  const MetricEvaluator* evaluator = evaluators_[task.device];
  SetKey(record, known.key, task.counters ? catalog.AddCounters({*task.counters, evaluator}) : 0);
}

void SubscriptionFeed::OnPass(int64_t /*read_ns*/, const LossCounts& /*losses*/) {
  for (auto& [pipe, outlet] : outlets_) {
    if (outlet.records.empty()) continue;
    pipe->Write(outlet.records);
    outlet.records.clear();
  }
}

}  // namespace aclprof
