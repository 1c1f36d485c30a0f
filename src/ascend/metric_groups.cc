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
      absl::StrCat("the ", Absl(FactsOf(chip).name), " has no metric group ", wanted, "; it has");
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
    return absl::InvalidArgumentError(absl::StrCat("a custom group has at most ", kCounterSlots,
                                                   " events, not ", group.cube_events.size()));
  }
  if (FactsOf(chip).has_vector_cores()) group.vector_events = group.cube_events;
  return group;
}

}  // namespace

std::vector<MetricGroup> MetricGroupsOf(driver::Chip chip) {
  const ChipFacts& facts = FactsOf(chip);
  std::vector<MetricGroup> groups;
  for (const metric_table::Group& group : metric_table::kGroups) {
    if ((group.where & facts.cube) == 0) continue;
    const bool own_cube_events = facts.cube == core::kA2Cube && group.a2_cube_events[0] != 0;
    groups.push_back(
        {group.value, std::string(group.name),
         WithoutPadding(own_cube_events ? group.a2_cube_events : group.events),
         facts.has_vector_cores() ? WithoutPadding(group.events) : std::vector<uint16_t>()});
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

L2Counters DecodeL2(const L2Events& events, const std::array<uint64_t, 8>& slots) {
  const auto sum = [&](const std::array<int8_t, 8>& weights) {
    uint64_t total = 0;
    for (size_t i = 0; i < slots.size(); ++i) total += static_cast<uint64_t>(weights[i]) * slots[i];
    return static_cast<int64_t>(total) < 0 ? 0 : total;
  };
  return {sum(events.requests), sum(events.hits), sum(events.victims)};
}

}  // namespace aclprof
