#include "export/torch/memory_tables.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"

namespace aclprof::torch_npu {
namespace {

using schema::MemoryTotals;

MemoryTotals TotalsOf(const Allocation::Moment& moment) {
  return {moment.host_ns, moment.total_allocated, moment.total_reserved};
}

MemoryTotals TotalsOf(const Framework::MemoryEvent& event) {
  return {event.host_ns, event.allocated, event.reserved, event.active};
}

// Names the operator that made an allocation, on its own thread or through the task queue.
class Allocators {
 public:
  Allocators(const Framework& framework, const OperatorTree& tree)
      : ops_(framework.ops), nodes_(tree.nodes()) {
    for (const Framework::Op& op : ops_) {
      if (op.name != "empty_tensor" && op.name != "malloc_workspace") {
        threads_[op.thread].ops.push_back(&op);
      }
    }
    for (const auto& dequeue : framework.dequeues) {
      threads_[dequeue.thread].dequeues.push_back(&dequeue);
    }
    for (const auto& enqueue : framework.enqueues) enqueues_[enqueue.id] = &enqueue;
  }

  std::string_view NameOf(const Framework::MemoryEvent& event) {
    const auto* dequeue = Latest(threads_[event.thread].dequeues, event.host_ns);
    if (dequeue == nullptr || event.host_ns >= dequeue->end_ns) {
      return Around(event.thread, event.host_ns,
                    [&](const Framework::Op& op) { return op.end_ns >= event.host_ns; });
    }
    const Framework::QueueSpan* enqueue = enqueues_[dequeue->id];
    if (enqueue == nullptr) return {};
    return Around(enqueue->thread, enqueue->end_ns, [](const Framework::Op& op) {
      return op.name.starts_with("aten::") || op.name.starts_with("npu::") ||
             op.name.starts_with("atb::");
    });
  }

 private:
  struct Thread {
    std::vector<const Framework::Op*> ops;
    std::vector<const Framework::QueueSpan*> dequeues;
  };

  template <typename Span>
  static const Span* Latest(const std::vector<const Span*>& spans, int64_t ns) {
    const auto after = std::ranges::upper_bound(spans, ns, {}, &Span::start_ns);
    return after == spans.begin() ? nullptr : after[-1];
  }

  // The thread's latest operator, or the nearest one around that, if it `fits`.
  std::string_view Around(uint32_t thread, int64_t ns, auto fits) {
    const Framework::Op* latest = Latest(threads_[thread].ops, ns);
    auto index = latest != nullptr ? static_cast<uint32_t>(latest - ops_.data()) : kUnset;
    while (index != kUnset && !fits(ops_[index])) index = nodes_[index].parent;
    return index != kUnset ? ops_[index].name : std::string_view();
  }

