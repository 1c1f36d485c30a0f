#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ascend/metric_groups.h"
#include "ascend/metric_table.h"
#include "base/format.h"
#include "base/text.h"

namespace aclprof {
namespace {

// Null for custom events, which are shown as they are.
const metric_table::Group* FindGroup(const DeviceInfo& device) {
  const auto found = FindMetricGroup(device.chip, device.metric_group);
  if (!found.ok()) return nullptr;
  for (const metric_table::Group& group : metric_table::kGroups) {
    if (group.value == found->value && (group.where & FactsOf(device.chip).cube) != 0)
      return &group;
  }
  return nullptr;
}

bool HasColumn(const metric_table::Group& group, metric_table::Where where, uint16_t event) {
  return std::ranges::any_of(group.rows, [&](const metric_table::Row& row) {
    return (row.where & where) != 0 &&
           std::ranges::count(row.terms, event, &metric_table::Term::event) != 0;
  });
}

// Lays the table's rows out for one device, with each event replaced by its slot.
class MetricCompiler {
 public:
  MetricCompiler(const DeviceInfo& device, bool totals)
      : device_(device),
        totals_(totals),
        result_({device.cube_cores, device.vector_cores, device.core_mhz, totals,
                 !totals && FactsOf(device.chip).rounds_metrics,
                 !totals && FactsOf(device.chip).has_serials()}) {}

  MetricEvaluator Compile() && {
    if (device_.cube_events.empty() && device_.vector_events.empty()) return {};
    const metric_table::Group* group = FindGroup(device_);
    const ChipFacts& chip = FactsOf(device_.chip);
    const bool two_sides = chip.vector != core::kNone;
    AddSide(group, chip.cube, two_sides ? "aic_" : "");
    vector_ = true;
    if (two_sides) {
      AddSide(group, chip.vector, "aiv_");
    } else if (totals_ && chip.has_vector_cores() && device_.sample_period_ms != 0) {
      AddSide(group, chip.cube, "aiv_");  // Only samples tell its two kinds of core apart.
    }
    vector_ = false;
    if (totals_) {
      Add("frequency(MHz)", MetricUnit::kMegahertz, {Shape::kFrequency}, "f").side =
          CoreSide::kBoth;
    } else if (group != nullptr && group->cube_utilization) {
      Add("cube_utilization(%)", MetricUnit::kPercent, {Shape::kCubeUtilization},
          "100 * C / (f * N * duration)");
    }
    return std::move(result_);
  }

 private:
  using Shape = MetricEvaluator::Shape;
  using Formula = MetricEvaluator::Formula;

  std::vector<uint16_t> Events() const {
    return KeptEvents(device_, vector_ ? CoreSide::kVector : CoreSide::kCube);
  }

  void AddSide(const metric_table::Group* group, metric_table::Where where, const char* prefix) {
    where_ = where;
    Add(vector_ ? "aiv_time(us)" : "aicore_time(us)", MetricUnit::kMicroseconds,
        {Shape::kTotalTime}, "T");
    Add(absl::StrCat(prefix, "total_cycles"), MetricUnit::kCycles, {Shape::kCycles}, "C");
    if (group == nullptr) {
      for (const uint16_t event : Events()) {
        AddRow({"", metric_table::kCount, where, {{{event}}}}, Format("%sr%x", prefix, event));
      }
      return;
    }
    for (const metric_table::Row& row : group->rows) {
      if (row.where & where) AddRow(row, absl::StrCat(prefix, Absl(row.name)));
    }
  }

  double WeightOf(const metric_table::Row& row, const metric_table::Term& term) const {
    if (device_.sample_period_ms != 0) return row.sample_bits != 0 ? row.sample_bits : term.weight;
    return (where_ & metric_table::kOne) && row.one_side_bits != 0 ? row.one_side_bits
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
      counts.push_back(Format("r%x", term.event));
      if (!sum.empty()) sum += weight < 0 ? " - " : " + ";
      if (std::abs(weight) != 1) absl::StrAppend(&sum, std::abs(weight), " * ");
      sum += counts.back();
    }
    const std::string ratio = (counts.size() > 1 ? "(" + sum + ")" : sum) + " / C";
    const bool blank = where_ == metric_table::kEdge &&
                       absl::c_linear_search(metric_table::kBlankOnEdge, row.name);
    const auto add = [&](const char* suffix, MetricUnit unit, Shape shape, std::string text) {
      formula.shape = blank ? Shape::kGiven : shape;
      MetricColumn& column = Add(name + suffix, unit, formula, blank ? "N/A" : std::move(text));
      if (row.kind == metric_table::kPipe && formula.shape == Shape::kRatio) {
        column.pipe = row.name.substr(0, row.name.find('_'));
      }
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
        return add("_ratio", MetricUnit::kRatio, Shape::kRatio, ratio);
      case metric_table::kBandwidth:
        return add("(GB/s)", MetricUnit::kGigabytesPerSecond, Shape::kBandwidth,
                   ratio + " * f * 10^6 / 2^33");
      case metric_table::kQuotient:
        return add("", MetricUnit::kRatio, Shape::kQuotient, counts[0] + " / " + counts[1]);
      case metric_table::kMemoryBound:
        return add("", MetricUnit::kRatio, Shape::kMemoryBound,
                   absl::StrCat(counts[0], " / max(", counts[1], ", ",
                                absl::StrJoin(counts.begin() + 2, counts.end(), " + "), ")"));
    }
  }

  MetricColumn& Add(std::string name, MetricUnit unit, Formula formula, std::string text) {
    formula.vector = vector_;
    return result_.Add(std::move(name), unit, formula, std::move(text));
  }

  const DeviceInfo& device_;
  const bool totals_;
  metric_table::Where where_ = 0;  // The core whose columns are being added,
  bool vector_ = false;            // and its side.
  MetricEvaluator result_;
};

}  // namespace

std::vector<uint16_t> KeptEvents(const DeviceInfo& device, CoreSide side) {
  const bool vector = side == CoreSide::kVector;
  std::vector<uint16_t> events = vector ? device.vector_events : device.cube_events;
  if (events.size() <= kCounterSlots) return events;
  const ChipFacts& chip = FactsOf(device.chip);
  if (const metric_table::Group* group = FindGroup(device)) {
    std::erase_if(events, [&](uint16_t event) {
      return !HasColumn(*group, vector ? chip.vector : chip.cube, event);
    });
  }
  events.resize(std::min(events.size(), kCounterSlots));
  return events;
}

MetricEvaluator TaskMetricsOf(const DeviceInfo& device) {
  return MetricCompiler(device, false).Compile();
}

MetricEvaluator TotalMetricsOf(const DeviceInfo& device) {
  return MetricCompiler(device, true).Compile();
}

}  // namespace aclprof
