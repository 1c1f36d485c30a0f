// What the ACLSIM_* environment variables ask for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ascend/chips.h"
#include "sim/clock.h"

namespace aclprof::sim {

// Models give their counts by the events of an A2. Another chip can have its own for the same.
struct EventAlias {
  uint16_t own;
  uint16_t of_a2;
};

// One product made of a chip.
struct ChipModel {
  const ChipFacts* facts;
  const char* soc;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t mhz;
  std::span<const EventAlias> aliases = {};

  bool stars() const { return facts->has_stars(); }
};

// The releases of CANN that differ in what they report, and when.
enum class Release : uint8_t { k85, k90, k91 };

// ACLSIM_FAULTS is a list of these names.
struct Faults {
  bool split_reads = false;  // Reads return a few bytes at a time, across record boundaries.
  // Each channel loses 12,288 bytes after its first 5,120. As with a whole ring, the log's rolling
  // counter shows no gap, and 40-byte framing shifts.
  bool overrun = false;
  bool held_channel = false;     // Starting the task log gives -10, as if another process held it.
  bool data_at_stop = false;     // There is no flush. Data comes at stop, and lasts for a second.
  bool unknown_chip = false;     // The chip id is 9.
  bool unknown_records = false;  // One of an unknown type follows each task, mark and task track.
  bool blocked_read = false;     // A read that finds data never returns.
  bool lost_counters = false;    // The third kernel after each start of counters has no records.
  bool clock_error = false;      // The device's counter is read 41 us late, as in a real capture.
};

struct DeviceSettings {
  // ACLSIM_DRIFT_PPM and ACLSIM_COUNTER_ORIGIN, the ticks at the zero of CLOCK_MONOTONIC_RAW. Each
  // is a list by device, whose last value serves the rest.
  DeviceClock clock;
  double slowdown = 1;
};

struct Settings {
  static absl::StatusOr<Settings> FromEnvironment();

  ChipModel chip;
  Release release = Release::k91;
  std::vector<DeviceSettings> devices;  // By driver id.
  std::vector<uint32_t> visible;        // Driver ids, by user id.
  bool expanded_ids = false;            // ACLSIM_ID_MODE, `classic` or `expanded`, on a 910B.
  bool paced = true;
  uint32_t first_task_id = 0;  // ACLSIM_FIRST_TASK_ID. On the 950 it is a 32-bit serial number.
  double jitter = 0;
  uint64_t seed = 1;
  std::string slow_operator;
  double operator_slowdown = 1;
  bool ffts_collectives = true;  // ACLSIM_HCCL: `ffts` is one task with subtasks, `tasks` many.
  std::string cluster;           // The file through which processes share their collectives.
  Nanos collective_timeout = 60 * kSecond;                 // ACLSIM_HCCL_TIMEOUT, in seconds.
  driver::Channel l2_channel = driver::Channel::kL2Cache;  // ACLSIM_L2_CHANNEL, 47 or 134.
  Faults faults;
};

}  // namespace aclprof::sim
