// The tables of torch_npu's own analysis.
#pragma once

#include "export/schema/memory.h"
#include "export/schema/operators.h"
#include "export/torch/operator_tree.h"

namespace aclprof::schema {

// At level 0, kernel_details keeps only some columns, and before CANN 9 fewer still.
inline constexpr Table kTorchKernels("kernel_details", [](auto& column, const OperatorRun& run,
                                                          const RunContext& context,
                                                          const torch_npu::Settings& settings) {
  if (settings.level != 0) return SummaryColumns<true>(column, run, context);
  const auto some = [&](const auto& first, const auto&... value) {
    if constexpr (sizeof...(value) != 0) {
      const std::string_view name = first;
      const bool is_id = name.ends_with(" ID") || name == "OP State" || name == "HF32 Eligible";
      const bool is_new =
          name.starts_with("Mix") || name.starts_with("Input") || name.starts_with("Output");
      if (!is_id && !(is_new && settings.before_cann_9)) column(name, value...);
    }
  };
  SummaryColumns<true>(some, run, context);
});

inline constexpr Table kTorchOperators("operator_details",
                                       [](auto& column, const torch_npu::Framework::Op& op,
                                          const torch_npu::OperatorTree::Node& node,
                                          std::string_view shapes, std::string_view stack) {
  column("Name", op.name);
  column("Input Shapes", shapes);
  column("Call Stack", stack);
  column("Host Self Duration(us)", Duration{node.host_self_ns});
  column("Host Total Duration(us)", Between(op.start_ns, op.end_ns));
  column("Device Self Duration(us)", Duration{node.self.ns});
  column("Device Total Duration(us)", Duration{node.total.ns});
  column("Device Self Duration With AICore(us)", Duration{node.self.ai_core_ns});
  column("Device Total Duration With AICore(us)", Duration{node.total.ai_core_ns});
});

// One allocator's memory at a moment, in bytes.
struct MemoryTotals {
  int64_t host_ns = 0;
  std::optional<double> allocated;
  std::optional<double> reserved;
  std::optional<double> active;
};

inline OrEmpty<Number> MegabytesIf(std::optional<double> bytes) {
  return {If<Number>(bytes.has_value(), bytes.value_or(0) / (1 << 20))};
}

inline constexpr Table kTorchMemoryRecords("memory_record",
                                           [](auto& column, std::string_view component,
                                              const MemoryTotals& totals,
                                              std::optional<int64_t> stream, uint32_t device) {
  column("Component", component);
  column("Timestamp(us)", Time{totals.host_ns});
  column("Total Allocated(MB)", MegabytesIf(totals.allocated));
  column("Total Reserved(MB)", MegabytesIf(totals.reserved));
  column("Total Active(MB)", MegabytesIf(totals.active));
  column("Stream Ptr", OrEmpty{stream});
  column("Device Type", NpuName(device));
});

struct MemoryBlock {
  std::string name;
  double bytes = 0;
  std::optional<MemoryTotals> allocated;
  std::optional<MemoryTotals> at_release;
  std::optional<int64_t> released_ns;
  std::optional<int64_t> reusable_ns;  // When no stream needed it any more.
  std::optional<int64_t> stream;
  uint32_t device = 0;
};

inline constexpr Table kTorchOperatorMemory("operator_memory",
                                            [](auto& column, const MemoryBlock& block) {
  const MemoryTotals from = block.allocated.value_or(MemoryTotals());
  const MemoryTotals to = block.at_release.value_or(MemoryTotals());
  const auto at = [](std::optional<int64_t> ns) {
    return OrEmpty{If(ns.has_value(), Time{ns.value_or(0)})};
  };
  const auto until = [&](std::optional<int64_t> ns) {
    return OrEmpty{If(block.allocated && ns, Between(from.host_ns, ns.value_or(0)))};
  };
  column("Name", block.name);
  column("Size(KB)", Number{Kilobytes(block.bytes)});
  column("Allocation Time(us)", at(If(block.allocated.has_value(), from.host_ns)));
  column("Release Time(us)", at(block.allocated ? block.released_ns : std::nullopt));
  column("Active Release Time(us)", at(block.reusable_ns));
  column("Duration(us)", until(block.released_ns));
  column("Active Duration(us)", until(block.reusable_ns));
  column("Allocation Total Allocated(MB)", MegabytesIf(from.allocated));
  column("Allocation Total Reserved(MB)", MegabytesIf(from.reserved));
  column("Allocation Total Active(MB)", MegabytesIf(from.active));
  column("Release Total Allocated(MB)", MegabytesIf(to.allocated));
  column("Release Total Reserved(MB)", MegabytesIf(to.reserved));
  column("Release Total Active(MB)", MegabytesIf(to.active));
  column("Stream Ptr", OrEmpty{block.stream});
  column("Device Type", NpuName(block.device));
});

inline constexpr Table kTorchModuleMemory("npu_module_mem", [](auto& column, const Sample& sample) {
  // A negative value is a mark, which the vendor scales like a number of kilobytes.
  const double value = sample.values[0];
  column("Device_id", sample.device);
  column("Component", sample.instance_name);
  column("Timestamp(us)", Time{sample.host_ns});
  column("Total Reserved(MB)", MegabytesIf(value > 0 ? value : value * 1024));
  column("Device", NpuName(sample.device));
});

}  // namespace aclprof::schema
