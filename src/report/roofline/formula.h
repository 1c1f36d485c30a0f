// Which formula counts the work of a type of operator.
#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/events.h"

namespace aclprof::report {

enum class Formula : uint8_t {
  kNone,  // Unknown, or its work depends on data, as that of paged attention does.

  // On the cube.
  kMatMul,
  kConvolution,
  kTransposedConvolution,
  kConvolutionInputGradient,
  kConvolutionFilterGradient,
  kAttention,
  kAttentionGradient,

  kNormalization,  // Also softmax and reductions.
  kElementwise,
  kCast,
  kRelayout,  // A transposition, or a change of format.
  kCopy,
  kSelection,  // It reads only the part of its input that it writes.
  kFill,       // It reads nothing.
};

constexpr bool IsOnCube(Formula formula) {
  return formula >= Formula::kMatMul && formula <= Formula::kAttentionGradient;
}
constexpr bool IsConversion(Formula formula) {
  return formula == Formula::kCast || formula == Formula::kRelayout;
}

// Without a recorded type, it is the last part of a name such as "aclnnMul_MulAiCore_Mul".
std::string_view TypeOf(const Operator& op);
Formula FormulaOf(std::string_view type);
std::string_view FamilyName(Formula formula);  // "matrix", or empty.

}  // namespace aclprof::report
