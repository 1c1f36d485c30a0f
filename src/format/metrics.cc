#include "format/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "format/metric_table.h"

namespace aclprof {

// Lays the table's rows out for one device, with each event replaced by its slot.
class MetricCompiler {
 public:
  MetricCompiler(const DeviceInfo& device, bool totals) : device_(device) {
    result_.cube_cores_ = device.cube_cores;
    result_.vector_cores_ = device.vector_cores;
    result_.nominal_mhz_ = device.core_mhz;
    result_.totals_ = totals;
  }

  MetricEvaluator Compile() && {
    for (const std::string& name : device_.metric_columns) AddGiven(name);
    if (device_.cube_events.empty() && device_.vector_events.empty()) return std::move(result_);
    const metric_table::Group* group = FindGroup();
    if (device_.chip == driver::Chip::k910B) {
      AddSide(group, metric_table::kAic, "aic_");
      AddSide(group, metric_table::kAiv, "aiv_");
    } else {
      const bool is_310p = device_.chip == driver::Chip::k310P;
      AddSide(group, is_310p ? metric_table::k310P : metric_table::k910A, "");
    }
    where_ = metric_table::kAic;
    if (result_.totals_) {
      Add("frequency(MHz)", MetricUnit::kMegahertz, {Shape::kFrequency}, "f");
      result_.columns_.back().side = CoreSide::kBoth;
    } else if (group != nullptr && group->cube_utilization) {
      Add("cube_utilization(%)", MetricUnit::kPercent, {Shape::kCubeUtilization},
          "100 * C / (f * N * duration)");
    }
    return std::move(result_);
  }

 private:
  using Shape = MetricEvaluator::Shape;
  using Formula = MetricEvaluator::Formula;

  // Null for custom events, which are shown as they are.
  const metric_table::Group* FindGroup() const {
    const auto found = FindMetricGroup(device_.chip, device_.metric_group);
    for (const metric_table::Group& group : metric_table::kGroups) {
      if (found.ok() && group.value == found->value) return &group;
    }
    return nullptr;
  }

  std::span<const uint16_t> Events() const {
    const auto& events = where_ == metric_table::kAiv ? device_.vector_events : device_.cube_events;
    return std::span(events).first(std::min(events.size(), kCounterSlots));
  }

  void AddSide(const metric_table::Group* group, metric_table::Where where, const char* prefix) {
    where_ = where;
    Add(where == metric_table::kAiv ? "aiv_time(us)" : "aicore_time(us)", MetricUnit::kMicroseconds,
        {Shape::kTotalTime}, "T");
    Add(absl::StrCat(prefix, "total_cycles"), MetricUnit::kCycles, {Shape::kCycles}, "C");
    if (group == nullptr) {
      for (const uint16_t event : Events()) {
        AddRow({"", metric_table::kCount, where, {{{event}}}},
               absl::StrFormat("%sr%x", prefix, event));
      }
      return;
    }
    for (const metric_table::Row& row : group->rows) {
      if (row.where & where) AddRow(row, absl::StrCat(prefix, Absl(row.name)));
    }
  }

  double WeightOf(const metric_table::Row& row, const metric_table::Term& term) const {
    if (device_.sample_period_ms != 0) return row.sample_bits != 0 ? row.sample_bits : term.weight;
    return (where_ & metric_table::kOld) && row.old_chip_bits != 0 ? row.old_chip_bits
                                                                   : term.weight;
  }

  // A row is left out if the device did not count one of its events.
  void AddRow(const metric_table::Row& row, const std::string& name) {
    const auto events = Events();
    Formula formula{Shape::kSum};
    std::vector<std::string> counts;
    std::string sum;
    for (const metric_table::Term& term : row.terms) {
      if (term.event == 0) break;
      const size_t slot = std::find(events.begin(), events.end(), term.event) - events.begin();
      if (slot == events.size()) return;
      const double weight = WeightOf(row, term);
      formula.terms[formula.term_count++] = {static_cast<uint8_t>(slot), weight};
      counts.push_back(absl::StrFormat("r%x", term.event));
      if (!sum.empty()) sum += weight < 0 ? " - " : " + ";
      if (std::abs(weight) != 1) absl::StrAppend(&sum, std::abs(weight), " * ");
      sum += counts.back();
    }
    const std::string ratio = (counts.size() > 1 ? "(" + sum + ")" : sum) + " / C";
    const auto add = [&](const char* suffix, MetricUnit unit, Shape shape, std::string text) {
      formula.shape = shape;
      Add(name + suffix, unit, formula, std::move(text));
    };
    switch (row.kind) {
      case metric_table::kCount:
        return add("", MetricUnit::kCount, Shape::kSum, sum);
      case metric_table::kKilobytes:
        return add("(KB)", MetricUnit::kKilobytes, Shape::kSum, sum);
      case metric_table::kRatio:
        return add("", MetricUnit::kRatio, Shape::kRatio, ratio);
      case metric_table::kPipe:
        add("_time(us)", MetricUnit::kMicroseconds, Shape::kTime, ratio + " * T");
        add("_ratio", MetricUnit::kRatio, Shape::kRatio, ratio);
        result_.columns_.back().pipe = row.name;
        return;
      case metric_table::kBandwidth:
        return add("(GB/s)", MetricUnit::kGigabytesPerSecond, Shape::kBandwidth,
                   ratio + " * f * 10^6 / 2^33");
      case metric_table::kQuotient:
        return add("", MetricUnit::kRatio, Shape::kQuotient, counts[0] + " / " + counts[1]);
      case metric_table::kMemoryBound:
        return add("", MetricUnit::kRatio, Shape::kMemoryBound,
                   absl::StrCat(counts[0], " / max(", counts[1], ", ", counts[2], ")"));
    }
  }

