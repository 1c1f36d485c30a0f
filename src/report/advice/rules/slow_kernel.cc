#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {
namespace {

constexpr double kFarBelowRoofline = 0.2;

// The mean times of the operators that have the same type and tensors, quickest first.
using Twins = std::map<std::string, std::vector<double>>;

Twins FindTwins(const Subject& subject) {
  std::map<const Shape*, double> means;
  subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs&) {
    if (shape.HasFixedWork()) means[&shape] = mean_ns;
    return 0.0;
  });
  Twins twins;
  for (const auto& [shape, mean_ns] : means) twins[shape->Signature()].push_back(mean_ns);
  for (auto& [signature, times] : twins) std::ranges::sort(times);
  return twins;
}

struct Target {
  double ns;  // The least that one run could take.
  bool of_twin = false;
};

Target TargetOf(const Subject& subject, const Twins& twins, const Shape& shape, double mean_ns) {
  if (mean_ns < kLeastTunableNs || shape.kind == OperatorKind::kAiCpu ||
      IsConversion(shape.formula) || IsMisaligned(subject, shape, mean_ns) ||
      LeavesCoresEmpty(subject, shape, mean_ns)) {
    return {mean_ns};
  }
  if (shape.footprint) {
    const double least_ns = subject.roofline.LeastNs(*shape.footprint);
    if (least_ns > 0 && least_ns < kFarBelowRoofline * mean_ns) return {least_ns};
  }
  const auto found = twins.find(shape.Signature());
  if (found == twins.end()) return {mean_ns};
  const std::vector<double>& times = found->second;
  const bool slow = mean_ns >= DeviceLog::kSlowFactor * times[(times.size() - 1) / 2];
  return {slow ? times.front() : mean_ns, true};
}

Finding ExamineKernels(const Subject& subject) {
  const Twins twins = FindTwins(subject);
  absl::flat_hash_map<const Shape*, std::pair<Target, double>> targets;
  const Savings savings =
      subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs& runs) {
        const auto [entry, added] = targets.try_emplace(&shape);
        if (added) entry->second = {TargetOf(subject, twins, shape, mean_ns), mean_ns};
        const double ns = mean_ns > 0 ? runs.ns * (1 - entry->second.first.ns / mean_ns) : 0;
        return ns > 0 ? ns : runs.excess_ns;
      });
  if (savings.heaviest == nullptr) return {};
  const auto& [target, mean_ns] = targets.at(&subject.ShapeOf(*savings.heaviest));
  const std::string how =
      target.ns >= mean_ns
          ? absl::StrFormat("Some of its runs are slower than the rest, by %s in all.",
                            Time(savings.heaviest_runs.excess_ns))
          : absl::StrFormat("A run takes %s, where %s %s.", Time(mean_ns),
                            target.of_twin ? "another operator of the same type and shapes takes"
                                           : "the roofline allows",
                            Time(target.ns));
  return {savings.gain_ns, subject.Describe(savings, "They") + " " + how};
}

}  // namespace

const Rule kSlowKernelRule{
    "slow_kernel", Rule::Topic::kKernels, "Kernels far below the roofline or their own kind",
    "See which pipe bounds the kernel. Try another layout or data type, a fused equivalent, a "
    "newer CANN, or tuning with AOE.",
    ExamineKernels};

}  // namespace aclprof::report
