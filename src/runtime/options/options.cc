#include "runtime/options/options.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "acl/acl_prof.h"
#include "ascend/metric_groups.h"
#include "base/text.h"
#include "base/warn.h"
#include "records/metrics.h"

namespace aclprof {
namespace {

constexpr uint64_t kMinLimit = 4 << 20;

bool ParseValue(absl::string_view text, bool& value) {
  const bool on = absl::EqualsIgnoreCase(text, "on");
  if (!on && !absl::EqualsIgnoreCase(text, "off")) return absl::SimpleAtob(text, &value);
  value = on;
  return true;
}

bool ParseValue(absl::string_view text, std::string& value) {
  value = std::string(text);
  return true;
}

bool ParseValue(absl::string_view text, uint64_t& value) { return absl::SimpleAtoi(text, &value); }

// Made absolute now, because the program may change its directory.
bool ParseValue(absl::string_view text, std::filesystem::path& value) {
  std::error_code error;
  value = text.empty() ? std::filesystem::path() : std::filesystem::absolute(Std(text), error);
  return !error;
}

template <auto kMember>
bool Plain(absl::string_view text, Options& options) {
  return ParseValue(text, options.*kMember);
}

// "200MB". Like the vendor's, these megabytes are 2^20 bytes.
template <auto kMember>
bool Size(absl::string_view text, Options& options) {
  for (const auto& [unit, shift] : {std::pair("MB", 20), std::pair("GB", 30)}) {
    uint32_t count = 0;
    if (absl::EndsWithIgnoreCase(text, unit) &&
        absl::SimpleAtoi(text.substr(0, text.size() - 2), &count) &&
        uint64_t{count} << shift >= kMinLimit) {
      options.*kMember = uint64_t{count} << shift;
      return true;
    }
  }
  return false;
}

bool TimeUnit(absl::string_view text, Options& options) {
  options.op_times_in_us = text == "us";
  return text == "us" || text == "ns";
}

template <auto kMember, uint32_t kMost, uint32_t kLeast = 1>
bool Count(absl::string_view text, Options& options) {
  uint32_t& value = options.*kMember;
  return absl::SimpleAtoi(text, &value) && value >= kLeast && value <= kMost;
}

// "1.5s", "200ms"; seconds without a unit.
template <auto kMember, int64_t kLeastNs = 0>
bool TimeSpan(absl::string_view text, Options& options) {
  absl::Duration span;
  if (!absl::ParseDuration(std::string(text), &span) &&
      !absl::ParseDuration(absl::StrCat(text, "s"), &span)) {
    return false;
  }
  options.*kMember = absl::ToInt64Nanoseconds(span);
  return options.*kMember >= kLeastNs && span <= absl::Seconds(UINT32_MAX);
}

bool FlightThreshold(absl::string_view text, Options& options) {
  options.flight_threshold_ns = 0;
  options.flight_auto = absl::EqualsIgnoreCase(text, "auto");
  return options.flight_auto || TimeSpan<&Options::flight_threshold_ns>(text, options);
}

// "9464", "9464-9471", "0.0.0.0:9464", "[::1]:9464"
bool Listen(absl::string_view text, Options& options) {
  ListenAddress& address = options.stats_listen.emplace();
  if (const size_t colon = text.rfind(':'); colon != absl::string_view::npos) {
    const absl::string_view host =
        absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]");
    if (!host.empty() && host != "localhost") address.host = std::string(host);
    text.remove_prefix(colon + 1);
  }
  const size_t dash = text.find('-');
  in6_addr parsed{};
  return absl::SimpleAtoi(text.substr(0, dash), &address.first_port) &&
         absl::SimpleAtoi(text.substr(dash + 1), &address.last_port) && address.first_port != 0 &&
         address.first_port <= address.last_port && address.last_port <= UINT16_MAX &&
         (inet_pton(AF_INET, address.host.c_str(), &parsed) == 1 ||
          inet_pton(AF_INET6, address.host.c_str(), &parsed) == 1);
}

using NamedBit = std::pair<const char*, uint64_t>;

// A list of names with commas, in any letter case.
std::optional<uint64_t> BitsNamed(absl::string_view list, std::span<const NamedBit> known) {
  uint64_t bits = 0;
  for (absl::string_view name : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    name = absl::StripAsciiWhitespace(name);
    const auto found = std::find_if(known.begin(), known.end(), [&](const NamedBit& bit) {
      return absl::EqualsIgnoreCase(bit.first, name);
    });
    if (found == known.end()) return std::nullopt;
    bits |= found->second;
  }
  return bits;
}

bool ProfFlags(absl::string_view text, Options& options) {
  static constexpr NamedBit kFlags[] = {
      {"acl_api", ACL_PROF_ACL_API},
      {"task_time", ACL_PROF_TASK_TIME},
      {"aicore_metrics", ACL_PROF_AICORE_METRICS},
      {"aicpu", ACL_PROF_AICPU},
      {"l2cache", ACL_PROF_L2CACHE},
      {"hccl_trace", ACL_PROF_HCCL_TRACE},
      {"training_trace", ACL_PROF_TRAINING_TRACE},
      {"msproftx", ACL_PROF_MSPROFTX},
      {"runtime_api", ACL_PROF_RUNTIME_API},
      {"ge_api_l0", ACL_PROF_GE_API_L0},
      {"ge_api_l1", ACL_PROF_GE_API_L1},
      {"task_time_l0", ACL_PROF_TASK_TIME_L0},
      {"task_time_l2", ACL_PROF_TASK_TIME_L2},
      {"task_time_l3", ACL_PROF_TASK_TIME_L3},
      {"task_memory", ACL_PROF_TASK_MEMORY},
      {"aicore_shape", ACL_PROF_AICORE_SHAPE},
  };
  options.flags = BitsNamed(text, kFlags);
  return options.flags.value_or(0) != 0;
}

template <auto kMember>
bool HostItems(absl::string_view text, Options& options) {
  static constexpr NamedBit kItems[] = {{"cpu", HostSample::kCpu}, {"mem", HostSample::kMemory}};
  const std::optional<uint64_t> items = BitsNamed(text, kItems);
  options.*kMember = items.value_or(0);
  return items.has_value();
}

bool MetricGroupName(absl::string_view text, Options& options) {
  options.aic_metrics = std::string(text);
  return std::ranges::any_of(
      kChips, [&](const ChipFacts& chip) { return FindMetricGroup(chip.id, Std(text)).ok(); });
}

bool MetricMode(absl::string_view text, Options& options) {
  options.aic_sampled = absl::EqualsIgnoreCase(text, "sample-based");
  return options.aic_sampled || absl::EqualsIgnoreCase(text, "task-based");
}

bool LlcMode(absl::string_view text, Options& options) {
  options.llc_writes = absl::EqualsIgnoreCase(text, "write");
  return options.llc_writes || absl::EqualsIgnoreCase(text, "read");
}

bool DeviceList(absl::string_view text, Options& options) {
  options.devices.clear();
  if (absl::EqualsIgnoreCase(text, "all")) return true;
  for (const absl::string_view id : absl::StrSplit(text, ',')) {
    if (!absl::SimpleAtoi(id, &options.devices.emplace_back())) return false;
  }
  return true;
}

// As taskset spells it: "0-3,8".
bool CpuList(absl::string_view text, Options& options) {
  cpu_set_t& cpus = options.cpus.emplace();
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(part, absl::MaxSplits('-', 1));
    uint32_t first = 0;
    uint32_t last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        first > last || last >= CPU_SETSIZE) {
      return false;
    }
    for (; first <= last; ++first) CPU_SET(first, &cpus);
  }
  const long present = sysconf(_SC_NPROCESSORS_CONF);
  for (long cpu = 0; cpu < std::min<long>(present, CPU_SETSIZE); ++cpu) {
    if (CPU_ISSET(cpu, &cpus)) return true;
  }
  return false;
}

