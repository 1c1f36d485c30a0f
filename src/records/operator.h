// What is said about an operator, by any backend or table.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>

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
  // Those of CANN's numbers that decide how a shape is read.
  static constexpr uint32_t kNhwc = 1, kNc1hwc0 = 3, kNdhwc = 27, kFractalNz = 29, kNdc1hwc0 = 32;
  static constexpr uint32_t kFloat = 0, kInt32 = 3, kInt64 = 9;

  uint32_t is_output;
  uint32_t format;
  uint32_t data_type;
  uint32_t shape[8];  // Padded with zeros.

  uint32_t main_format() const { return format & 0xFF; }
  size_t rank() const {
    size_t rank = std::size(shape);
    while (rank != 0 && shape[rank - 1] == 0) --rank;
    return rank;
  }
  // A dynamic dimension is -1.
  std::span<const int32_t> extents() const {
    return {reinterpret_cast<const int32_t*>(shape), rank()};
  }
  double elements() const {
    double elements = 1;
    for (size_t i = 0; i < std::size(shape) && shape[i] != 0; ++i) elements *= shape[i];
    return elements;
  }
};
static_assert(sizeof(Tensor) == 44);

}  // namespace aclprof
