// What is said about an operator, by any backend or table.
#pragma once

#include <cstdint>

namespace aclprof {

// What runs it. The numbers are CANN's, and are stored in captures.
enum class OperatorKind : uint32_t {
  kAiCore = 0,
  kAiCpu = 1,
  kAiVector = 2,
  kWriteBack = 3,
  kMixAic = 4,
  kMixAiv = 5,
  kFftsPlus = 6,
  kDsa = 7,
  kDvpp = 8,
  kHccl = 9,
  kFusion = 10,
  kInvalid = 11,
  kHostCpu = 1000,  // Ours.
};

// records/names.h spells its format and its data type.
struct Tensor {
  uint32_t is_output;
  uint32_t format;
  uint32_t data_type;
  uint32_t shape[8];  // Padded with zeros.
};
static_assert(sizeof(Tensor) == 44);

}  // namespace aclprof
