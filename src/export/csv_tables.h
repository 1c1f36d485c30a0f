// The vendor's CSV tables, in groups by what they are made of.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "export/exporter.h"

namespace aclprof {

inline constexpr auto kCsvTableNames = std::to_array<std::string_view>({
    "op_summary",
    "kernel_details",
    "task_time",
    "l2_cache",
    "aicpu",
    "op_statistic",
    "communication_statistic",
    "api_statistic",
    "msprof_tx",
    "host_cpu_usage",
    "host_mem_usage",
    "step_trace",
    "step_trace_time",
    "fusion_op",
    "operator_memory",
    "memory_record",
    "ai_core_utilization",
    "ai_vector_core_utilization",
});

// `target` must outlive them.
std::unique_ptr<Exporter> MakeOperatorTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeTaskTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeStatisticTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeHostTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeStepTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeMemoryTables(const ExportTarget& target);
std::unique_ptr<Exporter> MakeCoreTables(const ExportTarget& target);

inline constexpr std::array kCsvTableMakers = {
    MakeOperatorTables, MakeTaskTables,   MakeStatisticTables, MakeHostTables,
    MakeStepTables,     MakeMemoryTables, MakeCoreTables};

}  // namespace aclprof
