#include "report/advice/rules/rules.h"
#include "report/roofline/cube_flops.h"

namespace aclprof::report {

// The cube loads whole tiles, so a row that ends within one makes every later row start within one.
bool IsMisaligned(const Subject& subject, const Shape& shape, double mean_ns) {
  constexpr double kWellEnough = 0.6;  // Of the roofline.
  const bool multiplies_rows = shape.formula == Formula::kMatMul ||
                               shape.formula == Formula::kAttention ||
                               shape.formula == Formula::kAttentionGradient;
  if (!multiplies_rows || !shape.footprint || mean_ns < kLeastTunableNs ||
      subject.roofline.LeastNs(*shape.footprint) >= kWellEnough * mean_ns) {
    return false;
  }
  return std::ranges::any_of(First(shape.tensors, 2), [](const Tensor& tensor) {
    return tensor.rank() >= 2 && tensor.shape[tensor.rank() - 1] % kCubeSide != 0;
  });
}

const Rule kMisalignedRule{
    "misaligned_shapes", Rule::Topic::kKernels, "Misaligned shapes",
    "Pad the last dimension of each matrix to a multiple of 16 elements, and at best of 512 bytes.",
    [](const Subject& subject) -> Finding {
      const Savings savings =
          subject.ShortenOperators([&](const Shape& shape, double mean_ns, const Runs& runs) {
            if (!shape.footprint || !IsMisaligned(subject, shape, mean_ns)) return 0.0;
            return runs.ns * (1 - subject.roofline.LeastNs(*shape.footprint) / mean_ns);
          });
      return {savings.gain_ns,
              subject.Describe(savings, "Products whose last dimension is not a multiple of 16")};
    }};

}  // namespace aclprof::report