  // A table's column is known by its name alone. Each pipe takes the next slot of its side.
  void AddGiven(const std::string& name) {
    using enum MetricUnit;
    const std::string_view text = name;
    const bool vector = text.starts_with("aiv_");
    where_ = vector ? metric_table::kAiv : metric_table::kAic;
    if (text.ends_with("total_cycles")) return Add(name, kCycles, {Shape::kCycles}, "C");
    const std::string_view pipe = PipeOf(text);
    if (pipe.empty() || slots_used_[vector] == kCounterSlots) {
      return Add(name, UnitOf(text), {Shape::kGiven}, "");
    }
    Add(name, kRatio, {Shape::kRatio, vector, 1, {{{slots_used_[vector]++, 1}}}}, "");
    result_.columns_.back().pipe = pipe;
  }

  // "mte2" for "aiv_mte2_ratio"; empty if the column is not a pipe's share.
  static std::string_view PipeOf(std::string_view name) {
    if (name.starts_with("aic_") || name.starts_with("aiv_")) name.remove_prefix(4);
    for (const std::string_view pipe :
         {"mac", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"}) {
      const std::string_view rest = name.substr(std::min(pipe.size(), name.size()));
      if (name.starts_with(pipe) && (rest == "_ratio" || rest == "_exe_ratio")) return pipe;
    }
    return {};
  }

  static MetricUnit UnitOf(std::string_view name) {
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

  void Add(std::string name, MetricUnit unit, Formula formula, std::string text) {
    using enum MetricUnit;
    const bool averaged = unit == kRatio || unit == kPercent || unit == kGigabytesPerSecond;
    const Aggregation aggregation = unit == kMegahertz ? Aggregation::kLast
                                    : averaged         ? Aggregation::kAverage
                                                       : Aggregation::kSum;
    formula.vector = where_ == metric_table::kAiv;
    result_.formulas_.push_back(formula);
    result_.columns_.push_back({std::move(name),
                                formula.vector ? CoreSide::kVector : CoreSide::kCube, aggregation,
                                unit, "", std::move(text)});
  }

  const DeviceInfo& device_;
  metric_table::Where where_ = metric_table::kAic;  // The side being added.
  uint8_t slots_used_[2] = {};  // By a table's pipes, on the cube and the vector side.
  MetricEvaluator result_;
};

namespace {

double Over(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

// The blocks run in waves, as many at once as there are cores.
double WaveShare(uint64_t blocks, uint64_t cores) {
  if (cores == 0) return 0;
  const uint64_t waves = (blocks + cores - 1) / cores;
  return Over(static_cast<double>(waves), static_cast<double>(blocks));
}

}  // namespace

MetricEvaluator MetricEvaluator::ForTasks(const DeviceInfo& device) {
  return MetricCompiler(device, false).Compile();
}

MetricEvaluator MetricEvaluator::ForTotals(const DeviceInfo& device) {
  return MetricCompiler(device, true).Compile();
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
  const double mhz = counters.mhz != 0 ? counters.mhz : nominal_mhz_;
  const double cycles_of[] = {static_cast<double>(counters.cube.cycles),
                              static_cast<double>(counters.vector.cycles)};
  const double time_of[] = {
      Over(cycles_of[0], mhz) * (totals_ ? 1 : WaveShare(counters.cube_blocks, cube_cores_)),
      Over(cycles_of[1], mhz) * (totals_ ? 1 : WaveShare(counters.vector_blocks, vector_cores_))};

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
      case Shape::kMemoryBound:
        return term(1) > 0 && term(2) > 0 ? term(0) / std::max(term(1), term(2))
                                          : std::numeric_limits<double>::quiet_NaN();
      case Shape::kCubeUtilization:
        return Over(100 * cycles, mhz * cube_cores_ * duration_ns / 1000);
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
