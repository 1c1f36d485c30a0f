#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kFrequencyRule{
    "frequency", Rule::Topic::kKernels, "A lowered core frequency",
    "Check the chip's temperature and power with npu-smi. An idle chip also lowers its frequency, "
    "and takes a moment to raise it again.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        return runs.ns * (1 - subject.AtRatedFrequency(activity));
      });
      if (savings.heaviest == nullptr) return {};
      return {savings.gain_ns,
              absl::StrFormat(
                  "Operators ran for %s below the rated %d MHz, the heaviest at %d MHz.",
                  Time(savings.runs.ns), subject.log.cores.rated_mhz, savings.heaviest->mhz)};
    }};

}  // namespace aclprof::report
