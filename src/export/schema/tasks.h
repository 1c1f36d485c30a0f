// Device tasks of any type, and the collectives that some belong to.
#pragma once

#include "export/schema/table.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof::schema {

inline constexpr uint32_t kInvalidType = 65535;  // In every enumeration of the database.
inline uint32_t EnumId(uint32_t value) { return std::min(value, kInvalidType); }

// For text that the analysis keeps in place.
void KeptText(auto& column, std::string_view name, std::string_view text) {
  Repeated(column, {text.data(), text.size()}, [&] { column(name, OrNa(text)); });
}

inline std::string_view OperatorName(const Task& task) {
  return task.op != nullptr ? task.op->name : "";
}

inline constexpr Table kTaskTime("task_time", [](auto& column, const Task& task) {
  column("Device_id", task.device);
  KeptText(column, "kernel_name", KernelName(task));
  column("kernel_type", TaskKindName(task));
  column("stream_id", IfSet(task.stream));
  column("task_id", IfSet(task.id));
  column("task_time(us)", Duration{task.duration_ns});
  column("task_start(us)", Time{task.start_ns});
  column("task_stop(us)", Time{task.end_ns});
});

inline constexpr Table kL2Cache("l2_cache",
                                [](auto& column, const Task& task, const L2Counters& l2) {
  column("Device_id", task.device);
  column("Stream Id", task.stream);
  column("Task Id", task.id);
  column("Hit Rate", static_cast<double>(l2.hits) / static_cast<double>(l2.requests));
  column("Victim Rate", static_cast<double>(l2.victims) / static_cast<double>(l2.requests));
  KeptText(column, "Op Name", OperatorName(task));
});

inline constexpr Table kAicpu("aicpu", [](auto& column, const Task& task, const AicpuDetails& cpu) {
  column("Device_id", task.device);
  column("Timestamp(us)", Time{cpu.start_ns});
  KeptText(column, "Node", OperatorName(task));
  column("Compute_time(us)", cpu.compute_us);
  column("Memcpy_time(us)", cpu.copy_us);
  column("Task_time(us)", Duration{task.duration_ns});
  column("Dispatch_time(us)", cpu.dispatch_us);
  column("Total_time(us)", cpu.total_us);
  column("Stream ID", task.stream);
  column("Task ID", task.id);
});

inline constexpr Table kDbTasks(
    "TASK",
    [](auto& column, const Task& task, uint64_t id, uint32_t pid) {
  column("startNs", Time{task.start_ns});
  column("endNs", Time{task.end_ns});
  column("deviceId", task.device);
  column("connectionId", task.launch.connection);
  column("globalTaskId", id);
  column("globalPid", pid);
  column("taskType", Name{OrNa(task.host_type.empty() ? task.device_type : task.host_type)});
  column("contextId", task.context);
  column("streamId", task.stream);
  column("taskId", task.id);
  column("modelId", task.model);
    },
    "TaskIndex ON TASK (startNs, globalTaskId)");

inline constexpr Table kDbCopies("MEMCPY_INFO", [](auto& column, const Copy& copy, uint64_t task) {
  column("globalTaskId", task, kPrimaryKey);
  column("size", copy.bytes);
  column("memcpyOperation",
         CopyDirectionName(copy.direction).empty() ? kInvalidType : copy.direction);
});

struct CollectiveRow {
  const Collective& op;
  uint64_t id;
  std::string name = op.DisplayName();
  std::string group = op.group_name.empty() ? std::to_string(op.group) : std::string(op.group_name);
};

inline constexpr Table kDbCollectives("COMMUNICATION_OP",
                                      [](auto& column, const CollectiveRow& row) {
  column("opName", Name{row.name});
  column("startNs", Time{row.op.start_ns});
  column("endNs", Time{row.op.end_ns});
  column("connectionId", row.op.launch.connection);
  column("groupName", Name{row.group});
  column("opId", row.id, kPrimaryKey);
  column("relay", row.op.relay);
  column("retry", row.op.retry);
  column("dataType", EnumId(row.op.data_type));
  column("algType", Name{OrNa(row.op.algorithm)});
  column("count", row.op.count, "NUMERIC");
  column("opType", Name{OrNa(row.op.type)});
  column("deviceId", row.op.device);
  column("rankSize", row.op.ranks);
});

inline constexpr Table kDbCollectiveTasks("COMMUNICATION_TASK_INFO",
                                          [](auto& column, const CollectiveRow& of,
                                             const CollectiveTask& task, uint64_t id) {
  column("name", Name{of.name});
  column("globalTaskId", id);
  column("taskType", Name{task.type});
  column("planeId", static_cast<int32_t>(task.plane));
  column("groupName", Name{of.group});
  column("notifyId", task.notify_id);
  column("rdmaType", EnumId(task.rdma_kind));
  column("srcRank", task.local_rank);
  column("dstRank", task.remote_rank);
  column("transportType", EnumId(task.transport));
  column("size", task.bytes);
  column("dataType", EnumId(task.data_type));
  column("linkType", EnumId(task.link));
  column("opId", of.id);
  column("isMaster", task.main);
  column("bandwidth", task.gigabytes_per_second * 1e9);
});

}  // namespace aclprof::schema