struct OptionRule {
  const char* name;
  bool (*parse)(absl::string_view, Options&);
  const char* expected;
};

constexpr char kSwitchValues[] = "on or off";
constexpr char kSizeValues[] = "a size of at least 4MB, such as 256MB or 2GB";
constexpr char kTimeValues[] = "a time such as 30s or 200ms";
constexpr char kPeriodValues[] = "a time of at least 10ms, such as 30s";
constexpr char kHostValues[] = "a list of cpu and mem";
constexpr char kPatternValues[] = "a list of patterns";
constexpr int64_t kMinPeriodNs = 10 * kMillisecond;

constexpr OptionRule kOptionRules[] = {
    {"OP_TIME_UNIT", TimeUnit, "ns or us"},
    {"MEMORY_LIMIT", Size<&Options::memory_limit>, kSizeValues},
    {"CPUS", CpuList, "a list of this machine's CPUs, such as 0-3,8"},
    {"STORAGE_LIMIT", Size<&Options::storage_limit>, kSizeValues},
    {"LOSSLESS", Plain<&Options::lossless>, kSwitchValues},
    {"SUBSCRIBE_DURING_CAPTURE", Plain<&Options::subscribe_during_capture>, kSwitchValues},
    {"STEP_RANGE", Plain<&Options::step_range>, kPatternValues},
    {"DOMAIN_INCLUDE", Plain<&Options::domain_include>, "a list of domains"},
    {"DOMAIN_EXCLUDE", Plain<&Options::domain_exclude>, "a list of domains"},
    {"OUTPUT", Plain<&Options::output>, "a directory"},
    {"FLAGS", ProfFlags,
     "a list of ACL_PROF_* flags without that prefix, as in task_time,msproftx"},
    {"AIC_METRICS", MetricGroupName, "a metric group, such as PipeUtilization or Memory"},
    {"AIC_MODE", MetricMode, "task-based or sample-based"},
    {"AIC_FREQ", Count<&Options::aic_hz, 100>, "from 1 to 100"},
    {"DEVICES", DeviceList, "all, or a list such as 0,1"},
    {"HOST_SYS", HostItems<&Options::host_sys>, kHostValues},
    {"HOST_SYS_USAGE", HostItems<&Options::host_sys_usage>, kHostValues},
    {"HOST_SYS_USAGE_FREQ", Count<&Options::host_sys_hz, 50>, "from 1 to 50"},
    {"THREAD_FREQ", Count<&Options::thread_hz, 5000, 0>, "from 0 to 5000"},
    {"SYS_HARDWARE_MEM", Plain<&Options::sample_memory>, kSwitchValues},
    {"SYS_HARDWARE_MEM_FREQ", Count<&Options::memory_hz, 100>, "from 1 to 100"},
    {"LLC_PROFILING", LlcMode, "read or write"},
    {"SYS_IO_PROFILING", Plain<&Options::sample_network>, kSwitchValues},
    {"SYS_IO_SAMPLING_FREQ", Count<&Options::network_hz, 100>, "from 1 to 100"},
    {"SYS_INTERCONNECTION_PROFILING", Plain<&Options::sample_interconnect>, kSwitchValues},
    {"SYS_INTERCONNECTION_FREQ", Count<&Options::interconnect_hz, 50>, "from 1 to 50"},
    {"DELAY", TimeSpan<&Options::delay_ns>, kTimeValues},
    {"DURATION", TimeSpan<&Options::duration_ns>, kTimeValues},
    {"SKIP_STEPS", Plain<&Options::skip_steps>, "a number"},
    {"RECORD_STEPS", Plain<&Options::record_steps>, "a number"},
    {"STATS", Plain<&Options::stats>, kSwitchValues},
    {"STATS_FILE", Plain<&Options::stats_file>, "a file"},
    {"STATS_DIR", Plain<&Options::stats_dir>, "a directory"},
    {"STATS_LISTEN", Listen, "a port or a range of ports, as in 9464 or 0.0.0.0:9464-9471"},
    {"STATS_INTERVAL", TimeSpan<&Options::stats_interval_ns, kMinPeriodNs>, kPeriodValues},
    {"FLIGHT_OUTPUT", Plain<&Options::flight_output>, "a directory"},
    {"FLIGHT_WINDOW", TimeSpan<&Options::flight_window_ns, kMinPeriodNs>, kPeriodValues},
    {"FLIGHT_SIZE", Size<&Options::flight_size>, kSizeValues},
    {"FLIGHT_THRESHOLD", FlightThreshold, "auto, or a time such as 200ms"},
    {"FLIGHT_RANGES", Plain<&Options::flight_ranges>, kPatternValues},
    {"FLIGHT_INTERVAL", TimeSpan<&Options::flight_interval_ns>, kTimeValues},
    {"FLIGHT_KEEP", Count<&Options::flight_keep, 100'000>, "from 1 to 100000"},
    {"CONTROL", Plain<&Options::control>, kSwitchValues},
    {"PAPI", Plain<&Options::papi>, kSwitchValues},
    {"TORCH", Plain<&Options::torch>, kSwitchValues},
    {"STACK_RANGES", Plain<&Options::stack_ranges>, kPatternValues},
    {"STACK_LAUNCHES", Plain<&Options::stack_launches>, kPatternValues},
};

}  // namespace

absl::Status Options::Set(absl::string_view name, absl::string_view value) {
  const auto* rule =
      std::find_if(std::begin(kOptionRules), std::end(kOptionRules),
                   [&](const OptionRule& r) { return absl::EqualsIgnoreCase(r.name, name); });
  if (rule == std::end(kOptionRules)) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is not an option"));
  }
  Options changed = *this;
  if (!rule->parse(value, changed)) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " must be ", rule->expected, ", not \"", value, "\""));
  }
  *this = std::move(changed);
  return absl::OkStatus();
}

Options Options::FromEnvironment() {
  Options options;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    absl::string_view text = *entry;
    if (!absl::ConsumePrefix(&text, "ACLPROF_")) continue;
    const std::pair<absl::string_view, absl::string_view> pair =
        absl::StrSplit(text, absl::MaxSplits('=', 1));
    // The clock is chosen once, when the library loads.
    if (pair.second.empty() || pair.first == "CLOCK") continue;
    if (const absl::Status status = options.Set(pair.first, pair.second); !status.ok()) {
      Warn(absl::StrCat("ACLPROF_", status.message(), "; it has no effect"));
    }
  }
  return options;
}

}  // namespace aclprof
