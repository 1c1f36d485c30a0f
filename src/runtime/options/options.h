// Our own settings. Each is the environment variable ACLPROF_<name>, and an aclprofxSetOption name.
#pragma once

#include <sched.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/clock.h"
#include "collector/host_sampler.h"
#include "collector/memory_budget.h"
#include "records/sample.h"

namespace aclprof {

struct ListenAddress {
  std::string host = "127.0.0.1";  // In numbers.
  uint32_t first_port = 0;
  uint32_t last_port = 0;
};

struct Options {
  bool op_times_in_us = false;
  uint64_t memory_limit = 0;  // 0 is the default.
  std::optional<cpu_set_t> cpus;
  uint64_t storage_limit = 0;  // 0 is none.
  bool lossless = false;
  bool subscribe_during_capture = false;
  std::string step_range;
  std::string domain_include;  // Of mstx and NVTX.
  std::string domain_exclude;

  // In place of an aclprofConfig, for what the vendor's calls do not start.
  std::filesystem::path output;
  std::optional<uint64_t> flags;
  std::string aic_metrics = "PipeUtilization";
  bool aic_sampled = false;
  uint32_t aic_hz = 100;
  std::vector<uint32_t> devices;  // The user's ids; empty for all.
  uint32_t host_sys = 0;
  uint32_t host_sys_usage = 0;
  uint32_t host_sys_hz = HostSampling().hz;
  uint32_t thread_hz = 1000;  // 0 is off.
  bool sample_memory = false;
  bool sample_network = false;
  bool sample_interconnect = false;
  uint32_t memory_hz = 50;
  uint32_t network_hz = 100;
  uint32_t interconnect_hz = 50;
  bool llc_writes = false;
  int64_t delay_ns = 0;

  // The bounds of any capture; 0 is none.
  int64_t duration_ns = 0;
  uint64_t skip_steps = 0;
  uint64_t record_steps = 0;

  bool stats = false;
  std::filesystem::path stats_file;
  std::filesystem::path stats_dir;
  std::optional<ListenAddress> stats_listen;
  int64_t stats_interval_ns = 10 * kSecond;

  std::filesystem::path flight_output;
  int64_t flight_window_ns = 0;     // 0 is the default.
  uint64_t flight_size = 0;         // 0 is a share of the memory limit.
  int64_t flight_threshold_ns = 0;  // 0 is none.
  bool flight_auto = false;         // In its place: whatever is slow for its work.
  std::string flight_ranges;
  int64_t flight_interval_ns = 10 * kSecond;
  uint32_t flight_keep = 32;

  bool control = false;
  bool papi = false;  // Read only when the library loads.
  bool torch = true;  // Read only by `aclprof run`.

  std::string stack_ranges;
  std::string stack_launches;

  // A FLIGHT_SIZE that is set alone adds to the default limit.
  uint64_t MemoryLimit() const {
    if (memory_limit != 0) return memory_limit;
    return kDefaultMemoryLimit + 2 * flight_size;  // Only about half of a limit is shared out.
  }

  // A save that needs no threshold is about one step, and keeps only enough to compare it with.
  int64_t FlightWindowNs() const {
    return flight_window_ns != 0 ? flight_window_ns : flight_auto ? kSecond : 10 * kSecond;
  }

  SampleRequest Samples() const {
    return {sample_memory ? memory_hz : 0, sample_network ? network_hz : 0,
            sample_interconnect ? interconnect_hz : 0, llc_writes};
  }

  absl::Status Set(absl::string_view name, absl::string_view value);
  // Warns about a variable that is misspelt or has a bad value, and goes on without it.
  static Options FromEnvironment();
};

}  // namespace aclprof
