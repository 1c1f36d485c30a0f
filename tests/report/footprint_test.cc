#include "report/roofline/footprint.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace aclprof::report {
namespace {

constexpr uint32_t kHalf = 1, kInt8 = 2, kPlain = 2;

Tensor In(std::initializer_list<uint32_t> shape, uint32_t type = kHalf, uint32_t format = kPlain) {
  Tensor tensor{0, format, type};
  std::ranges::copy(shape, tensor.shape);
  return tensor;
}

Tensor Out(std::initializer_list<uint32_t> shape, uint32_t type = kHalf, uint32_t format = kPlain) {
  Tensor tensor = In(shape, type, format);
  tensor.is_output = 1;
  return tensor;
}

// All are -1 if there is no answer.
Footprint Count(std::string_view type, std::vector<Tensor> tensors) {
  return FootprintOf(FormulaOf(type), {.type = type, .tensors = std::move(tensors)})
      .value_or(Footprint{-1, -1, -1});
}

TEST(Footprint, TypesAreKnownInAnyVersionAndCase) {
  EXPECT_EQ(FormulaOf("MatMulV3"), Formula::kMatMul);
  EXPECT_EQ(FormulaOf("BATCHMATMULV2"), Formula::kMatMul);
  EXPECT_EQ(FormulaOf("ConcatV2D"), Formula::kCopy);
  EXPECT_EQ(FormulaOf("Conv2D"), Formula::kConvolution);
  EXPECT_EQ(FormulaOf("Add"), Formula::kElementwise);
  for (const char* type : {"", "d", "v2", "GroupedMatmul", "PagedAttention", "MatmulAllReduce"})
    EXPECT_EQ(FormulaOf(type), Formula::kNone) << type;
  EXPECT_EQ(TypeOf({.name = "aclnnCat_TransposeAiCore_Transpose"}), "Transpose");
}

TEST(Footprint, AProductIsTheSameInEveryLayout) {
  constexpr double kFlops = 2.0 * 32 * 64 * 256;
  const Tensor out = Out({32, 256});
  EXPECT_EQ(Count("MatMul", {In({32, 64}), In({64, 256}), out}).flops, kFlops);
  EXPECT_EQ(Count("MatMul", {In({64, 32}), In({256, 64}), In({256}), out}).flops, kFlops);
  const Tensor tiles = In({16, 4, 16, 16}, kHalf, Tensor::kFractalNz);
  EXPECT_EQ(Count("MatMul", {In({32, 64}), tiles, out}).flops, kFlops);
  EXPECT_EQ(Count("MatMul", {In({4, 8, 64}), In({64, 256}), out}).flops, kFlops);
}

TEST(Footprint, TheCubeIsFasterOnNarrowerTypes) {
  const auto cycles = [](uint32_t left, uint32_t right) {
    return Count("MatMul", {In({32, 32}, left), In({32, 32}, right), Out({32, 32})}).cube_cycles;
  };
  EXPECT_EQ(cycles(kHalf, kHalf), 8);
  EXPECT_EQ(cycles(kInt8, kInt8), 4);
  EXPECT_EQ(cycles(kHalf, kInt8), 8);
  EXPECT_EQ(cycles(Tensor::kFloat, Tensor::kFloat), 32);
}

TEST(Footprint, ACopyCountsOnlyWhatItTouches) {
  EXPECT_EQ(Count("Cast", {In({100}, Tensor::kFloat), Out({100})}).bytes, 600);
  EXPECT_EQ(Count("GatherV2", {In({50000, 8}), In({4}, Tensor::kInt32), Out({4, 8})}).bytes, 128);
  EXPECT_EQ(Count("ZerosLike", {In({100}), Out({100})}).bytes, 200);
}

TEST(Footprint, NothingIsGuessed) {
  EXPECT_EQ(Count("MatMul", {}).flops, -1);
  EXPECT_EQ(Count("MatMul", {In({32, 64}), In({100, 256}), Out({32, 256})}).flops, -1);
  EXPECT_EQ(Count("Add", {In({UINT32_MAX, 8}), Out({UINT32_MAX, 8})}).flops, -1);
  EXPECT_EQ(Count("Add", {In({8}), In({8})}).flops, -1);
  EXPECT_EQ(Count("Conv2D", {In({1, 3, 8, 8}), In({4, 3, 3, 3})}).flops, -1);
  // Either axis could be the heads.
  const Tensor square = In({1, 32, 64, 128});
  EXPECT_EQ(Count("PromptFlashAttention", {square, square, square}).flops, -1);
  // The keys are a paged cache.
  const Tensor cache = In({4, 8, 4096, 128});
  EXPECT_EQ(Count("FusedInferAttentionScore",
                  {In({4, 8, 256, 128}), cache, cache, In({4, 32}, Tensor::kInt32)})
                .flops,
            -1);
}

}  // namespace
}  // namespace aclprof::report
