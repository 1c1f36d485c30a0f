#include "sim/settings.h"

#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ascend/layout/wire.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sim/chip_models.h"

namespace aclprof::sim {
namespace {

constexpr double kLeastFactor = 0.001;
constexpr double kGreatestFactor = 1000;

// A variable, or a piece of one. Each reader leaves its output alone if the text is empty.
class Variable {
 public:
  explicit Variable(const char* name) : name_(name) {
    if (const char* value = std::getenv(name)) text_ = absl::StripAsciiWhitespace(value);
  }

  absl::string_view text() const { return text_; }

  std::vector<Variable> Items() const {
    std::vector<Variable> items;
    for (const absl::string_view item : absl::StrSplit(text_, ',', absl::SkipWhitespace())) {
      items.push_back(Piece(item));
    }
    return items;
  }

  template <typename T>
  absl::Status Number(std::type_identity_t<T> low, std::type_identity_t<T> high, T* out) const {
    if (text_.empty()) return absl::OkStatus();
    T value{};
    const auto [end, error] =
        std::from_chars(absl::StripPrefix(text_, "+").begin(), text_.end(), value);
    if (error != std::errc() || end != text_.end() || !(value >= low && value <= high)) {
      return Expected(absl::StrCat("a number from ", low, " to ", high));
    }
    *out = value;
    return absl::OkStatus();
  }

  template <typename T>
  absl::Status OneOf(const std::vector<std::pair<absl::string_view, T>>& choices, T* out) const {
    if (text_.empty()) return absl::OkStatus();
    std::string names;
    for (const auto& [name, value] : choices) {
      if (absl::EqualsIgnoreCase(text_, name)) {
        *out = value;
        return absl::OkStatus();
      }
      absl::StrAppend(&names, names.empty() ? "one of " : ", ", name);
    }
    return Expected(names);
  }

  // Reads "<subject>=<factor>" and returns the subject.
  absl::StatusOr<Variable> Factor(const char* subject, double* factor) const {
    if (text_.empty()) return *this;
    const size_t sign = text_.rfind('=');
    if (sign == absl::string_view::npos || sign == 0 || sign + 1 == text_.size()) {
      return Expected(absl::StrCat(subject, "=FACTOR"));
    }
    RETURN_IF_ERROR(Piece(text_.substr(sign + 1)).Number(kLeastFactor, kGreatestFactor, factor));
    return Piece(text_.substr(0, sign));
  }

  absl::Status Expected(absl::string_view what) const {
    return absl::InvalidArgumentError(absl::StrCat(name_, ": \"", text_, "\" is not ", what));
  }

 private:
  Variable Piece(absl::string_view text) const {
    Variable piece = *this;
    piece.text_ = absl::StripAsciiWhitespace(text);
    return piece;
  }

