#include "ascend/metric_groups.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ascend/chips.h"
#include "ascend/metric_table.h"
#include "base/text.h"

namespace aclprof {
namespace {

constexpr std::string_view kCustomPrefix = "Custom:";

std::vector<uint16_t> WithoutPadding(const metric_table::Events& events) {
  return {events.begin(), std::find(events.begin(), events.end(), 0)};
}

absl::Status NoSuchGroup(driver::Chip chip, absl::string_view wanted) {
  std::string message =
      absl::StrCat("the ", Absl(ChipName(chip)), " has no metric group ", wanted, "; it has");
  const char* separator = " ";
  for (const MetricGroup& group : MetricGroupsOf(chip)) {
    absl::StrAppend(&message, std::exchange(separator, ", "), group.name, " (", group.value, ")");
  }
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<MetricGroup> CustomGroup(driver::Chip chip, std::string_view name) {
  MetricGroup group{.value = MetricGroup::kCustom, .name = std::string(name)};
  for (const absl::string_view text :
       absl::StrSplit(Absl(name.substr(kCustomPrefix.size())), ',')) {
    uint32_t event = 0;
    if (!absl::SimpleHexAtoi(text, &event) || event > UINT16_MAX) {
      return absl::InvalidArgumentError(
          absl::StrCat("\"", text, "\" is not an event: write a hexadecimal number up to 0xffff"));
    }
    group.cube_events.push_back(event);
  }
  if (group.cube_events.size() > kCounterSlots) {
    return absl::InvalidArgumentError(absl::StrCat("a core counts at most ", kCounterSlots,
                                                   " events, not ", group.cube_events.size()));
  }
  if (chip == driver::Chip::k910B) group.vector_events = group.cube_events;
  return group;
}

}  // namespace

std::vector<MetricGroup> MetricGroupsOf(driver::Chip chip) {
  const bool a2 = chip == driver::Chip::k910B;
  std::vector<MetricGroup> groups;
  for (const metric_table::Group& group : metric_table::kGroups) {
    if ((group.where & (a2 ? metric_table::kA2 : metric_table::kOld)) == 0) continue;
    const bool own_cube_events = a2 && group.a2_cube_events[0] != 0;
    groups.push_back({group.value, std::string(group.name),
                      WithoutPadding(own_cube_events ? group.a2_cube_events : group.events),
                      a2 ? WithoutPadding(group.events) : std::vector<uint16_t>()});
  }
  return groups;
}

absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, uint32_t value) {
  for (MetricGroup& group : MetricGroupsOf(chip)) {
    if (group.value == value) return std::move(group);
  }
  return NoSuchGroup(chip, absl::StrCat(value));
}

absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, std::string_view name) {
  if (absl::StartsWithIgnoreCase(Absl(name), Absl(kCustomPrefix))) return CustomGroup(chip, name);
  // What the vendor's files call the cube side's variant.
  if (absl::EqualsIgnoreCase(Absl(name), "PipeUtilizationExct")) name = "PipeUtilization";
  for (MetricGroup& group : MetricGroupsOf(chip)) {
    if (absl::EqualsIgnoreCase(group.name, Absl(name))) return std::move(group);
  }
  return NoSuchGroup(chip, absl::StrCat("\"", Absl(name), "\""));
}

std::span<const uint16_t, kCounterSlots> L2EventsOf(driver::Chip chip) {
  using metric_table::Events;
  static constexpr Events k910A = {0x5b, 0x59, 0x5c, 0x7d, 0x7e, 0x71, 0x79, 0x7c};
  static constexpr Events k310P = {0x78, 0x79, 0x77, 0x71, 0x6a, 0x6c, 0x74, 0x62};
  static constexpr Events k910B = {0xf6, 0xfb, 0xfc, 0xbf, 0x90, 0x91, 0x9c, 0x9d};
  return chip == driver::Chip::k910A ? k910A : chip == driver::Chip::k310P ? k310P : k910B;
}

L2Counters DecodeL2(driver::Chip chip, const std::array<uint64_t, kCounterSlots>& slots) {
  const auto events = L2EventsOf(chip);
  const auto count = [&](uint16_t event) {
    return slots[std::find(events.begin(), events.end(), event) - events.begin()];
  };
  if (chip == driver::Chip::k910A) return {count(0x59), count(0x5b), count(0x5c)};
  if (chip == driver::Chip::k310P) return {count(0x78) + count(0x79), count(0x6a), count(0x71)};
  return {count(0xfb) + count(0xfc), count(0x90) + count(0x91), count(0x9c)};
}

}  // namespace aclprof
