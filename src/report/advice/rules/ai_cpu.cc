#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kAiCpuRule{
    "ai_cpu", Rule::Topic::kKernels, "Operators on the AI CPU",
    "Give them a data type that the AI Cores support, such as int32 for int64 or float for double, "
    "or replace them with operators that run there.",
    [](const Subject& subject) -> Finding {
      const Savings savings =
          subject.ShortenOperators([](const Shape& shape, double, const Runs& runs) {
            return shape.kind == OperatorKind::kAiCpu ? runs.ns_with_dispatch() : 0;
          });
      return {savings.gain_ns, subject.Describe(savings, "They")};
    }};

}  // namespace aclprof::report
