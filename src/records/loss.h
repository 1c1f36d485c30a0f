// Every way in which something that happened can be missing from a result.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aclprof {

// The numbers are stored in captures and used by the C API: append, never reorder.
enum class Loss : uint8_t {
  kStampsDropped,
  kRangeEndsDropped,
  kReportsDropped,
  kDeviceRecordsDropped,
  kDeviceBytesSkipped,
  kNamesDropped,
  kStampsNotWritten,
  kRecordsNotWritten,
  kSubscriptionRecords,
  kDamagedBytes,
  kDeviceSequenceGaps,
  kUnknownRecords,
  kTasksNeverSeen,
  kUnpairedTaskRecords,
  kUnnamedTasks,
  kTasksWithoutCounters,
  kCountersWithoutTask,
  kCountersDuplicated,
  kBlockCountersMissing,
  kBlockCountersUnused,
  kTasksWithoutCollective,
  kUnreadableParts,
  kDeviceFaults,
  kLiveRestarts,
  kLiveRecordsMissed,
  kShapesExpired,
};

enum class LossStage : uint8_t {
  kRecording,  // On the way into the rings, or from there into a capture.
  kDelivery,   // On the way to a subscriber, the statistics or the flight recorder.
  kReading,    // Found when a capture is read.
  kAnalysis,   // Inferred from the records that did arrive, so it takes all of them.
};

struct LossCause {
  LossStage stage;
  std::string_view key;
  std::string_view meaning;
};

inline constexpr auto kLossCauses = std::to_array<LossCause>({
    {LossStage::kRecording, "stamps_dropped",
     "ranges and marks dropped because the rings were full"},
    {LossStage::kRecording, "range_ends_dropped",
     "ranges left open because the rings were full when they ended"},
    {LossStage::kRecording, "reports_dropped", "host reports dropped because the rings were full"},
    {LossStage::kRecording, "device_records_dropped",
     "device records dropped because the rings were full"},
    {LossStage::kRecording, "device_bytes_skipped",
     "bytes of a device channel skipped to find the next whole record"},
    {LossStage::kRecording, "names_dropped",
     "names and model records refused because the dictionary was full"},
    {LossStage::kRecording, "stamps_not_written",
     "ranges and marks that could not be written to the capture"},
    {LossStage::kRecording, "records_not_written",
     "host and device records that could not be written to the capture"},
    {LossStage::kDelivery, "subscription_records",
     "operator records that a subscriber did not read in time"},
    {LossStage::kReading, "damaged_bytes", "bytes of the capture that are cut off or corrupt"},
    {LossStage::kAnalysis, "device_sequence_gaps",
     "device records missing from a channel's sequence (a lower bound)"},
    {LossStage::kAnalysis, "unknown_records",
     "records of a type that this version does not decode"},
    {LossStage::kAnalysis, "tasks_never_seen",
     "launched tasks that the device never reported (a lower bound)"},
    {LossStage::kAnalysis, "unpaired_task_records",
     "task starts without an end, or ends without a start"},
    {LossStage::kAnalysis, "unnamed_tasks",
     "device tasks kept without a name, for lack of a host report"},
    {LossStage::kAnalysis, "tasks_without_counters", "AI Core tasks whose counters never came"},
    {LossStage::kAnalysis, "counters_without_task", "counter records that fall in no task"},
    {LossStage::kAnalysis, "counters_duplicated",
     "further counter records for a task that already had one"},
    {LossStage::kAnalysis, "block_counters_missing",
     "blocks of mixed kernels whose counters never came"},
    {LossStage::kAnalysis, "block_counters_unused",
     "block counter records that belong to no mixed kernel"},
    {LossStage::kAnalysis, "tasks_without_collective",
     "communication tasks left out of their collective"},
    {LossStage::kReading, "unreadable_parts", "devices or whole captures that could not be read"},
    {LossStage::kRecording, "device_faults",
     "failures to collect a device's records, each of which can have cost any number"},
    {LossStage::kDelivery, "live_restarts",
     "restarts of a live feature for lack of memory, each of which cost its work in flight"},
    {LossStage::kDelivery, "live_records_missed",
     "records and stamps that a live feature missed for lack of memory"},
    {LossStage::kDelivery, "shapes_expired", "operators whose shapes were asked for too late"},
});
inline constexpr size_t kLossCount = kLossCauses.size();
static_assert(kLossCount == static_cast<size_t>(Loss::kShapesExpired) + 1);

struct LossCounts {
  std::array<uint64_t, kLossCount> counts{};

  uint64_t& operator[](Loss cause) { return counts[static_cast<size_t>(cause)]; }
  uint64_t operator[](Loss cause) const { return counts[static_cast<size_t>(cause)]; }
};

}  // namespace aclprof
