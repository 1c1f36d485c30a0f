#include "report/advice/rule.h"

#include "absl/strings/str_format.h"

namespace aclprof::report {

Savings Subject::Shorten(absl::FunctionRef<double(const Activity&, const Runs&)> saving) const {
  const auto saved = [&](ActivityId id, const Runs& runs) {
    return std::max(0.0, saving(log.activities[id], runs));
  };
  Savings savings;
  double most_ns = 0;
  const std::vector<Runs>& totals = log.periods.totals();
  for (ActivityId id = 0; id < totals.size(); ++id) {
    const double ns = saved(id, totals[id]);
    if (ns > 0) savings.runs += totals[id];
    if (ns <= most_ns) continue;
    most_ns = ns;
    savings.heaviest = &log.activities[id];
    savings.heaviest_runs = totals[id];
  }
  if (savings.heaviest != nullptr) savings.gain_ns = log.periods.Gain(saved);
  return savings;
}

Savings Subject::ShortenOperators(
    absl::FunctionRef<double(const Shape&, double mean_ns, const Runs&)> saving) const {
  absl::flat_hash_map<ShapeId, Runs> by_shape;
  for (ActivityId id = 0; id < log.activities.size(); ++id) {
    const Activity& activity = log.activities[id];
    if (activity.kind != Activity::Kind::kOperator) continue;
    const Runs& runs = log.periods.totals()[id];
    by_shape[activity.id] += {runs.count, runs.ns * AtRatedFrequency(activity)};
  }
  return Shorten([&](const Activity& activity, const Runs& runs) {
    if (activity.kind != Activity::Kind::kOperator) return 0.0;
    return saving(ShapeOf(activity), by_shape[activity.id].mean_ns(), runs);
  });
}

double Subject::AtRatedFrequency(const Activity& activity) const {
  const uint32_t rated = log.cores.rated_mhz;
  return activity.mhz != 0 && activity.mhz < rated ? 1.0 * activity.mhz / rated : 1;
}

std::string Subject::Describe(const Savings& savings, const char* what) const {
  if (savings.heaviest == nullptr) return "";
  const Activity& heaviest = *savings.heaviest;
  const std::string name = heaviest.kind == Activity::Kind::kOperator
                               ? ShapeOf(heaviest).Label(profile.costs)
                               : profile.costs[heaviest.id].name;
  return absl::StrFormat("%s ran %.0f time(s), for %s in all. The heaviest is %s, with %s.", what,
                         savings.runs.count, Time(savings.runs.ns), Fit(name, kColumns),
                         Time(savings.heaviest_runs.ns));
}

}  // namespace aclprof::report
