#include <gtest/gtest.h>

#include "ascend/layout/reporter.h"

namespace aclprof {
namespace {

TEST(HashTest, MatchesTheVendorsVectors) {
  EXPECT_EQ(StringId("a"), 0x0000006100000061);
  EXPECT_EQ(StringId("Add"), 0x0000E141001138D9);
  EXPECT_EQ(StringId("MatMul"), 0x626628205D1C5684);
  EXPECT_EQ(StringId("hcom_allReduce_"), 0x9A4A934674463CCE);
  EXPECT_EQ(StringId("aclnnMatmul_MatMulCommon_MatMulV2"), 0xDFCA035B821CA26F);
  EXPECT_EQ(StringId(""), UINT64_MAX);
}

TEST(HashTest, FollowsTheSignOfThisMachinesChar) {
#if defined(__aarch64__)
  EXPECT_EQ(StringId("\xC3\xA9"), 0x000016C000006472);
#else
  EXPECT_EQ(StringId("\xC3\xA9"), 0xFFFFF8C0FFFFE072);
#endif
}

}  // namespace
}  // namespace aclprof
