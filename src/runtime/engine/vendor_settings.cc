#include "runtime/engine/vendor_settings.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "acl/acl_prof.h"
#include "runtime/engine/errors.h"

namespace aclprof {
namespace {

constexpr uint64_t kAlwaysSet = uint64_t{1} << 62;
constexpr uint64_t kAcceptedBits = 0x4000000C0100FBFF;
constexpr uint64_t kAttributeBits =
    ACL_PROF_TASK_TIME_L2 | ACL_PROF_OP_ATTR | ACL_PROF_TASK_TIME_L3;

struct KeyRule {
  int key;
  const char* name;
  uint32_t max_hz;  // 0 if the value is no frequency.
};

constexpr KeyRule kKeyRules[] = {
    {ACL_PROF_STORAGE_LIMIT, "ACL_PROF_STORAGE_LIMIT", 0},
    {ACL_PROF_SYS_HARDWARE_MEM_FREQ, "ACL_PROF_SYS_HARDWARE_MEM_FREQ", 100},
    {ACL_PROF_LLC_MODE, "ACL_PROF_LLC_MODE", 0},
    {ACL_PROF_SYS_IO_FREQ, "ACL_PROF_SYS_IO_FREQ", 100},
    {ACL_PROF_SYS_INTERCONNECTION_FREQ, "ACL_PROF_SYS_INTERCONNECTION_FREQ", 50},
    {ACL_PROF_DVPP_FREQ, "ACL_PROF_DVPP_FREQ", 100},
    {ACL_PROF_HOST_SYS, "ACL_PROF_HOST_SYS", 0},
    {ACL_PROF_HOST_SYS_USAGE, "ACL_PROF_HOST_SYS_USAGE", 0},
    {ACL_PROF_HOST_SYS_USAGE_FREQ, "ACL_PROF_HOST_SYS_USAGE_FREQ", 50},
    {ACL_PROF_LOW_POWER_FREQ, "ACL_PROF_LOW_POWER_FREQ", 100},
    {ACL_PROF_SYS_MEM_SERVICEFLOW, "ACL_PROF_SYS_MEM_SERVICEFLOW", 0},
    {ACL_PROF_SYS_CPU_FREQ, "ACL_PROF_SYS_CPU_FREQ", 50},
    {ACL_PROF_OPTYPE, "ACL_PROF_OPTYPE", 0},
    {ACL_PROF_NTS_METRICS, "ACL_PROF_NTS_METRICS", 0},
};

// Digits alone: no sign, no blanks.
std::optional<uint32_t> NumberIn(absl::string_view text, uint32_t min, uint32_t max,
                                 int base = 10) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end() || value < min || value > max) return std::nullopt;
  return value;
}

std::vector<absl::string_view> Items(absl::string_view list) { return absl::StrSplit(list, ','); }

bool IsNtsMetrics(absl::string_view value) {
  if (!absl::ConsumePrefix(&value, "Custom:")) return value == "PipeUtilization";
  const auto events = Items(value);
  return events.size() <= 10 && absl::c_all_of(events, [](absl::string_view event) {
           const int base = absl::ConsumePrefix(&event, "0x") ? 16 : 10;
           return NumberIn(event, 0, UINT16_MAX, base).has_value();
         });
}

// Adds what we sample to `sampled`, and the rest to `others` if that is allowed.
bool AddHostItems(absl::string_view list, uint32_t& sampled, std::string* others) {
  return absl::c_all_of(Items(list), [&](absl::string_view item) {
    if (item == "cpu" || item == "mem") {
      sampled |= item == "cpu" ? HostSample::kCpu : HostSample::kMemory;
      return true;
    }
    const bool known = item == "disk" || item == "network" || item == "osrt" || item == "numa";
    if (known && others != nullptr) absl::StrAppend(others, others->empty() ? "" : ",", item);
    return known && others != nullptr;
  });
}

