#include "report/json.h"
#include "report/layout.h"
#include "report/report.h"
#include "report/requests/request_output.h"
#include "report/roofline/roofline_output.h"

namespace aclprof::report {
namespace {

using Ns = Json::Ns;

// By Step::Source.
constexpr std::string_view kStepSourceKeys[] = {"user_range", "model_call", "model_execution",
                                                "step_marks", "declared"};
// By StepKinds::Unit.
constexpr std::string_view kUnitKeys[] = {"computing_ns", "rows", "tokens"};

class ReportWriter {
 public:
  ReportWriter(const Report& report, size_t top)
      : report_(report), profile_(report.profile), top_(top) {
    for (const Shape* shape : profile_.shapes.Ranked()) shapes_[shape->cost].push_back(shape);
  }

  std::string Write() {
    json_.Object([&] {
      json_.Fields("schema", 1, "summary", report_.summary);
      WriteOrigin(json_, profile_);
      WriteAdvice(json_, First(report_.advice, top_));
      WriteRoofline(json_, report_.roofline);
      json_.Fields("steps", [&] {
        report_.has_steps() ? json_.Object([&] { Steps(); }) : json_.Value(std::nullopt);
      });
      WriteRequests(json_, report_, top_);
      Hangs();
      Devices();
      Costs("idle", profile_.Ranked(CostKind::kIdleInRange, CostKind::kIdle));
      Costs("operators", profile_.Ranked(CostKind::kOperator));
      Costs("collectives", profile_.Ranked(CostKind::kCollective));
      Costs("tasks", profile_.Ranked(CostKind::kTask));
      Costs("ranges", profile_.Ranked(CostKind::kRange));
      Scopes();
      Groups();
      Memory();
      json_.List("stacks", report_.stacks, [&](const Report::Stack& stack) {
        json_.CostFields(profile_.costs[stack.cost]);
        json_.Fields("count", stack.site.count, "total_ns", Ns{stack.site.ns}, "frames",
                     stack.frames);
      });
    });
    return json_.text() + "\n";
  }

 private:
  void Excess(const std::vector<Amount>& parts) {
    json_.List("excess", parts, [&](const Amount& part) {
      json_.CostFields(profile_.costs[part.cost]);
      json_.Fields("excess_ns", Ns{part.ns});
    });
  }

  void Steps() {
    json_.Fields("source", kStepSourceKeys[static_cast<size_t>(profile_.step_source)]);
    WriteDistribution(json_, profile_.steps.durations());
    json_.Fields("median", [&] {
      json_.Object([&] { WritePeriod(json_, profile_, report_.median().period); });
    });
    json_.List("slowest", First(report_.slowest(), top_), [&](const Report::Detail& step) {
      WritePeriod(json_, profile_, step.period);
      Excess(step.excess);
    });
    json_.Fields("tail", [&] {
      json_.Object([&] {
        json_.Fields("count", report_.tail_count, "excess_ns", Ns{report_.tail_excess_ns});
        Excess(report_.tail_excess);
      });
    });
    json_.List("kinds", profile_.kinds.kinds(), [&](const StepKinds::Kind& kind) {
      json_.Fields("name", kind.name);
      WriteDistribution(json_, kind.ns);
      json_.Fields("least_work", std::round(kind.least_size), "most_work",
                   std::round(kind.most_size));
      WriteFootprint(json_, report_.roofline,
                     kind.work.bytes > 0 ? std::optional(kind.work) : std::nullopt, kind.ns.sum());
    });
    const Outliers& outliers = report_.outliers;
    json_.Fields("work_unit", kUnitKeys[static_cast<size_t>(profile_.kinds.unit())]);
    json_.Fields("outlier_count", outliers.steps.size(), "pause_count", outliers.pauses);
    json_.List("outliers", First(outliers.steps, top_), [&](const Outlier& outlier) {
      Slow(outlier);
      json_.Fields("late_rank", outlier.late_rank);
      json_.List("peers", outlier.peers, [&](const SlowStep& peer) { Slow(peer); });
    });
  }

  void Slow(const SlowStep& step) {
    WritePeriod(json_, profile_, step.period);
    json_.Fields("excess_ns", Ns{step.excess_ns}, "gap_ns", step.has_gap() ? step.period.gap_ns : 0,
                 "ended", !step.open);
    json_.List("excess", step.causes, [&](const Cause& cause) {
      json_.CostFields(profile_.costs[cause.cost]);
      json_.Fields("excess_ns", Ns{cause.ns}, "state",
                   cause.state ? std::optional(StateKey(*cause.state)) : std::nullopt);
      json_.Fields("frames", cause.frames, "phrase", cause.Phrase(profile_.costs));
    });
  }

