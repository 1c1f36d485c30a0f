#include "report/roofline/formula.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace aclprof::report {
namespace {

struct FormulaRow {
  Formula formula;
  std::string_view family;
  const char* types;  // Without versions.
};

constexpr FormulaRow kFormulaRows[] = {
    {Formula::kMatMul, "matrix",
     "MatMul BatchMatMul Gemm QuantBatchMatmul WeightQuantBatchMatmul "
     "aten::mm aten::addmm aten::bmm aten::baddbmm"},
    {Formula::kConvolution, "convolution", "Conv2D Conv3D DepthwiseConv2D"},
    {Formula::kTransposedConvolution, "convolution", "Conv2DTranspose Conv3DTranspose"},
    {Formula::kConvolutionInputGradient, "convolution",
     "Conv2DBackpropInput Conv3DBackpropInput DepthwiseConv2DBackpropInput"},
    {Formula::kConvolutionFilterGradient, "convolution",
     "Conv2DBackpropFilter Conv3DBackpropFilter DepthwiseConv2DBackpropFilter"},
    {Formula::kAttention, "attention",
     "FlashAttentionScore PromptFlashAttention FusedInferAttentionScore "
     "aten::_scaled_dot_product_flash_attention_for_cpu"},
    {Formula::kAttentionGradient, "attention", "FlashAttentionScoreGrad"},
    {Formula::kNormalization, "normalization",
     "LayerNorm LayerNormGrad AddLayerNorm RmsNorm RmsNormGrad AddRmsNorm GemmaRmsNorm GroupNorm "
     "InstanceNorm BatchNorm BNInfer BNTrainingReduce BNTrainingUpdate Softmax SoftmaxGrad "
     "LogSoftmax LogSoftmaxGrad ScaledMaskedSoftmax ReduceSum ReduceMean ReduceMax ReduceMin "
     "LpNorm LpNormReduce ArgMax ArgMaxWithValue"},
    {Formula::kElementwise, "elementwise",
     "Add Adds AddN Sub Mul Muls Div RealDiv FloorDiv Pow Pows Neg Abs Exp Log Sqrt Rsqrt Square "
     "Reciprocal Sin Cos Erf Tanh Sigmoid Relu ReluGrad LeakyRelu Gelu GeluGrad FastGelu "
     "FastGeluGrad Swish Silu SiluGrad SwiGlu SwiGluGrad Maximum Minimum ClipByValue Addcmul "
     "Addcdiv Axpy BiasAdd Equal NotEqual Greater GreaterEqual Less LessEqual LogicalAnd "
     "LogicalOr LogicalNot Select MaskedFill DropOutDoMask Tril Triu RotaryMul "
     "RotaryPositionEmbedding RotaryPositionEmbeddingGrad AscendQuant DynamicQuant"},
    {Formula::kCast, "copy", "Cast"},
    {Formula::kRelayout, "copy", "TransData Transpose"},
    {Formula::kCopy, "copy", "TensorMove Concat Pack Split SplitV BroadcastTo Tile Pad"},
    {Formula::kSelection, "copy", "Slice StridedSlice AsStrided Gather GatherElements Index"},
    {Formula::kFill, "copy", "ZerosLike OnesLike Fill"},
};

using FormulasByType = absl::flat_hash_map<std::string, Formula>;

FormulasByType ListFormulas() {
  FormulasByType formulas;
  for (const FormulaRow& row : kFormulaRows) {
    for (const absl::string_view type : absl::StrSplit(row.types, ' '))
      formulas[absl::AsciiStrToLower(type)] = row.formula;
  }
  return formulas;
}

}  // namespace

std::string_view TypeOf(const Operator& op) {
  if (!op.type.empty() || !op.name.starts_with("aclnn")) return op.type;
  return op.name.substr(op.name.rfind('_') + 1);
}

Formula FormulaOf(std::string_view type) {
  static const auto& formulas = *new FormulasByType(ListFormulas());
  const std::string lower = absl::AsciiStrToLower(Absl(type));
  // CANN marks a variant with constant arguments by a D, and a later version as in MatMulV3.
  for (absl::string_view key : {absl::string_view(lower), absl::StripSuffix(lower, "d")}) {
    if (key.size() > 2 && key[key.size() - 2] == 'v' && absl::ascii_isdigit(key.back()))
      key.remove_suffix(2);
    if (const auto found = formulas.find(key); found != formulas.end()) return found->second;
  }
  return Formula::kNone;
}

std::string_view FamilyName(Formula formula) {
  for (const FormulaRow& row : kFormulaRows) {
    if (row.formula == formula) return row.family;
  }
  return {};
}

}  // namespace aclprof::report
