// What the ACLSIM_* environment variables ask for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ascend/layout/driver.h"
#include "sim/clock.h"

namespace aclprof::sim {

// What a chip samples of its memories and links, besides its cache and its memory in use.
struct SystemModel {
  bool hbm = false;  // Its memory is HBM, and not DDR.
  bool hbm_channel = false;
  bool ddr = false;
  bool links = false;  // PCIe and HCCS.
  bool nic = false;
  bool roce = false;
  bool qos = false;  // Listed, but it gives nothing.
  bool pcie_is_cumulative = false;
  uint32_t ddr_bytes = 32;  // To a count.
  uint32_t llc_slices = 4;
};

struct ChipModel {
  driver::Chip id;
  const char* soc;
  uint32_t counter_khz;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t mhz;
  SystemModel system;

  // The others have an HWTS scheduler, no subtasks, and one kind of core that runs kernels.
  bool stars() const { return id == driver::Chip::k910B; }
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
  Nanos collective_timeout = 60 * kSecond;
  driver::Channel l2_channel = driver::Channel::kL2Cache;
  Faults faults;
};

}  // namespace aclprof::sim
