#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kFusionRule{
    "fusion", Rule::Topic::kKernels, "Small operators that could fuse",
    "Replace each sequence with one kernel: a fused operator of torch_npu, such as npu_rms_norm or "
    "npu_rotary_mul, or one that torch.compile makes.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.ShortenOperators(
          [](const Shape&, double, const Runs& runs) { return runs.fusable_ns; });
      if (savings.heaviest == nullptr) return {};
      const DeviceLog& log = subject.log;
      return {savings.gain_ns,
              absl::StrFormat(
                  "%d operators of under %s come back to back in %d sequence(s) of at least "
                  "%d. The heaviest of them is %s.",
                  log.fusable_operators, Time(DeviceLog::kSmallOperatorNs), log.fusable_runs,
                  DeviceLog::kShortestFusableRun,
                  Fit(subject.ShapeOf(*savings.heaviest).Label(subject.profile.costs), kColumns))};
    }};

}  // namespace aclprof::report
