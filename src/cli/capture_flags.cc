#include "cli/capture_flags.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace aclprof {
namespace {

// A flag whose value is an option's.
struct OptionFlag {
  const char* flag;
  const char* option;
  const char* value_name;
  const char* help;
};

constexpr OptionFlag kOptionFlags[] = {
    {"-o,--out,--output", "OUTPUT", "DIR", "Where PROF_* directories go (the current directory)"},
    {"--duration", "DURATION", "TIME", "Stop after this long, as in 30 or 500ms"},
    {"--skip-steps", "SKIP_STEPS", "N", "Leave out the first steps"},
    {"--record-steps", "RECORD_STEPS", "N", "Stop after this many more"},
    {"--step-range", "STEP_RANGE", "PATTERNS", "The ranges that are steps, if there is no model"},
    {"--devices", "DEVICES", "LIST", "Only these devices (all that are opened)"},
    {"--storage-limit", "STORAGE_LIMIT", "SIZE", "Keep only the latest, as in 200MB"},
    {"--aic-metrics", "AIC_METRICS", "GROUP", "The AI Core counters (PipeUtilization)"},
    {"--aic-mode", "AIC_MODE", "MODE", "task-based or sample-based (task-based)"},
    {"--aic-freq", "AIC_FREQ", "HZ", "Samples a second, 1 to 100 (100)"},
    {"--host-sys", "HOST_SYS", "LIST", "Sample the process's cpu and mem"},
    {"--host-sys-usage", "HOST_SYS_USAGE", "LIST", "Sample the machine's cpu and mem"},
    {"--host-sys-usage-freq", "HOST_SYS_USAGE_FREQ", "HZ", "Samples a second, 1 to 50 (50)"},
    {"--sys-hardware-mem", "SYS_HARDWARE_MEM", "on|off",
     "Sample device memory, HBM, DDR and LLC (off)"},
    {"--sys-hardware-mem-freq", "SYS_HARDWARE_MEM_FREQ", "HZ", "Samples a second, 1 to 100 (50)"},
    {"--llc-profiling", "LLC_PROFILING", "MODE", "What the LLC counts: read or write (read)"},
    {"--sys-io-profiling", "SYS_IO_PROFILING", "on|off", "Sample the NIC and RoCE (off)"},
    {"--sys-io-sampling-freq", "SYS_IO_SAMPLING_FREQ", "HZ", "Samples a second, 1 to 100 (100)"},
    {"--sys-interconnection-profiling", "SYS_INTERCONNECTION_PROFILING", "on|off",
     "Sample PCIe and HCCS (off)"},
    {"--sys-interconnection-freq", "SYS_INTERCONNECTION_FREQ", "HZ",
     "Samples a second, 1 to 50 (50)"},
};

// A flag that turns one of the option FLAGS on or off.
struct SwitchFlag {
  const char* flag;
  const char* name;
  bool on;  // By default.
  const char* help;
};

constexpr SwitchFlag kSwitchFlags[] = {
    {"--ai-core", "aicore_metrics", true, "AI Core counters (on)"},
    {"--ascendcl", "acl_api", true, "AscendCL calls (on)"},
    {"--msproftx", "msproftx", true, "The program's ranges and marks (on)"},
    {"--runtime-api", "runtime_api", false, "Runtime calls (off)"},
    {"--aicpu", "aicpu", false, "The phases of AI CPU operators (off)"},
    {"--l2", "l2cache", false, "L2 hit rates (off)"},
    {"--task-memory", "task_memory", false, "Memory held by operators (off)"},
    {"--hccl", "hccl_trace", false, "Collectives and their tasks (off)"},
};

constexpr char kTaskTimeFlag[] = "--task-time,--task-trace";
constexpr char kGeApiFlag[] = "--ge-api";

std::string WithoutUnservedHostItems(const std::string& list) {
  std::vector<std::string> items = absl::StrSplit(list, ',');
  std::erase_if(items, [](const std::string& item) {
    const bool unserved = item == "disk" || item == "network" || item == "osrt" || item == "numa";
    if (unserved) Complain(absl::StrCat("--host-sys=", item, " is not served"));
    return unserved;
  });
  return absl::StrJoin(items, ",");
}

}  // namespace

absl::Status SetFromFlag(Options& options, const char* flag, std::string_view option,
                         const std::string& value) {
  const absl::Status status = options.Set(Absl(option), value);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(flag, status.message().substr(option.size())));
}

void CaptureFlags::AddTo(std::vector<Flag>& flags) {
  for (const OptionFlag& flag : kOptionFlags) {
    flags.push_back({flag.flag, &values_[flag.flag], flag.value_name, flag.help});
  }
  flags.push_back({kTaskTimeFlag,
                   &values_[kTaskTimeFlag],
                   "LEVEL",
                   "Device tasks: on, off, or l0 for names only (on)",
                   {"on", "off", "l0", "l1", "l2", "l3"}});
  flags.push_back({kGeApiFlag,
                   &values_[kGeApiFlag],
                   "LEVEL",
                   "The graph engine's phases: off, l0 or l1 (off)",
                   {"off", "l0", "l1"}});
  for (const SwitchFlag& flag : kSwitchFlags) {
    flags.push_back({flag.flag, &values_[flag.flag], "on|off", flag.help, {"on", "off"}});
  }
}

// Empty if no flag bears on it, so that the process's own FLAGS stay.
std::string CaptureFlags::ProfFlagList() const {
  const std::string& task_time = values_.at(kTaskTimeFlag);
  const std::string& ge_api = values_.at(kGeApiFlag);
  const bool detailed = task_time != "off" && task_time != "l0";
  bool given = !task_time.empty() || !ge_api.empty();
  std::vector<std::string> names;
  if (task_time.empty() || task_time == "on" || task_time == "l1") {
    names.emplace_back("task_time");
  } else if (task_time != "off") {
    names.push_back("task_time_" + task_time);
  }
  if (ge_api.starts_with("l")) names.emplace_back("ge_api_l0");
  if (ge_api == "l1") names.emplace_back("ge_api_l1");
  for (const SwitchFlag& flag : kSwitchFlags) {
    const std::string& value = values_.at(flag.flag);
    const bool by_default = flag.on && (detailed || std::string_view(flag.flag) != "--ai-core");
    if (value.empty() ? by_default : value == "on") names.emplace_back(flag.name);
    given |= !value.empty();
  }
  if (!given) return "";
  return names.empty() ? "," : absl::StrJoin(names, ",");
}

absl::StatusOr<CaptureFlags::Settings> CaptureFlags::Read() const {
  Settings settings;
  Options options;
  for (const OptionFlag& flag : kOptionFlags) {
    const std::string_view option = flag.option;
    std::string value = values_.at(flag.flag);
    if (value.empty()) continue;
    if (option == "HOST_SYS") value = WithoutUnservedHostItems(value);
    RETURN_IF_ERROR(SetFromFlag(options, flag.flag, option, value));
    // The other process can be in another directory.
    settings.emplace_back(option, option == "OUTPUT" ? options.output.native() : value);
  }
  if (const std::string list = ProfFlagList(); !list.empty()) {
    if (!options.Set("FLAGS", list).ok()) return absl::InvalidArgumentError("everything is off");
    settings.emplace_back("FLAGS", list);
  }
  return settings;
}

}  // namespace aclprof
