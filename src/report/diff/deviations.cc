#include "report/diff/deviations.h"

#include <algorithm>

#include "base/status_macros.h"
#include "export/wording.h"
#include "report/steps/step_feed.h"

namespace aclprof::report {
namespace {

using OperatorOf = absl::FunctionRef<const Operator&(uint32_t id)>;
using Visit = std::function<void(const StepWork&, OperatorOf)>;

class CallFeed final : public EventSink {
 public:
  explicit CallFeed(const Visit& visit) : visit_(visit) {}

  void OnTask(const Task& task) override {
    if (!StepMeter::Takes(task)) return;
    work_.operators = {meter_.ItemOf(task).work};
    work_.step.end_ns = static_cast<int64_t>(task.duration_ns);
    work_.computing_ns = task.duration_ns;
    if (work_.operators[0].has_shapes())
      visit_(work_, [&](uint32_t) -> const Operator& { return *task.op; });
  }

 private:
  const Visit& visit_;
  StepMeter meter_;
  StepWork work_;
};

absl::Status ForEachStep(std::span<const Source> sources, const Profile& profile, bool by_steps,
                         const Visit& visit) {
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!profile.captures[i].readable) continue;
    CallFeed calls(visit);
    StepFeed steps([&](const StepWork& work) {
      if (work.step.source != profile.step_source || work.is_empty || work.step.open) return;
      visit(work, [&](uint32_t id) -> const Operator& { return steps.OperatorOf(id); });
    });
    RETURN_IF_ERROR(sources[i].replay(by_steps ? static_cast<EventSink&>(steps) : calls));
  }
  return absl::OkStatus();
}

// Returns by how much they took longer than expected.
double AddOperators(const StepWork& work, size_t kind, const Expectation& expected,
                    OperatorOf operator_of, Deviations& to) {
  constexpr size_t kMaxShapes = 100'000;
  double own_ns = 0;
  double expected_ns = 0;
  for (size_t i = 0; i < work.operators.size(); ++i) {
    const OperatorWork& op = work.operators[i];
    const auto& [estimate, repeats] = expected.operators[i];
    to.operators_ns += op.ns;
    if (!estimate || estimate->ns <= 0 || estimate->tolerance_ns > estimate->ns) {
      to.unlike_ns += op.ns;
      continue;
    }
    own_ns += op.ns;
    expected_ns += estimate->ns;
    const bool by_shape =
        repeats && op.has_shapes() &&
        (to.shapes.size() < kMaxShapes || to.shapes.contains({op.name, op.shapes}));
    Deviations::Shape& shape = to.shapes[{op.name, by_shape ? op.shapes : kind}];
    if (shape.count == 0) {
      shape.name = OrUnnamed(operator_of(op.id).name);
      shape.shapes = by_shape          ? DescribeTensors(operator_of(op.id), false).shapes
                     : op.has_shapes() ? "rare shapes"
                                       : "";
      shape.repeats = by_shape;
      if (!by_shape) shape.kind = kind;
    }
    shape.ratios.Add(op.ns / estimate->ns);
    shape.Add(op.ns * expected.overlap, op.ns / estimate->ns);
    if (std::exchange(shape.last_step, to.steps) != to.steps) shape.steps_ns += work.ns();
  }
  if (expected_ns > 0) to.computing.Add(own_ns * expected.overlap, own_ns / expected_ns);
  return (own_ns - expected_ns) * expected.overlap;
}

void CountCalls(const StepWork& work, size_t kind, OperatorOf operator_of, Deviations& to) {
  absl::flat_hash_map<uint64_t, OperatorWork> by_name;
  for (const OperatorWork& op : work.operators) {
    const auto [sum, added] = by_name.try_emplace(op.name, op);
    if (added) continue;
    sum->second.calls += op.calls;
    sum->second.ns += op.ns;
  }
  for (const auto& [name, op] : by_name) {
    if (to.calls.size() >= Costs::kMaxNames && !to.calls.contains({kind, name})) continue;
    Deviations::Calls& calls = to.calls[{kind, name}];
    if (calls.steps++ == 0) calls.name = OrUnnamed(operator_of(op.id).name);
    calls.ns += op.ns;
    calls.least = std::min(calls.least, op.calls);
    calls.most = std::max(calls.most, op.calls);
  }
}

double AddPart(const std::optional<Estimate>& estimate, double ns, Deviations::Series& to) {
  if (!estimate) return 0;
  to.Add(ns, ns - estimate->ns);
  return ns - estimate->ns;
}

}  // namespace

absl::Status LearnRun(std::span<const Source> sources, const Profile& profile, bool by_steps,
                      StepModel& model) {
  return ForEachStep(sources, profile, by_steps,
                     [&](const StepWork& work, OperatorOf) { model.Learn(work); });
}

absl::StatusOr<Deviations> MeasureRun(std::span<const Source> sources, const Profile& profile,
                                      bool by_steps, const StepModel& model,
                                      const StepKinds& kinds) {
  Deviations to;
  RETURN_IF_ERROR(
      ForEachStep(sources, profile, by_steps, [&](const StepWork& work, OperatorOf operator_of) {
        const Expectation expected = model.Expect(work);
        ++to.steps;
        to.ns += work.ns();
        const std::optional<size_t> kind = kinds.KindOf(work);
        double over_ns = AddOperators(work, kind.value_or(SIZE_MAX), expected, operator_of, to);
        if (!by_steps) return;
        over_ns += AddPart(expected.exposed, work.exposed_ns, to.exposed);
        over_ns += AddPart(expected.idle, work.idle_ns, to.idle);
        if (work.gap && expected.work_waited) AddPart(expected.gap, work.gap->ns, to.gap);
        if (!kind || over_ns >= work.ns()) return;
        CountCalls(work, *kind, operator_of, to);
        const double ratio = work.ns() / (work.ns() - over_ns);
        to.kinds[*kind].ratios.Add(1e6 * ratio);
        to.kinds[*kind].times.Add(work.ns());
        to.kinds[*kind].series.Add(work.ns(), ratio);
      }));
  return to;
}

}  // namespace aclprof::report