  const char* name_;
  absl::string_view text_;
};

absl::Status ReadChip(Settings& settings) {
  ChipModel& chip = settings.chip = kChipModels[0];
  std::vector<std::pair<absl::string_view, ChipModel>> choices;
  for (const ChipModel& model : kChipModels) choices.emplace_back(Absl(model.facts->name), model);
  RETURN_IF_ERROR(Variable("ACLSIM_CHIP").OneOf(choices, &chip));
  const ChipModel whole = chip;
  RETURN_IF_ERROR(Variable("ACLSIM_CORES").Number(1, 32, &chip.cube_cores));
  RETURN_IF_ERROR(Variable("ACLSIM_MHZ").Number(1, 10'000, &chip.mhz));
  RETURN_IF_ERROR(Variable("ACLSIM_ID_MODE")
                      .OneOf({{"classic", false}, {"expanded", true}}, &settings.expanded_ids));
  RETURN_IF_ERROR(Variable("ACLSIM_HCCL")
                      .OneOf({{"ffts", true}, {"tasks", false}}, &settings.ffts_collectives));
  RETURN_IF_ERROR(Variable("ACLSIM_L2_CHANNEL")
                      .OneOf({{"47", driver::Channel::kL2Cache}, {"134", driver::Channel::kSocPmu}},
                             &settings.l2_channel));
  if (chip.stars()) {
    chip.vector_cores = whole.vector_cores / whole.cube_cores * chip.cube_cores;
  } else {
    settings.l2_channel = driver::Channel::kL2Cache;
  }
  if (chip.facts->has_serials()) settings.l2_channel = driver::Channel::kSocPmu;
  if (!chip.facts->has_subtasks()) settings.expanded_ids = settings.ffts_collectives = false;
  return absl::OkStatus();
}

// A list has a value for each device, and its last one serves the rest.
template <typename T>
absl::Status ReadClocks(const char* name, T low, T high, T DeviceClock::*field,
                        std::vector<DeviceSettings>& devices) {
  const std::vector<Variable> items = Variable(name).Items();
  for (size_t i = 0; i < devices.size() && !items.empty(); ++i) {
    const Variable& item = items[std::min(i, items.size() - 1)];
    RETURN_IF_ERROR(item.Number(low, high, &(devices[i].clock.*field)));
  }
  return absl::OkStatus();
}

absl::Status ReadDevices(Settings& settings) {
  uint32_t count = 8;
  RETURN_IF_ERROR(Variable("ACLSIM_DEVICES").Number(1, kMaxDevices, &count));
  for (uint64_t i = 0; i < count; ++i) {
    settings.devices.push_back({{(i + 1) * 40'000'000'007, settings.chip.facts->counter_khz, 0}});
  }
  RETURN_IF_ERROR(ReadClocks<int64_t>("ACLSIM_DRIFT_PPM", -10'000, 10'000, &DeviceClock::drift_ppm,
                                      settings.devices));
  RETURN_IF_ERROR(ReadClocks<uint64_t>("ACLSIM_COUNTER_ORIGIN", 0, 1ULL << 62, &DeviceClock::origin,
                                       settings.devices));
  double slowdown = 1;
  uint32_t slow = 0;
  ASSIGN_OR_RETURN(const Variable id, Variable("ACLSIM_SLOW_DEVICE").Factor("DEVICE", &slowdown));
  RETURN_IF_ERROR(id.Number(0, count - 1, &slow));
  settings.devices[slow].slowdown = slowdown;
  return absl::OkStatus();
}

// As CANN does, this reads up to the first entry that is not a device.
absl::Status ReadVisibleDevices(Settings& settings) {
  const Variable variable("ASCEND_RT_VISIBLE_DEVICES");
  std::vector<uint32_t>& visible = settings.visible;
  if (variable.text().empty()) {
    visible.resize(settings.devices.size());
    std::iota(visible.begin(), visible.end(), 0);
  }
  for (const Variable& item : variable.Items()) {
    uint32_t id = 0;
    if (!item.Number(0, settings.devices.size() - 1, &id).ok()) break;
    if (!visible.empty() && id <= visible.back()) return variable.Expected("in rising order");
    visible.push_back(id);
  }
  return visible.empty() ? variable.Expected("a list of devices that exist") : absl::OkStatus();
}

absl::Status ReadTiming(Settings& settings) {
  RETURN_IF_ERROR(Variable("ACLSIM_PACE").OneOf({{"0", false}, {"1", true}}, &settings.paced));
  RETURN_IF_ERROR(Variable("ACLSIM_JITTER").Number(0, 0.5, &settings.jitter));
  RETURN_IF_ERROR(Variable("ACLSIM_SEED").Number(0, UINT64_MAX, &settings.seed));
  double timeout = static_cast<double>(settings.collective_timeout) / kSecond;
  RETURN_IF_ERROR(Variable("ACLSIM_HCCL_TIMEOUT").Number(0.001, 86'400, &timeout));
  settings.collective_timeout = static_cast<Nanos>(timeout * kSecond);
  ASSIGN_OR_RETURN(const Variable name,
                   Variable("ACLSIM_SLOW_OP").Factor("NAME", &settings.operator_slowdown));
  settings.slow_operator = std::string(name.text());
  settings.cluster = std::string(Variable("ACLSIM_CLUSTER").text());
  if (!settings.cluster.empty() && !settings.paced) {
    return absl::InvalidArgumentError(
        "ACLSIM_CLUSTER needs ACLSIM_PACE=1: its processes share time");
  }
  return absl::OkStatus();
}

absl::Status ReadFaults(Faults& faults) {
  for (const Variable& item : Variable("ACLSIM_FAULTS").Items()) {
    bool* fault = &faults.split_reads;
    RETURN_IF_ERROR(item.OneOf({{"split_reads", &faults.split_reads},
                                {"overrun", &faults.overrun},
                                {"held_channel", &faults.held_channel},
                                {"data_at_stop", &faults.data_at_stop},
                                {"unknown_chip", &faults.unknown_chip},
                                {"unknown_records", &faults.unknown_records},
                                {"blocked_read", &faults.blocked_read},
                                {"lost_counters", &faults.lost_counters},
                                {"clock_error", &faults.clock_error}},
                               &fault));
    *fault = true;
  }
  return absl::OkStatus();
}

// Behind a libprofapi.so that has the interface of 8.5, the rest is of that release too.
Release InstalledRelease() {
  void* library = dlopen("libprofapi.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return Release::k91;
  const bool old = dlsym(library, "profRegCtrlCallback") != nullptr;
  dlclose(library);
  return old ? Release::k85 : Release::k91;
}

}  // namespace

absl::StatusOr<Settings> Settings::FromEnvironment() {
  Settings settings{.release = InstalledRelease()};
  RETURN_IF_ERROR(ReadChip(settings));
  RETURN_IF_ERROR(Variable("ACLSIM_CANN")
                      .OneOf({{"8.5", Release::k85}, {"9.0", Release::k90}, {"9.1", Release::k91}},
                             &settings.release));
  RETURN_IF_ERROR(ReadDevices(settings));
  RETURN_IF_ERROR(ReadVisibleDevices(settings));
  RETURN_IF_ERROR(ReadTiming(settings));
  RETURN_IF_ERROR(ReadFaults(settings.faults));
  RETURN_IF_ERROR(Variable("ACLSIM_FIRST_TASK_ID")
                      .Number(0,
                              settings.chip.facts->has_serials() ? UINT32_MAX : wire::kLastTaskId,
                              &settings.first_task_id));
  return settings;
}

}  // namespace aclprof::sim
