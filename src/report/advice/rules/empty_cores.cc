#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {
namespace {

uint32_t CoresFor(const Subject& subject, const Shape& shape) {
  const Cores& cores = subject.log.cores;
  return shape.on_vector_cores() ? cores.vector : shape.on_cube_cores() ? cores.cube : 0;
}

// Blocks run in waves of one on each core, and the last wave can be partly empty.
double CoreFill(const Subject& subject, const Shape& shape) {
  const uint64_t cores = CoresFor(subject, shape);
  if (cores == 0 || shape.blocks == 0) return 1;
  const uint64_t waves = (shape.blocks + cores - 1) / cores;
  return shape.blocks / static_cast<double>(waves * cores);
}

}  // namespace

bool LeavesCoresEmpty(const Subject& subject, const Shape& shape, double mean_ns) {
  constexpr double kFullEnough = 0.6;
  // A launcher that does not know its blocks reports one for every kernel.
  return subject.log.most_blocks > 1 && mean_ns >= kLeastTunableNs &&
         CoreFill(subject, shape) < kFullEnough;
}

const Rule kEmptyCoresRule{
    "empty_cores", Rule::Topic::kKernels, "Shapes that leave cores empty",
    "Give each launch more work, with a larger batch or by merging like operators. In a kernel of "
    "your own, make the block count a multiple of the cores.",
    [](const Subject& subject) -> Finding {
      const Savings savings =
          subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs& runs) {
            if (!LeavesCoresEmpty(subject, shape, mean_ns)) return 0.0;
            return runs.ns * (1 - CoreFill(subject, shape));
          });
      if (savings.heaviest == nullptr) return {};
      const Shape& heaviest = subject.ShapeOf(*savings.heaviest);
      return {
          savings.gain_ns,
          absl::StrFormat("%s It has %d block(s) for %d cores.",
                          subject.Describe(savings, "Operators that fill under 60% of the cores"),
                          heaviest.blocks, CoresFor(subject, heaviest))};
    }};

}  // namespace aclprof::report
