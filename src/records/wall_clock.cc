#include "records/wall_clock.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"

namespace aclprof {
namespace {

using Reading = std::pair<const int64_t, int64_t>;

// As doubles, so that the numbers of a damaged capture cannot overflow.
double Difference(int64_t from, int64_t to) { return static_cast<double>(__int128{to} - from); }

// The fastest that a time daemon slews is a tenth.
bool IsStep(const Reading& before, const Reading& after) {
  return std::abs(Difference(before.second, after.second)) >
         WallClock::kToleranceNs + Difference(before.first, after.first) / 10;
}

}  // namespace

bool WallClock::Leaves(int64_t epoch_ns) const {
  return std::ranges::any_of(readings_, [&](const Reading& reading) {
    return std::abs(Difference(epoch_ns, reading.second)) > kToleranceNs;
  });
}

int64_t WallClock::EpochAt(int64_t host_ns) const {
  const auto after = readings_.upper_bound(host_ns);
  if (after == readings_.begin()) return after->second;
  const Reading& before = *std::prev(after);
  if (after == readings_.end()) return before.second;
  const double share = Difference(before.first, host_ns) / Difference(before.first, after->first);
  if (IsStep(before, *after)) return share < 0.5 ? before.second : after->second;
  return static_cast<int64_t>(__int128{before.second} +
                              std::llround(share * Difference(before.second, after->second)));
}

std::optional<std::string> WallClock::DescribeSteps(int64_t start_ns) const {
  std::optional<std::string> text;
  size_t steps = 0;
  for (auto before = readings_.begin();
       (before = std::adjacent_find(before, readings_.end(), IsStep)) != readings_.end();) {
    const Reading& from = *before++;
    if (before->first < start_ns || steps++ != 0) continue;
    text = Format("the wall clock was stepped by %+.3f s after %.3f s",
                  Difference(from.second, before->second) / 1e9,
                  Difference(start_ns, before->first) / 1e9);
  }
  if (steps > 1) *text += Format(", and %d more times", steps - 1);
  if (text)
    *text += "; Unix times in tables follow it, and timelines keep to the clock of the start";
  return text;
}

}  // namespace aclprof
