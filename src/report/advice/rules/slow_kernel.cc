#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {
namespace {

constexpr double kFarBelowRoofline = 0.2;
constexpr double kFarBelowTwins = 1.5;

// The mean times of the operators that have the same type and tensors, quickest first.
using Twins = std::map<std::string, std::vector<double>>;

Twins FindTwins(const Subject& subject) {
  std::map<const Shape*, double> means;
  subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs&) {
    if (!shape.tensors.empty()) means[&shape] = mean_ns;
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
  const bool slow = mean_ns >= kFarBelowTwins * times[(times.size() - 1) / 2];
  return {slow ? times.front() : mean_ns, true};
}

Finding ExamineKernels(const Subject& subject) {
  const Twins twins = FindTwins(subject);
  absl::flat_hash_map<const Shape*, std::pair<Target, double>> targets;
  const Savings savings =
      subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs& runs) {
        const auto [entry, added] = targets.try_emplace(&shape);
        if (added) entry->second = {TargetOf(subject, twins, shape, mean_ns), mean_ns};
        return mean_ns > 0 ? runs.ns * (1 - entry->second.first.ns / mean_ns) : 0;
      });
  if (savings.heaviest == nullptr) return {};
  const auto& [target, mean_ns] = targets.at(&subject.ShapeOf(*savings.heaviest));
  return {savings.gain_ns,
          absl::StrFormat("%s A run takes %s, where %s %s.", subject.Describe(savings, "They"),
                          Time(mean_ns),
                          target.of_twin ? "another operator of the same type and shapes takes"
                                         : "the roofline allows",
                          Time(target.ns))};
}

}  // namespace

const Rule kSlowKernelRule{
    "slow_kernel", "Kernels far below the roofline or their own kind",
    "See which pipe bounds the kernel. Try another layout or data type, a fused equivalent, a "
    "newer "
    "CANN, or tuning with AOE.",
    ExamineKernels};

}  // namespace aclprof::report
