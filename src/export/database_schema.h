// The vendor's SQLite tables. A name in them is an id of kStrings, and a time Unix nanoseconds.
#pragma once

#include "export/sqlite_file.h"

namespace aclprof::schema {

using Table = SqliteFile::Table;

inline constexpr Table kStrings{"STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT"};
inline constexpr Table kMeta{"META_DATA", "name TEXT, value TEXT"};
inline constexpr Table kSession{"SESSION_TIME_INFO", "startTimeNs INTEGER, endTimeNs INTEGER"};
inline constexpr Table kNpus{"NPU_INFO", "id INTEGER, name TEXT"};
inline constexpr Table kHost{"HOST_INFO", "hostUid TEXT, hostName TEXT"};
inline constexpr Table kRanks{"RANK_DEVICE_MAP", "rankId INTEGER, deviceId INTEGER"};
inline constexpr Table kTasks{
    "TASK",
    "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, globalTaskId INTEGER, "
    "globalPid INTEGER, taskType INTEGER, contextId INTEGER, streamId INTEGER, taskId INTEGER, "
    "modelId INTEGER",
    "TaskIndex ON TASK (startNs, globalTaskId)"};
inline constexpr Table kOperators{
    "COMPUTE_TASK_INFO",
    "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockNum INTEGER, mixBlockNum INTEGER, "
    "taskType INTEGER, opType INTEGER, inputFormats INTEGER, inputDataTypes INTEGER, "
    "inputShapes INTEGER, outputFormats INTEGER, outputDataTypes INTEGER, outputShapes INTEGER, "
    "attrInfo INTEGER, opState INTEGER, hf32Eligible INTEGER"};
inline constexpr Table kMetrics{"TASK_PMU_INFO",
                                "globalTaskId INTEGER, name INTEGER, value NUMERIC"};
inline constexpr Table kCopies{
    "MEMCPY_INFO", "globalTaskId INTEGER PRIMARY KEY, size INTEGER, memcpyOperation INTEGER"};
inline constexpr Table kCollectives{
    "COMMUNICATION_OP",
    "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, groupName INTEGER, "
    "opId INTEGER PRIMARY KEY, relay INTEGER, retry INTEGER, dataType INTEGER, algType INTEGER, "
    "count NUMERIC, opType INTEGER, deviceId INTEGER, rankSize INTEGER"};
inline constexpr Table kCollectiveTasks{
    "COMMUNICATION_TASK_INFO",
    "name INTEGER, globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, groupName INTEGER, "
    "notifyId INTEGER, rdmaType INTEGER, srcRank INTEGER, dstRank INTEGER, transportType INTEGER, "
    "size INTEGER, dataType INTEGER, linkType INTEGER, opId INTEGER, isMaster INTEGER, "
    "bandwidth NUMERIC"};
inline constexpr Table kCalls{"CANN_API",
                              "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER, "
                              "connectionId INTEGER PRIMARY KEY, name INTEGER"};
inline constexpr Table kRanges{
    "MSTX_EVENTS",
    "startNs INTEGER, endNs INTEGER, eventType INTEGER, rangeId INTEGER, category INTEGER, "
    "message INTEGER, globalTid INTEGER, endGlobalTid INTEGER, domainId INTEGER, "
    "connectionId INTEGER"};
inline constexpr Table kOverlap{
    "OVERLAP_ANALYSIS",
    "id INTEGER, deviceId INTEGER, startNs INTEGER, endNs INTEGER, type INTEGER"};
inline constexpr Table kSamples{"SAMPLE_PMU_TIMELINE",
                                "deviceId INTEGER, timestampNs INTEGER, totalCycle INTEGER, "
                                "usage NUMERIC, freq NUMERIC, coreId INTEGER, coreType INTEGER"};
inline constexpr Table kSampleSums{
    "SAMPLE_PMU_SUMMARY",
    "deviceId INTEGER, metric INTEGER, value NUMERIC, coreId INTEGER, coreType INTEGER"};
inline constexpr Table kFrequencies{
    "AICORE_FREQ", "deviceId INTEGER, timestampNs NUMERIC, freq INTEGER, dieId INTEGER"};

inline constexpr const char* kEnumColumns = "id INTEGER PRIMARY KEY, name TEXT";
inline constexpr Table kApiTypes{"ENUM_API_TYPE", kEnumColumns};
inline constexpr Table kDataTypes{"ENUM_HCCL_DATA_TYPE", kEnumColumns};
inline constexpr Table kLinkTypes{"ENUM_HCCL_LINK_TYPE", kEnumColumns};
inline constexpr Table kTransportTypes{"ENUM_HCCL_TRANSPORT_TYPE", kEnumColumns};
inline constexpr Table kRdmaTypes{"ENUM_HCCL_RDMA_TYPE", kEnumColumns};
inline constexpr Table kCopyTypes{"ENUM_MEMCPY_OPERATION", kEnumColumns};
inline constexpr Table kRangeTypes{"ENUM_MSTX_EVENT_TYPE", kEnumColumns};
inline constexpr Table kOverlapTypes{"ENUM_OVERLAP_ANALYSIS_TYPE", kEnumColumns};

}  // namespace aclprof::schema
