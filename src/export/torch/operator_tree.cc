#include "export/torch/operator_tree.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"

namespace aclprof::torch_npu {

OperatorTree::OperatorTree(const Framework& framework, std::span<Kernel> kernels)
    : framework_(framework), nodes_(framework.ops.size()) {
  std::ranges::stable_sort(kernels, {}, &Kernel::launch_ns);
  std::vector<Batch> batches = LinkOperators();
  if (framework.dequeues.empty()) {
    batches = BatchesOfLaunches(kernels);
  } else {
    FillFromQueue(batches, kernels);
  }
  SumDeviceTime(batches);
  if (!kernels.empty()) FindSteps(batches);
}

// Gives an empty batch for each enqueue that an operator of its own thread was open for.
std::vector<OperatorTree::Batch> OperatorTree::LinkOperators() {
  const std::vector<Framework::Op>& ops = framework_.ops;
  std::vector<Framework::QueueSpan> enqueues = framework_.enqueues;
  std::ranges::stable_sort(enqueues, {}, &Framework::Span::start_ns);
  std::vector<Batch> batches;
  uint32_t open = kUnset;
  const auto close_before = [&](int64_t ns) {
    while (open != kUnset && ops[open].end_ns < ns) open = nodes_[open].parent;
  };
  auto next = enqueues.begin();
  const auto enqueue_before = [&](int64_t ns) {
    for (; next != enqueues.end() && next->start_ns < ns; ++next) {
      close_before(next->start_ns);
      if (open == kUnset || ops[open].thread != next->thread) continue;
      batches.push_back({static_cast<int64_t>(next->id), open});
    }
  };
  for (uint32_t i = 0; i < ops.size(); ++i) {
    enqueue_before(ops[i].start_ns);
    close_before(ops[i].start_ns);
    nodes_[i] = {open, ops[i].end_ns - ops[i].start_ns};
    if (open != kUnset) {
      int64_t& self_ns = nodes_[open].host_self_ns;
      self_ns = std::max(self_ns - nodes_[i].host_self_ns, INT64_MIN / 2);
    }
    open = i;
  }
  enqueue_before(INT64_MAX);
  return batches;
}

void OperatorTree::FillFromQueue(std::vector<Batch>& batches, std::span<Kernel> kernels) const {
  absl::flat_hash_map<uint64_t, std::span<Kernel>> launched;
  launched.reserve(framework_.dequeues.size());
  auto next = kernels.begin();
  for (const Framework::QueueSpan& dequeue : framework_.dequeues) {
    const auto first = std::find_if(next, kernels.end(), [&](const Kernel& kernel) {
      return kernel.launch_ns >= dequeue.start_ns;
    });
    next = std::find_if(first, kernels.end(),
                        [&](const Kernel& kernel) { return kernel.launch_ns > dequeue.end_ns; });
    if (first != next) launched[dequeue.id] = {first, next};
  }
  for (Batch& batch : batches) {
    if (const auto found = launched.find(batch.id); found != launched.end()) {
      batch.kernels = found->second;
    }
  }
}

// A launch that precedes all of an operator's children goes to the first of them. That is wrong,
// but it is what torch_npu does.
std::vector<OperatorTree::Batch> OperatorTree::BatchesOfLaunches(std::span<Kernel> kernels) const {
  const std::vector<Framework::Op>& ops = framework_.ops;
  // The children of operator i are at i + 1, and so the outermost operators at 0.
  std::vector<std::vector<uint32_t>> children(ops.size() + 1);
  for (uint32_t i = 0; i < ops.size(); ++i) children[nodes_[i].parent + 1].push_back(i);
  std::vector<Batch> batches;
  for (auto first = kernels.begin(); first != kernels.end();) {
    const int64_t ns = first->launch_ns;
    uint32_t owner = kUnset;
    while (!children[owner + 1].empty()) {
      const std::vector<uint32_t>& inner = children[owner + 1];
      const auto after =
          std::ranges::upper_bound(inner, ns, {}, [&](uint32_t i) { return ops[i].start_ns; });
      const uint32_t child = after == inner.begin() ? *after : after[-1];
      if (ops[child].end_ns <= ns) break;
      owner = child;
    }
    const auto last = std::ranges::upper_bound(first, kernels.end(), ns, {}, &Kernel::launch_ns);
    batches.push_back({ns, owner, {std::exchange(first, last), last}});
  }
  return batches;
}

void OperatorTree::SumDeviceTime(std::span<const Batch> batches) {
  const auto add = [](DeviceTime& sum, DeviceTime part) {
    sum = {std::min(sum.ns + part.ns, INT64_MAX / 4),
           std::min(sum.ai_core_ns + part.ai_core_ns, INT64_MAX / 4)};
  };
  for (const Batch& batch : batches) {
    if (batch.op == kUnset) continue;
    for (Kernel& kernel : batch.kernels) {
      kernel.op = batch.op;
      const int64_t ns = kernel.end_ns - kernel.start_ns;
      add(nodes_[batch.op].self, {ns, kernel.on_ai_core ? ns : 0});
    }
  }
  for (size_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    add(node.total, node.self);
    if (node.parent != kUnset) add(nodes_[node.parent].total, node.total);
  }
}

// A window runs from the kernels of the step's lowest id to those of its highest.
void OperatorTree::FindSteps(std::span<const Batch> batches) {
  const std::vector<Framework::Op>& ops = framework_.ops;
  std::vector<uint32_t> outermost;
  for (uint32_t i = 0; i < ops.size(); ++i) {
    if (nodes_[i].parent == kUnset) outermost.push_back(i);
  }
  const bool queued = !framework_.dequeues.empty();
  std::map<uint32_t, std::pair<const Batch*, const Batch*>> extremes;  // By step.
  for (const Batch& batch : batches) {
    const auto after = queued ? std::ranges::upper_bound(outermost, batch.op)
                              : std::ranges::upper_bound(outermost, batch.id, {}, [&](uint32_t i) {
                                  return ops[i].start_ns;
                                });
    if (after == outermost.begin()) continue;
    const Framework::Op& step = ops[after[-1]];
    if (!step.step() || (!queued && batch.id > step.end_ns)) continue;
    auto& [lowest, highest] = extremes[after[-1]];
    if (batch.kernels.empty()) continue;
    if (lowest == nullptr || batch.id < lowest->id) lowest = &batch;
    if (highest == nullptr || batch.id > highest->id) highest = &batch;
  }
  for (const auto& [index, ends] : extremes) {
    const Framework::Op& step = ops[index];
    StepWindow window{*step.step(), step.start_ns, step.start_ns, step.end_ns};
    if (ends.first != nullptr) {
      window.start_ns = std::ranges::min(ends.first->kernels, {}, &Kernel::start_ns).start_ns;
      window.end_ns =
          std::max(step.end_ns, std::ranges::max(ends.second->kernels, {}, &Kernel::end_ns).end_ns);
    }
    steps_.push_back(window);
    reach_ns_.push_back(std::max(window.end_ns, reach_ns_.empty() ? INT64_MIN : reach_ns_.back()));
  }
}

const StepWindow* OperatorTree::StepAt(int64_t ns) const {
  // Windows are nearly in order, so a few that start too late end the search.
  constexpr size_t kMaxTried = 64;
  const size_t first = std::ranges::upper_bound(reach_ns_, ns) - reach_ns_.begin();
  for (size_t i = first; i < std::min(first + kMaxTried, steps_.size()); ++i) {
    if (steps_[i].start_ns <= ns && ns < steps_[i].end_ns) return &steps_[i];
  }
  return nullptr;
}

}  // namespace aclprof::torch_npu
