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

struct Faults {
  bool split_reads = false;
  bool overrun = false;
  bool held_channel = false;
  bool data_at_stop = false;
  bool unknown_chip = false;
  bool unknown_records = false;
  bool blocked_read = false;
  bool lost_counters = false;
  bool clock_error = false;
};

struct DeviceSettings {
  DeviceClock clock;
  double slowdown = 1;
};

struct Settings {
  static absl::StatusOr<Settings> FromEnvironment();

  ChipModel chip;
  Release release = Release::k91;
  std::vector<DeviceSettings> devices;  // By driver id.
  std::vector<uint32_t> visible;        // Driver ids, by user id.
  bool expanded_ids = false;
  bool paced = true;
  uint32_t first_task_id = 0;
  double jitter = 0;
  uint64_t seed = 1;
  std::string slow_operator;
  double operator_slowdown = 1;
  bool ffts_collectives = true;
  std::string cluster;  // The file through which processes share their collectives.
  Nanos collective_timeout = 60 * kSecond;
  driver::Channel l2_channel = driver::Channel::kL2Cache;
  Faults faults;
};

}  // namespace aclprof::sim