// Gives what the value should have been, or nothing if it was taken.
std::optional<std::string> Take(const KeyRule& rule, absl::string_view value,
                                VendorSettings& settings) {
  const auto unless = [](bool taken, std::string expected) {
    return taken ? std::nullopt : std::optional(std::move(expected));
  };
  const auto hz = NumberIn(value, 1, rule.max_hz);
  if (rule.max_hz != 0 && !hz) return absl::StrCat("a number from 1 to ", rule.max_hz);
  switch (rule.key) {
    case ACL_PROF_STORAGE_LIMIT: {
      const bool none = value.empty();
      const bool has_unit = absl::ConsumeSuffix(&value, "MB");
      const auto megabytes = NumberIn(value, 200, UINT32_MAX);
      settings.storage_limit = uint64_t{megabytes.value_or(0)} << 20;
      return unless(none || (has_unit && megabytes), "from 200MB to 4294967295MB");
    }
    case ACL_PROF_HOST_SYS:
      return unless(AddHostItems(value, settings.host.process, &settings.unserved[rule.key]),
                    "a list of cpu, mem, disk, network, osrt and numa");
    case ACL_PROF_HOST_SYS_USAGE:
      return unless(AddHostItems(value, settings.host.system, nullptr), "a list of cpu and mem");
    case ACL_PROF_HOST_SYS_USAGE_FREQ:
      settings.host.hz = *hz;
      return std::nullopt;
    case ACL_PROF_SYS_HARDWARE_MEM_FREQ:
      settings.samples.memory_hz = *hz;
      return std::nullopt;
    case ACL_PROF_SYS_IO_FREQ:
      settings.samples.network_hz = *hz;
      return std::nullopt;
    case ACL_PROF_SYS_INTERCONNECTION_FREQ:
      settings.samples.interconnect_hz = *hz;
      return std::nullopt;
    case ACL_PROF_LLC_MODE:
      settings.samples.llc_writes = value == "write";
      return unless(value == "read" || value == "write", "read or write");
    default:
      break;
  }
  settings.unserved[rule.key] = std::string(value);
  switch (rule.key) {
    case ACL_PROF_OPTYPE:
      return unless(!absl::c_linear_search(Items(value), ""), "a list of operator types");
    case ACL_PROF_NTS_METRICS:
      return unless(IsNtsMetrics(value), "PipeUtilization, or Custom: and up to ten events");
    default:
      return unless(!value.empty(), "some text");
  }
}

const KeyRule* FindKey(int key) {
  const auto* rule = absl::c_find_if(kKeyRules, [&](const KeyRule& r) { return r.key == key; });
  return rule == std::end(kKeyRules) ? nullptr : rule;
}

}  // namespace

uint64_t EffectiveMask(uint64_t flags) {
  if ((flags & ACL_PROF_API_STATS) != 0) return ACL_PROF_API_STATS | ACL_PROF_ACL_API;
  uint64_t mask = flags | kAlwaysSet;
  if ((mask & ACL_PROF_TASK_TIME_L3) != 0) mask |= ACL_PROF_TASK_TIME_L2;
  if ((mask & kAttributeBits) != 0) mask |= ACL_PROF_TASK_TIME;
  if ((mask & ACL_PROF_TASK_TIME) != 0) mask |= ACL_PROF_TASK_TIME_L0;
  if ((mask & ACL_PROF_TASK_TIME_L0) != 0) mask |= ACL_PROF_TRAINING_TRACE;
  return mask;
}

absl::Status CheckMask(uint64_t mask) {
  if ((mask & ~kAcceptedBits) == 0) return absl::OkStatus();
  return AclError(ACL_ERROR_PROF_MODULES_UNSUPPORTED,
                  absl::StrCat("0x", absl::Hex(mask & ~kAcceptedBits), " is no ACL_PROF_* flag"));
}

uint64_t ServedMask(uint64_t mask) {
  constexpr uint64_t kShapesAtLevel0 = ACL_PROF_AICORE_SHAPE | ACL_PROF_TASK_TIME_L0;
  if ((mask & kShapesAtLevel0) == kShapesAtLevel0) mask |= ACL_PROF_TASK_TIME;
  return mask & ~kAttributeBits;
}

absl::Status VendorSettings::Set(int key, absl::string_view value) {
  const KeyRule* rule = FindKey(key);
  if (rule == nullptr) {
    return AclError(ACL_ERROR_INVALID_PROFILING_CONFIG, absl::StrCat(key, " is not a key"));
  }
  VendorSettings changed = *this;
  if (const auto expected = Take(*rule, value, changed)) {
    return AclError(
        key == ACL_PROF_NTS_METRICS ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_INVALID_PROFILING_CONFIG,
        absl::StrCat(rule->name, " must be ", *expected, ", not \"", value, "\""));
  }
  *this = std::move(changed);
  return absl::OkStatus();
}

std::vector<std::string> UnservedNotes(uint64_t mask, const VendorSettings& settings) {
  std::vector<std::string> notes;
  for (const auto& [flag, name] : {std::pair(ACL_PROF_TASK_TIME_L2, "ACL_PROF_TASK_TIME_L2"),
                                   std::pair(ACL_PROF_OP_ATTR, "ACL_PROF_OP_ATTR"),
                                   std::pair(ACL_PROF_TASK_TIME_L3, "ACL_PROF_TASK_TIME_L3")}) {
    if ((mask & flag) != 0) {
      notes.push_back(absl::StrCat(name, " is served only as far as ACL_PROF_TASK_TIME"));
    }
  }
  for (const auto& [key, value] : settings.unserved) {
    if (!value.empty())
      notes.push_back(absl::StrCat(FindKey(key)->name, "=", value, " is not served"));
  }
  return notes;
}

}  // namespace aclprof
