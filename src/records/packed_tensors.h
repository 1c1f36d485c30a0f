// The inputs of a framework's operator, in few enough bytes to be part of a stamp's message. Each
// tensor is a byte for its data type, a byte for its rank, and four bytes for each dimension.
#pragma once

#include <string_view>

#include "base/bytes.h"
#include "records/operator.h"

namespace aclprof {

inline constexpr size_t kMaxPackedTensorBytes = 2 + sizeof(Tensor::shape);

// Needs kMaxPackedTensorBytes at `to`. Returns where the tensor ends.
inline char* PackTensor(char* to, uint32_t data_type, const uint32_t (&shape)[8]) {
  size_t rank = std::size(shape);
  while (rank != 0 && shape[rank - 1] == 0) --rank;
  *to++ = static_cast<char>(data_type);
  *to++ = static_cast<char>(rank);
  std::memcpy(to, shape, sizeof(shape));
  return to + rank * sizeof(shape[0]);
}

// Appends the tensors to a vector, up to the first that is damaged.
void UnpackTensors(std::string_view packed, auto& tensors) {
  constexpr uint32_t kPlainFormat = 2;  // "ND"
  while (packed.size() >= 2) {
    const size_t bytes = static_cast<uint8_t>(packed[1]) * sizeof(Tensor::shape[0]);
    if (bytes > sizeof(Tensor::shape) || 2 + bytes > packed.size()) return;
    tensors.push_back({.format = kPlainFormat, .data_type = static_cast<uint8_t>(packed[0])});
    std::memcpy(tensors.back().shape, packed.data() + 2, bytes);
    packed.remove_prefix(2 + bytes);
  }
}

}  // namespace aclprof