  void Hangs() {
    json_.List("hung_collectives", profile_.hangs, [&](const auto& entry) {
      const Profile::Hang& hang = entry.second;
      json_.Fields("name", hang.collective, "group", hang.group_name, "waited_ns",
                   Ns{hang.waited_ns});
      json_.Fields("arrived_ranks", std::vector(hang.arrived.begin(), hang.arrived.end()),
                   "absent_ranks", hang.Absent());
    });
  }

  void Devices() {
    std::vector<std::pair<uint32_t, uint32_t>> devices;
    for (uint32_t i = 0; i < profile_.captures.size(); ++i) {
      for (const auto& [device, time] : profile_.captures[i].devices)
        devices.emplace_back(i, device);
    }
    json_.List("devices", devices, [&](const auto& place) {
      const TimeSplit& time = profile_.captures[place.first].devices.at(place.second);
      json_.Fields("capture", place.first, "device", place.second);
      WriteSplit(json_, time);
      const auto& errors = profile_.captures[place.first].clock_errors_ns;
      json_.Fields("clock_error_ns", errors.contains(place.second) ? errors.at(place.second) : 0);
    });
  }

  void Costs(const char* key, const std::vector<Amount>& ranked) {
    json_.List(key, First(ranked, top_), [&](const Amount& amount) {
      const Cost& cost = profile_.costs[amount.cost];
      const Tally& tally = profile_.tallies[amount.cost];
      json_.CostFields(cost);
      WriteDistribution(json_, tally.ns);
      if (cost.kind == CostKind::kCollective) {
        json_.Fields("wait_ns", Ns{tally.wait_ns}, "transit_ns", Ns{tally.transit_ns});
      }
      if (cost.kind != CostKind::kOperator) return;
      const auto bound = profile_.BoundOf(amount.cost);
      json_.Fields("type", tally.type, "bound", [&] {
        if (!bound) return json_.Value(std::nullopt);
        json_.Object([&] { json_.Fields("pipe", bound->pipe, "ratio", bound->ratio); });
      });
      WriteShapes(json_, report_.roofline, shapes_[amount.cost], top_);
    });
  }

  // Each follows its parent, which is the nearest one above it with less depth.
  void Scopes() {
    const ScopeTree& tree = profile_.scopes;
    json_.List("scopes", tree.Heaviest(top_), [&](ScopeId id) {
      const Scope& scope = tree[id];
      json_.Fields("kind", scope.kind(), "name", scope.name, "depth", scope.depth, "count",
                   scope.count);
      json_.Fields("host_ns", Ns{scope.host_ns}, "host_self_ns", Ns{scope.host_self_ns},
                   "device_ns", Ns{scope.device_ns}, "device_self_ns", Ns{scope.device_self_ns});
    });
    json_.Fields("unscoped_device_ns", Ns{tree[ScopeTree::kRoot].device_self_ns});
  }

  void Groups() {
    json_.List("groups", profile_.rank_waits.Groups(), [&](const RankWaits::Group& group) {
      json_.Fields("name", GroupName(group), "slow_rank", group.slow_rank);
      json_.List("ranks", group.ranks, [&](const RankWaits::Rank& rank) {
        json_.Fields("rank", rank.rank, "device", rank.device, "count", rank.collectives);
        json_.Fields("total_ns", Ns{rank.elapsed_ns}, "wait_ns", Ns{rank.blocked_ns}, "transit_ns",
                     Ns{rank.moving_ns});
      });
    });
  }

  void Memory() {
    json_.List("device_memory", profile_.device_memory, [&](const auto& entry) {
      const auto& [place, memory] = entry;
      json_.Fields("capture", place.first, "device", place.second);
      json_.Fields("application_peak_bytes", memory.application_peak_bytes(), "device_peak_bytes",
                   memory.device_peak_bytes());
      json_.Fields("hbm_read_bytes_per_s", memory.HbmRate(Series::kHbmRead),
                   "hbm_write_bytes_per_s", memory.HbmRate(Series::kHbmWrite));
    });
    json_.List("memory", profile_.peaks, [&](const Profile::Peak& peak) {
      json_.Fields("capture", peak.capture, "device", peak.device, "peak_bytes", peak.bytes,
                   "at_ns", profile_.OffsetNs(peak.capture, peak.host_ns));
      json_.List("holders", First(peak.holders, top_), [&](const auto& holder) {
        json_.Fields("name", holder.first, "bytes", holder.second);
      });
    });
  }

  const Report& report_;
  const Profile& profile_;
  size_t top_;
  absl::flat_hash_map<CostId, std::vector<const Shape*>> shapes_;  // By operator.
  Json json_;
};

}  // namespace

std::string ReportJson(const Report& report, size_t top) {
  return ReportWriter(report, top).Write();
}

}  // namespace aclprof::report
