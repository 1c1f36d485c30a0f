// The arithmetic of matrix products, convolutions and attention. A multiply-add is two operations.
//
// Attributes such as transposition, stride and layout are not recorded, so each formula works them
// out from the shapes, and gives nothing where the shapes allow two answers.
#pragma once

#include <optional>

#include "report/roofline/formula.h"

namespace aclprof::report {

// A cube multiplies two matrices of this many rows and columns of 16 bits in one cycle.
inline constexpr uint32_t kCubeSide = 16;
inline constexpr double kFlopsPerCubeCycle = 2.0 * kCubeSide * kCubeSide * kCubeSide;

struct CubeFlops {
  double flops;
  // The two tensors that are multiplied. They point into the operator.
  const Tensor* left;
  const Tensor* right;
};

std::optional<CubeFlops> CountCubeFlops(Formula formula, const Operator& op);

}  // namespace aclprof::report
