#include "records/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace aclprof {
namespace {

// "mte2" for "aiv_mte2_ratio"; empty if the column is not a pipe's share.
std::string_view PipeOf(std::string_view name) {
  if (name.starts_with("aic_") || name.starts_with("aiv_")) name.remove_prefix(4);
  for (const std::string_view pipe : {"mac", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"}) {
    const std::string_view rest = name.substr(std::min(pipe.size(), name.size()));
    if (name.starts_with(pipe) && (rest == "_ratio" || rest == "_exe_ratio")) return pipe;
  }
  return {};
}

MetricUnit UnitOf(std::string_view name) {
  using enum MetricUnit;
  static constexpr std::pair<std::string_view, MetricUnit> kEndings[] = {
      {"(us)", kMicroseconds}, {"(%)", kPercent},
      {"(KB)", kKilobytes},    {"(GB/s)", kGigabytesPerSecond},
      {"_fops", kCount},       {"_hit", kCount},
      {"_allocate", kCount}};
  for (const auto& [ending, unit] : kEndings) {
    if (name.ends_with(ending)) return unit;
  }
  return kRatio;
}

double Over(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

double Round(double value, double steps) { return std::round(value * steps) / steps; }

// The blocks run in waves, as many at once as there are cores.
double WaveShare(uint64_t blocks, uint64_t cores) {
  if (cores == 0) return 0;
  const uint64_t waves = (blocks + cores - 1) / cores;
  return Over(static_cast<double>(waves), static_cast<double>(blocks));
}

}  // namespace

// Each pipe takes the next slot of its side.
MetricEvaluator MetricEvaluator::ForTable(std::span<const std::string> names) {
  MetricEvaluator table;
  uint8_t slots_used[2] = {};
  for (const std::string& name : names) {
    const bool vector = name.starts_with("aiv_");
    const std::string_view pipe = PipeOf(name);
    if (name.ends_with("total_cycles")) {
      table.Add(name, MetricUnit::kCycles, {Shape::kCycles, vector});
    } else if (pipe.empty() || slots_used[vector] == kCounterSlots) {
      table.Add(name, UnitOf(name), {Shape::kGiven, vector});
    } else {
      const Formula share{Shape::kRatio, vector, 1, {{{slots_used[vector]++, 1}}}};
      table.Add(name, MetricUnit::kRatio, share).pipe = pipe;
    }
  }
  return table;
}

MetricColumn& MetricEvaluator::Add(std::string name, MetricUnit unit, const Formula& formula,
                                   std::string text) {
  using enum MetricUnit;
  const bool averaged = unit == kRatio || unit == kPercent || unit == kGigabytesPerSecond;
  const Aggregation aggregation = unit == kMegahertz ? Aggregation::kLast
                                  : averaged         ? Aggregation::kAverage
                                                     : Aggregation::kSum;
  formulas_.push_back(formula);
  columns_.push_back({std::move(name), formula.vector ? CoreSide::kVector : CoreSide::kCube,
                      aggregation, unit, "", std::move(text)});
  return columns_.back();
}

TaskCounters MetricEvaluator::Recover(const double* values, double duration_ns) const {
  const auto whole = [](double count) {
    return count > 0 ? static_cast<uint64_t>(std::min(count + 0.5, 1e18)) : 0;
  };
  // Without a column of cycles, the rows of an operator weigh by their durations.
  TaskCounters counters{
      .cube = {whole(duration_ns)}, .vector = {whole(duration_ns)}, .values = values};
  for (const Shape shape : {Shape::kCycles, Shape::kRatio}) {
    for (size_t i = 0; i < formulas_.size(); ++i) {
      if (formulas_[i].shape != shape) continue;
      CoreCounters& side = formulas_[i].vector ? counters.vector : counters.cube;
      if (shape == Shape::kCycles) {
        side.cycles = whole(values[i]);
      } else {
        side.events[formulas_[i].terms[0].slot] =
            whole(values[i] * static_cast<double>(side.cycles));
      }
    }
  }
  return counters;
}

void MetricEvaluator::Evaluate(const TaskCounters& counters, double duration_ns,
                               std::span<double> values) const {
  if (counters.values != nullptr) {
    std::copy_n(counters.values, formulas_.size(), values.begin());
    return;
  }
  constexpr double kGibibit = 1ULL << 33;
  const double mhz = counters.mhz != 0 ? counters.mhz : cores_.nominal_mhz;
  const double cycles_of[] = {static_cast<double>(counters.cube.cycles),
                              static_cast<double>(counters.vector.cycles)};
  const auto time = [&](double cycles, uint32_t extent, uint32_t cores) {
    if (cores_.timed) return extent / 100.0;
    const double us = Over(cycles, mhz) * (cores_.totals ? 1 : WaveShare(extent, cores));
    return cores_.rounded ? Round(us, 100) : us;
  };
  const double time_of[] = {time(cycles_of[0], counters.cube_extent, cores_.cube),
                            time(cycles_of[1], counters.vector_extent, cores_.vector)};

  double events_of[2][kCounterSlots];
  std::copy(counters.cube.events.begin(), counters.cube.events.end(), events_of[0]);
  std::copy(counters.vector.events.begin(), counters.vector.events.end(), events_of[1]);

  const auto value_of = [&](const Formula& formula) -> double {
    const double* events = events_of[formula.vector];
    const double cycles = cycles_of[formula.vector];
    const auto term = [&](size_t i) {
      return events[formula.terms[i].slot] * formula.terms[i].weight;
    };
    double sum = term(0);  // Most have just the one, and without any its weight is 0.
    for (size_t i = 1; i < formula.term_count; ++i) [[unlikely]] sum += term(i);
    switch (formula.shape) {
      case Shape::kCycles:
        return cycles;
      case Shape::kTotalTime:
        return time_of[formula.vector];
      case Shape::kSum:
        return sum;
      case Shape::kRatio:
        return Over(sum, cycles);
      case Shape::kTime:
        return Over(sum, cycles) * time_of[formula.vector];
      case Shape::kBandwidth:
        return Over(sum, cycles) * mhz * 1e6 / kGibibit;
      case Shape::kQuotient:
        return cycles > 0 ? Over(term(0), term(1)) : 0;
      case Shape::kMemoryBound: {
        const double busier = std::max(term(1), term(2) + term(3));
        if (cores_.rounded) {
          return Over(Round(Over(term(0), cycles), 1000), Round(Over(busier, cycles), 1000));
        }
        return term(1) > 0 && term(2) > 0 ? term(0) / busier
                                          : std::numeric_limits<double>::quiet_NaN();
      }
      case Shape::kCubeUtilization:
        return Over(100 * cycles, mhz * cores_.cube * duration_ns / 1000);
      case Shape::kFrequency:
        return mhz;
      case Shape::kGiven:
        return std::numeric_limits<double>::quiet_NaN();
    }
    return 0;
  };
  std::transform(formulas_.begin(), formulas_.end(), values.begin(), value_of);
}

}  // namespace aclprof
