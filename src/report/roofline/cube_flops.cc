#include "report/roofline/cube_flops.h"

#include <algorithm>
#include <set>

namespace aclprof::report {
namespace {

// The inputs or the outputs that have at least so many dimensions.
std::vector<const Tensor*> Operands(const Operator& op, bool outputs, size_t least_rank) {
  std::vector<const Tensor*> found;
  for (const Tensor& tensor : op.tensors) {
    if ((tensor.is_output != 0) == outputs && tensor.rank() >= least_rank) found.push_back(&tensor);
  }
  return found;
}

struct Matrix {
  explicit Matrix(const Tensor& tensor) {
    const uint32_t* end = tensor.shape + tensor.rank();
    tiled = tensor.main_format() == Tensor::kFractalNz && tensor.rank() >= 4;
    rows = tiled ? 1.0 * end[-3] * end[-2] : end[-2];
    columns = tiled ? 1.0 * end[-4] * end[-1] : end[-1];
    batches = tensor.elements() / (rows * columns);
  }

  double rows;
  double columns;
  double batches;
  bool tiled;  // Then its rows and columns are padded to whole tiles.
};

std::optional<CubeFlops> MatMulFlops(const Operator& op) {
  std::vector<const Tensor*> inputs = Operands(op, false, 2);
  const std::vector<const Tensor*> outputs = Operands(op, true, 2);
  // An int32 holds eight packed values, along an axis that is not recorded.
  if (inputs.size() < 2 || inputs[0]->data_type == Tensor::kInt32) return std::nullopt;
  // PyTorch's addmm has its addend first.
  if (op.kind == OperatorKind::kHostCpu) inputs.erase(inputs.begin(), inputs.end() - 2);
  const Matrix a(*inputs[0]);
  const Matrix b(*inputs[1]);
  if (outputs.empty()) {
    if (a.columns != b.rows) return std::nullopt;
    const double batches = std::max(a.batches, b.batches);
    return CubeFlops{2 * batches * a.rows * a.columns * b.columns, inputs[0], inputs[1]};
  }
  const Matrix c(*outputs[0]);
  const double padding = a.tiled || b.tiled || c.tiled ? 2 * kCubeSide - 1 : 0;
  const auto same = [&](double x, double y) { return std::abs(x - y) <= padding; };
  for (const auto& [m, k] : {std::pair(a.rows, a.columns), std::pair(a.columns, a.rows)}) {
    if (!same(m, c.rows) && !same(m * a.batches, c.rows * c.batches)) continue;
    for (const auto& [depth, n] : {std::pair(b.rows, b.columns), std::pair(b.columns, b.rows)}) {
      if (!same(k, depth) || !same(n, c.columns)) continue;
      return CubeFlops{2 * outputs[0]->elements() * std::min(k, depth), inputs[0], inputs[1]};
    }
  }
  return std::nullopt;
}

// The pixels of all images of a feature map.
double Positions(const Tensor& map) {
  const double last = map.shape[map.rank() - 1];
  switch (map.main_format()) {
    case Tensor::kNhwc:
    case Tensor::kNdhwc:
      return map.elements() / last;
    case Tensor::kNc1hwc0:
      return map.elements() / (map.shape[1] * last);
    case Tensor::kNdc1hwc0:
      return map.elements() / (map.shape[2] * last);
    default:
      return map.elements() / map.shape[1];
  }
}

// Each weight is used once for each position of the map that a forward convolution writes.
std::optional<CubeFlops> ConvolutionFlops(Formula formula, const Operator& op) {
  const std::vector<const Tensor*> inputs = Operands(op, false, 3);
  const std::vector<const Tensor*> outputs = Operands(op, true, 3);
  if (inputs.size() < 2 || outputs.empty()) return std::nullopt;
  constexpr uint32_t kPlainFormat = 2;  // "ND"
  const auto flops = [&](const Tensor* map, const Tensor* filter) {
    // Without a format, channels come first only if the filter agrees.
    if (map->main_format() == kPlainFormat && map->shape[1] != filter->shape[0])
      return std::optional<CubeFlops>();
    return std::optional(CubeFlops{2 * Positions(*map) * filter->elements(), inputs[0], inputs[1]});
  };
  switch (formula) {
    case Formula::kTransposedConvolution:
      return flops(inputs[0], inputs[1]);
    case Formula::kConvolutionInputGradient:
      return flops(inputs[1], inputs[0]);
    case Formula::kConvolutionFilterGradient:
      return flops(inputs[1], outputs[0]);
    default:
      return flops(outputs[0], inputs[1]);
  }
}

// The training kernels keep the softmax's statistics as [batch, heads, queries, 8].
const Tensor* SoftmaxStatistics(const Operator& op) {
  const auto found = std::find_if(op.tensors.begin() + 3, op.tensors.end(), [](const Tensor& t) {
    return t.rank() == 4 && t.shape[3] == 8 && t.data_type == Tensor::kFloat;
  });
  return found == op.tensors.end() ? nullptr : &*found;
}

// How many keys each query meets, if only one layout fits the shapes or all that fit agree.
std::optional<uint32_t> KeysPerQuery(const Operator& op, const Tensor& q, const Tensor& k) {
  constexpr uint32_t kMostHeads = 128;
  constexpr uint32_t kLongestHead = 256;
  if (op.kind == OperatorKind::kHostCpu) return k.shape[2];
  const Tensor* statistics = SoftmaxStatistics(op);
  std::set<uint32_t> lengths;
  const auto consider = [&](size_t batch, size_t sequence, size_t heads) {
    const bool fits = statistics != nullptr ? q.shape[batch] == statistics->shape[0] &&
                                                  q.shape[sequence] == statistics->shape[2]
                                            : q.rank() == 3 || q.shape[heads] <= kMostHeads;
    if (fits && q.shape[batch] == k.shape[batch] && q.shape[heads] % k.shape[heads] == 0)
      lengths.insert(k.shape[sequence]);
  };
  if (q.rank() == 4) {
    consider(0, 2, 1);  // BNSD
    consider(0, 1, 2);  // BSND
  } else if (q.rank() == 3) {
    // It could be TND, whose lengths are not recorded.
    if (statistics == nullptr && q.shape[1] <= kMostHeads && q.shape[2] <= kLongestHead)
      return std::nullopt;
    consider(0, 1, 2);                                             // BSH
    if (op.type.starts_with("FlashAttention")) consider(1, 0, 2);  // SBH, in training only.
  }
  return lengths.size() == 1 ? std::optional(*lengths.begin()) : std::nullopt;
}

// Masked positions count, as they do for PyTorch: the mask's meaning is not recorded.
std::optional<CubeFlops> AttentionFlops(Formula formula, const Operator& op) {
  const std::vector<const Tensor*> inputs = Operands(op, false, 3);
  // Lengths and block tables make the work depend on their values.
  const bool ragged = std::ranges::any_of(op.tensors, [](const Tensor& t) {
    return t.rank() != 0 && (t.data_type == Tensor::kInt32 || t.data_type == Tensor::kInt64);
  });
  if (inputs.size() < 3 || ragged || inputs[0]->rank() != inputs[1]->rank()) return std::nullopt;
  const Tensor& q = *inputs[0];
  const std::optional<uint32_t> keys = KeysPerQuery(op, q, *inputs[1]);
  if (!keys) return std::nullopt;
  const double scores = 2 * q.elements() * *keys;
  const double values = scores * inputs[2]->elements() / inputs[1]->elements();
  // The backward pass computes the scores again, and then two gradients of each product.
  const double flops = formula == Formula::kAttention ? scores + values : 3 * scores + 2 * values;
  return CubeFlops{flops, inputs[0], inputs[1]};
}

}  // namespace

std::optional<CubeFlops> CountCubeFlops(Formula formula, const Operator& op) {
  if (formula == Formula::kMatMul) return MatMulFlops(op);
  return formula >= Formula::kAttention ? AttentionFlops(formula, op)
                                        : ConvolutionFlops(formula, op);
}

}  // namespace aclprof::report
