#include "report/roofline/footprint.h"

#include <algorithm>

#include "records/names.h"
#include "report/roofline/cube_flops.h"

namespace aclprof::report {
namespace {

// A mean, a variance, and a scale and shift.
constexpr double kNormalizationFlopsPerElement = 5;

// A dynamic dimension is recorded as -1.
bool HasKnownSize(const Tensor& tensor) {
  if (tensor.rank() == 0) return true;
  const auto is_known = [](uint32_t extent) { return extent != 0 && extent <= INT32_MAX; };
  return TensorTypeBits(tensor.data_type) != 0 &&
         std::all_of(tensor.shape, tensor.shape + tensor.rank(), is_known);
}

// How many times faster than at 16 bits the cube multiplies these.
double CubeSpeed(const Operator& op, const CubeFlops& product) {
  if (op.kind == OperatorKind::kHostCpu) return 1;
  const double bits =
      std::max(TensorTypeBits(product.left->data_type), TensorTypeBits(product.right->data_type));
  if (bits <= 16) return 16 / bits;
  return op.hf32 || !op.has_hf32 ? 0.5 : 0.25;
}

std::optional<Footprint> CountWork(Formula formula, const Operator& op) {
  if (formula == Formula::kNone || !std::ranges::all_of(op.tensors, HasKnownSize))
    return std::nullopt;
  double read = 0;
  double written = 0;
  double most_elements = 0;
  bool has_output = false;
  for (const Tensor& tensor : op.tensors) {
    has_output |= tensor.is_output != 0;
    // A scalar looks the same as an optional tensor that was left out.
    if (tensor.rank() == 0) continue;
    (tensor.is_output ? written : read) += tensor.elements() * TensorTypeBits(tensor.data_type) / 8;
    most_elements = std::max(most_elements, tensor.elements());
  }
  if (IsOnCube(formula)) {
    const std::optional<CubeFlops> product = CountCubeFlops(formula, op);
    if (!product) return std::nullopt;
    return Footprint{product->flops, read + written,
                     product->flops / (kFlopsPerCubeCycle * CubeSpeed(op, *product))};
  }
  const bool lacks_inputs = read == 0 && written > 0 && formula != Formula::kFill;
  if (!has_output || lacks_inputs) return std::nullopt;
  switch (formula) {
    case Formula::kNormalization:
      return Footprint{kNormalizationFlopsPerElement * most_elements, read + written};
    case Formula::kElementwise:
      return Footprint{most_elements, read + written};
    case Formula::kSelection:
      return Footprint{0, std::min(read, written) + written};
    case Formula::kFill:
      return Footprint{0, written};
    default:
      return Footprint{0, read + written};
  }
}

}  // namespace

std::optional<Footprint> FootprintOf(Formula formula, const Operator& op) {
  constexpr double kMoreThanAnyCacheBytes = 256 << 20;
  std::optional<Footprint> work = CountWork(formula, op);
  if (work && work->bytes < kMoreThanAnyCacheBytes) work->cacheable_bytes = work->bytes;
  return work;
}

}  // namespace aclprof::report
