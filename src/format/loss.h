// Every way in which something that happened can be missing from a result.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aclprof {

// The numbers are stored in captures and used by the C API: append, never reorder.
enum class Loss : uint8_t {
  // Counted while recording.
  kStampsDropped,
  kRangeEndsDropped,
  kReportsDropped,
  kDeviceRecordsDropped,
  kDeviceBytesSkipped,
  kNamesDropped,
  kStampsNotWritten,
  kRecordsNotWritten,
  kSubscriptionRecords,
  // Counted while reading.
  kDamagedBytes,
  // Counted by the analysis.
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
  // Counted while reading.
  kUnreadableParts,
};

struct LossCause {
  std::string_view key;
  std::string_view meaning;
};

inline constexpr auto kLossCauses = std::to_array<LossCause>({
    {"stamps_dropped", "ranges and marks dropped because the rings were full"},
    {"range_ends_dropped", "ranges left open because the rings were full when they ended"},
    {"reports_dropped", "host reports dropped because the rings were full"},
    {"device_records_dropped", "device records dropped because the rings were full"},
    {"device_bytes_skipped", "bytes of a device channel skipped to find the next whole record"},
    {"names_dropped", "names and model records refused because the dictionary was full"},
    {"stamps_not_written", "ranges and marks that could not be written to the capture"},
    {"records_not_written", "host and device records that could not be written to the capture"},
    {"subscription_records", "operator records that a subscriber did not read in time"},
    {"damaged_bytes", "bytes of the capture that are cut off or corrupt"},
    {"device_sequence_gaps", "device records missing from a channel's sequence (a lower bound)"},
    {"unknown_records", "records of a type that this version does not decode"},
    {"tasks_never_seen", "launched tasks that the device never reported (a lower bound)"},
    {"unpaired_task_records", "task starts without an end, or ends without a start"},
    {"unnamed_tasks", "device tasks kept without a name, for lack of a host report"},
    {"tasks_without_counters", "AI Core tasks whose counters never came"},
    {"counters_without_task", "counter records that fall in no task"},
    {"counters_duplicated", "further counter records for a task that already had one"},
    {"block_counters_missing", "blocks of mixed kernels whose counters never came"},
    {"block_counters_unused", "block counter records that belong to no mixed kernel"},
    {"tasks_without_collective", "communication tasks left out of their collective"},
    {"unreadable_parts", "devices or whole captures that could not be read"},
});
inline constexpr size_t kLossCount = kLossCauses.size();
static_assert(kLossCount == static_cast<size_t>(Loss::kUnreadableParts) + 1);

struct LossCounts {
  std::array<uint64_t, kLossCount> counts{};

  uint64_t& operator[](Loss cause) { return counts[static_cast<size_t>(cause)]; }
  uint64_t operator[](Loss cause) const { return counts[static_cast<size_t>(cause)]; }
};

}  // namespace aclprof