  const std::vector<Framework::Op>& ops_;
  const std::vector<OperatorTree::Node>& nodes_;
  std::map<uint32_t, Thread> threads_;
  absl::flat_hash_map<uint64_t, const Framework::QueueSpan*> enqueues_;
};

}  // namespace

void MemoryTables::OnSample(const Sample& sample) {
  if (sample.series == Series::kModuleMemory) modules_.AddByDevice(sample.device, sample);
  if (sample.series != Series::kApplicationMemory) return;
  const double bytes = sample.values[Sample::kDdrBytes] + sample.values[Sample::kHbmBytes];
  records_.AddByDevice(sample.device, "APP", MemoryTotals{sample.host_ns, std::nullopt, bytes},
                       std::nullopt, sample.device);
}

void MemoryTables::OnAllocation(const Allocation& block) {
  schema::MemoryBlock row{.name = absl::StrCat("cann::", Absl(OrNa(block.op))),
                          .bytes = static_cast<double>(block.bytes),
                          .device = block.device};
  if (block.allocated) row.allocated = TotalsOf(*block.allocated);
  if (block.released) {
    row.at_release = TotalsOf(*block.released);
    row.released_ns = block.released->host_ns;
  }
  blocks_.AddSorted({block.device, row.allocated ? row.allocated->host_ns : INT64_MIN}, row);
  for (const auto& totals : {row.allocated, row.at_release}) {
    if (totals) cann_totals_.emplace_back(*totals, block.device);
  }
}

void MemoryTables::AddFramework(const Framework& framework, const OperatorTree& tree) {
  AddRecords(framework.memory);
  if (!framework.memory.empty() && !framework.ops.empty()) AddBlocks(framework, tree);
}

// PyTorch has the user's id of a device, and the other tables the driver's.
uint32_t MemoryTables::DeviceOf(const Event& event) const {
  return target_.devices.size() == 1 ? target_.devices.front().id : event.device;
}

// After each record of either allocator comes one of their sum.
void MemoryTables::AddRecords(const std::vector<Event>& events) {
  struct Latest {
    MemoryTotals torch;
    MemoryTotals cann;
    std::optional<int64_t> stream;
  };
  std::map<uint32_t, Latest> devices;
  const auto add_sum = [&](int64_t ns, uint32_t device, std::optional<int64_t> stream) {
    const Latest& latest = devices[device];
    const auto sum = [&](auto part) {
      return (latest.torch.*part).value_or(0) + (latest.cann.*part).value_or(0);
    };
    records_.Add("PTA+GE",
                 MemoryTotals{ns, sum(&MemoryTotals::allocated), sum(&MemoryTotals::reserved),
                              sum(&MemoryTotals::active)},
                 stream, device);
  };
  std::ranges::stable_sort(cann_totals_, {}, [](const auto& entry) { return entry.first.host_ns; });
  auto next = cann_totals_.begin();
  const auto add_cann_before = [&](int64_t ns) {
    for (; next != cann_totals_.end() && next->first.host_ns < ns; ++next) {
      const auto& [totals, device] = *next;
      records_.Add("GE", devices[device].cann = totals, std::nullopt, device);
      add_sum(totals.host_ns, device, devices[device].stream);
    }
  };
  for (const Event& event : events) {
    add_cann_before(event.host_ns);
    const uint32_t device = DeviceOf(event);
    records_.Add(event.of_workspace ? "WORKSPACE" : "PTA", TotalsOf(event), event.stream, device);
    if (event.of_workspace) continue;
    Latest& latest = devices[device];
    latest.torch = TotalsOf(event);
    latest.stream = event.stream;
    const bool has_stream = event.stream != 0 || !latest.cann.allocated;
    add_sum(event.host_ns, device, schema::If(has_stream, event.stream));
  }
  add_cann_before(INT64_MAX);
}

void MemoryTables::AddBlocks(const Framework& framework, const OperatorTree& tree) {
  Allocators allocators(framework, tree);
  std::vector<schema::MemoryBlock> blocks;
  absl::flat_hash_map<int64_t, size_t> live;  // By address.
  for (const Event& event : framework.memory) {
    if (!event.of_own_allocator) continue;
    if (event.kind == Event::Kind::kAllocation) {
      live[event.address] = blocks.size();
      blocks.push_back({.name = std::string(allocators.NameOf(event)),
                        .bytes = static_cast<double>(event.bytes),
                        .allocated = TotalsOf(event),
                        .stream = event.stream,
                        .device = DeviceOf(event)});
      continue;
    }
    const auto found = live.find(event.address);
    if (found == live.end()) continue;
    schema::MemoryBlock& block = blocks[found->second];
    const bool releases = event.kind == Event::Kind::kRelease;
    std::optional<int64_t>& ns = releases ? block.released_ns : block.reusable_ns;
    if (ns) {
      live.erase(found);  // The allocation that this belongs to is missing.
      continue;
    }
    ns = event.host_ns;
    if (releases || !block.at_release) block.at_release = TotalsOf(event);
  }
  for (const schema::MemoryBlock& block : blocks) blocks_.Add(block);
}

}  // namespace aclprof::torch_npu
