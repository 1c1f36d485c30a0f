#include "report/diff/samples.h"

#include <algorithm>

#include "base/status_macros.h"
#include "report/inspect.h"

namespace aclprof::report {
namespace {

constexpr size_t kMaxStepBatches = 20;

using StepRuns = std::vector<std::vector<Period>>;

// The sampled steps of each device. Steps that no device worked for count only if all are so.
StepRuns StepsByDevice(const Profile& profile) {
  StepRuns runs;
  std::vector<Period> steps = profile.steps.Sample();
  const auto on_host = [](const Period& step) { return step.device == kNoDevice; };
  if (!std::all_of(steps.begin(), steps.end(), on_host)) std::erase_if(steps, on_host);
  std::ranges::stable_sort(steps, {},
                           [](const Period& step) { return std::pair(step.capture, step.lane()); });
  for (const Period& step : steps) {
    if (runs.empty() || runs.back()[0].capture != step.capture ||
        runs.back()[0].lane() != step.lane()) {
      runs.emplace_back();
    }
    runs.back().push_back(step);
  }
  return runs;
}

// A batch lasts until the next step starts, so the last step is in none.
size_t BatchCount(const StepRuns& runs) {
  size_t count = runs.empty() ? 0 : kMaxStepBatches;
  for (const std::vector<Period>& run : runs) count = std::min(count, run.size() - 1);
  return count;
}

// Ordinals count the steps that the sample lacks. They follow the order in which steps were given,
// so with overlapping ranges as steps they are only close.
uint64_t StepsBetween(const Profile& profile, std::span<const Period> run, size_t first,
                      size_t next) {
  if (profile.steps.durations().count() <= StepLog::kSampled) return next - first;
  return std::max(run[next].ordinal, run[first].ordinal + next - first) - run[first].ordinal;
}

Cost Comparable(const Cost& cost, bool causes) {
  return IsIdle(cost.kind) && !causes ? Cost{CostKind::kIdle} : cost;
}

CostKind WorkKind(const Profile& profile) {
  return profile.has_devices() ? CostKind::kOperator : CostKind::kRange;
}

void SetStepQuantiles(const Profile& profile, Samples& samples) {
  samples.p50.ns = profile.steps.durations().Quantile(0.5);
  samples.p99.ns = profile.steps.durations().Quantile(0.99);
}

}  // namespace

bool HasEnoughSteps(const Profile& profile) {
  return BatchCount(StepsByDevice(profile)) >= kMinSamples;
}

absl::StatusOr<Samples> SamplePerStep(std::span<const Source> sources, Profile& profile,
                                      bool causes) {
  const StepRuns runs = StepsByDevice(profile);
  const size_t batches = BatchCount(runs);
  std::deque<Inspection> inspections;
  std::vector<double> totals(batches);
  std::vector<double> weights;
  std::vector<Histogram> durations(batches);
  // Devices move in step with each other, so a sample is the mean of their n-th batches.
  for (const std::vector<Period>& run : runs) {
    for (size_t batch = 0; batch < batches; ++batch) {
      const size_t first = batch * (run.size() - 1) / batches;
      const size_t next = (batch + 1) * (run.size() - 1) / batches;
      Period& period =
          inspections.emplace_back(Inspection{run[first], Inspection::kPartsInSteps}).period;
      period.end_ns = run[next].start_ns;
      weights.push_back(1 /
                        static_cast<double>(StepsBetween(profile, run, first, next) * runs.size()));
      double steps_ns = 0;
      for (const Period& step : std::span(run).subspan(first, next - first)) {
        durations[batch].Add(step.ns());
        steps_ns += step.ns();
      }
      const bool only_steps = sources[period.capture].step_spans != nullptr;
      totals[batch] += only_steps ? steps_ns / static_cast<double>((next - first) * runs.size())
                                  : period.ns() * weights.back();
    }
  }
  RETURN_IF_ERROR(Inspect(sources, profile, inspections));

  Samples samples{.batches = batches};
  for (size_t i = 0; i < inspections.size(); ++i) {
    for (const auto& [cost, ns] : inspections[i].parts) {
      std::vector<double>& values = samples.costs[Comparable(profile.costs[cost], causes)].values;
      values.resize(batches);
      values[i % batches] += ns * weights[i];
    }
  }
  samples.total_ns = TrimmedMean(totals);
  for (auto& [cost, series] : samples.costs) series.ns = TrimmedMean(series.values);
  SetStepQuantiles(profile, samples);
  for (const Histogram& batch : durations) {
    samples.p50.values.push_back(batch.Quantile(0.5));
    samples.p99.values.push_back(batch.Quantile(0.99));
  }
  return samples;
}

Samples SampleCalls(const Profile& profile, double scale, bool causes) {
  Samples samples{.total_ns = profile.Total().total_ns * scale};
  if (!profile.has_devices()) {
    for (const Profile::Capture& capture : profile.captures)
      samples.total_ns += capture.ns() * scale;
  }
  for (const Amount& amount : profile.Ranked(WorkKind(profile))) {
    const Tally& tally = profile.tallies[amount.cost];
    Samples::Series& series = samples.costs[profile.costs[amount.cost]];
    series = {tally.self_ns * scale, tally.batches.Means(), tally.ns.count()};
    for (double& value : series.values) value *= static_cast<double>(series.calls) * scale;
  }
  for (const Amount& amount : profile.Ranked(CostKind::kExposed, CostKind::kIdle)) {
    samples.costs[Comparable(profile.costs[amount.cost], causes)].ns += amount.ns * scale;
  }
  SetStepQuantiles(profile, samples);
  return samples;
}

double WorkRatio(const Profile& before, const Profile& after) {
  const Samples a = SampleCalls(before, 1, false), b = SampleCalls(after, 1, false);
  std::vector<double> ratios;
  for (const auto& [cost, series] : a.costs) {
    const auto found = b.costs.find(cost);
    if (series.calls == 0 || found == b.costs.end()) continue;
    ratios.push_back(static_cast<double>(found->second.calls) / static_cast<double>(series.calls));
  }
  if (ratios.empty()) return 1;
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];
}

}  // namespace aclprof::report
