// The memory of operators.
#pragma once

#include "absl/strings/str_cat.h"
#include "export/schema/table.h"
#include "export/wording.h"

namespace aclprof::schema {

inline double Kilobytes(auto bytes) { return static_cast<double>(bytes) / 1024; }
inline std::string NpuName(uint32_t device) { return absl::StrCat("NPU:", device); }

inline constexpr Table kFusionOp("fusion_op",
                                 [](auto& column, const Fusion& fusion, std::string_view model) {
  std::string originals;
  for (const std::string_view name : fusion.originals) {
    originals.append(originals.empty() ? "" : ";").append(name);
  }
  column("Device_id", Device{});
  column("Model Name", OrNa(model));
  column("Model ID", fusion.model);
  column("Fusion Op", fusion.name);
  column("Original Ops", originals);
  column("Memory Input(KB)", Kilobytes(fusion.input_bytes));
  column("Memory Output(KB)", Kilobytes(fusion.output_bytes));
  column("Memory Weight(KB)", Kilobytes(fusion.weight_bytes));
  column("Memory Workspace(KB)", Kilobytes(fusion.workspace_bytes));
  column("Memory Total(KB)", Kilobytes(fusion.total_bytes));
});

inline constexpr Table kOperatorMemory("operator_memory", [](auto& column, const Allocation& block,
                                                             bool for_torch_npu) {
  const auto cell = [&](bool known, auto value) {
    return OrEmpty{If(known, value), for_torch_npu};
  };
  const bool allocated = block.allocated.has_value();
  const bool released = block.released.has_value();
  const auto from = block.allocated.value_or(Allocation::Moment{});
  const auto to = block.released.value_or(Allocation::Moment{});
  column("Device_id", block.device);
  column("Name", OrNa(block.op));
  column("Size(KB)", Kilobytes(block.bytes));
  column("Allocation Time(us)", cell(allocated, Time{from.host_ns}));
  column("Duration(us)", cell(allocated && released, Between(from.host_ns, to.host_ns)));
  column("Allocation Total Allocated(KB)", cell(allocated, Kilobytes(from.total_allocated)));
  column("Allocation Total Reserved(KB)", cell(allocated, Kilobytes(from.total_reserved)));
  column("Release Total Allocated(KB)", cell(released, Kilobytes(to.total_allocated)));
  column("Release Total Reserved(KB)", cell(released, Kilobytes(to.total_reserved)));
  column("Device", NpuName(block.device));
});

inline constexpr Table kMemoryRecord("memory_record", [](auto& column, uint32_t device,
                                                         const Allocation::Moment& moment) {
  column("Device_id", device);
  column("Component", "GE");
  column("Timestamp(us)", Time{moment.host_ns});
  column("Total Allocated(KB)", Kilobytes(moment.total_allocated));
  column("Total Reserved(KB)", Kilobytes(moment.total_reserved));
  column("Device", NpuName(device));
});

inline constexpr Table kDbOperatorMemory("NPU_OP_MEM", [](auto& column, const Allocation& block,
                                                          const Allocation::Moment& moment,
                                                          Name type, uint32_t pid) {
  column("operatorName", Name{block.op});
  column("addr", block.address);
  column("type", type);
  column("size", block.bytes);
  column("timestampNs", Time{moment.host_ns});
  column("globalTid", uint64_t{pid} << 32);  // The thread is not known.
  column("totalAllocate", moment.total_allocated);
  column("totalReserve", moment.total_reserved);
  column("component", Name{"GE"});
  column("deviceId", block.device);
});

}  // namespace aclprof::schema
