#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kConversionsRule{
    "conversions", Rule::Topic::kKernels, "Format conversions and casts",
    "Keep tensors in one data type and layout from operator to operator, and convert weights once, "
    "when they are loaded.",
    [](const Subject& subject) -> Finding {
      const Savings savings =
          subject.ShortenOperators([](const Shape& shape, double, const Runs& runs) {
            const bool converts = IsConversion(shape.formula) && shape.kind != OperatorKind::kAiCpu;
            return converts ? runs.ns_with_dispatch() : 0;
          });
      return {savings.gain_ns, subject.Describe(savings, "Cast, TransData and Transpose")};
    }};

}  // namespace aclprof::report
