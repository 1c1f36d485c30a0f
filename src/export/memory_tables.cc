// fusion_op, operator_memory and memory_record.
#include <map>

#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/wording.h"

namespace aclprof {
namespace {

Decimal Kilobytes(uint64_t bytes) { return {static_cast<double>(bytes) / 1024}; }

class MemoryTables final : public Exporter {
 public:
  explicit MemoryTables(const ExportTarget& target)
      : fusions_(target, "fusion_op",
                 "Device_id,Model Name,Model ID,Fusion Op,Original Ops,Memory Input(KB),"
                 "Memory Output(KB),Memory Weight(KB),Memory Workspace(KB),Memory Total(KB)"),
        allocations_(target, "operator_memory",
                     "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),"
                     "Allocation Total Allocated(KB),Allocation Total Reserved(KB),"
                     "Release Total Allocated(KB),Release Total Reserved(KB),Device"),
        totals_(target, "memory_record",
                "Device_id,Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device") {
  }

  void OnModelName(uint32_t model, std::string_view name) override { model_names_[model] = name; }

  void OnFusion(const Fusion& fusion) override {
    std::string originals;
    for (const std::string_view name : fusion.originals) {
      originals.append(originals.empty() ? "" : ";").append(name);
    }
    TextBuffer& row = fusions_.Row();
    row << "host," << CsvText{OrNa(model_names_[fusion.model])} << ',' << fusion.model << ','
        << CsvText{fusion.name} << ',' << CsvText{originals};
    for (const uint64_t bytes : {fusion.input_bytes, fusion.output_bytes, fusion.weight_bytes,
                                 fusion.workspace_bytes, fusion.total_bytes}) {
      row << ',' << Kilobytes(bytes);
    }
    row << '\n';
  }

  void OnAllocation(const Allocation& block) override {
    const auto& from = block.allocated;
    const auto& to = block.released;
    TextBuffer& row = allocations_.SortedRow({block.device, from ? from->host_ns : INT64_MIN});
    row << block.device << ',' << CsvText{OrNa(block.op)} << ',' << Kilobytes(block.bytes) << ',';
    (from ? row << allocations_.Time(from->host_ns) : row << "N/A") << ',';
    (from && to) ? row << Thousandths{ElapsedNs(from->host_ns, to->host_ns)} : row << "N/A";
    for (const auto& moment : {from, to}) {
      if (!moment) {
        row << ",N/A,N/A";
        continue;
      }
      row << ',' << Kilobytes(moment->total_allocated) << ',' << Kilobytes(moment->total_reserved);
      totals_.SortedRow({block.device, moment->host_ns})
          << block.device << ",GE," << totals_.Time(moment->host_ns) << ','
          << Kilobytes(moment->total_allocated) << ',' << Kilobytes(moment->total_reserved)
          << ",NPU:" << block.device << '\n';
    }
    row << ",NPU:" << block.device << '\n';
  }

  absl::Status Close() override { return CloseAll({&fusions_, &allocations_, &totals_}); }

 private:
  CsvTable fusions_;
  CsvTable allocations_;
  CsvTable totals_;
  std::map<uint32_t, std::string> model_names_;
};

}  // namespace

std::unique_ptr<Exporter> MakeMemoryTables(const ExportTarget& target) {
  return std::make_unique<MemoryTables>(target);
}

}  // namespace aclprof
