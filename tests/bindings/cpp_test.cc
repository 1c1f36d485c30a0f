#include "acl/acl_prof.hpp"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {
namespace {

using namespace std::chrono_literals;
using CppTest = ProgramTest;

TEST_F(CppTest, ACaptureHoldsItsScopesRangesAndOperators) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  const aclprofx::Range too_early("before the capture");
  std::filesystem::path path;
  {
    const aclprofx::Capture capture(out_.path());
    path = capture.path();
    aclprofx::AsyncRange request("request");
    {
      const aclprofx::Range outer("outer");
      const aclprofx::Range inner("inner");
      aclprofx::Mark("mark");
      Execute(model);
    }
    std::thread([moved = std::move(request)]() mutable { moved.End(); }).join();
  }
  const Recorded recorded(path);
  EXPECT_THAT(recorded.messages(),
              testing::UnorderedElementsAre("mark", "inner", "outer", "request"));
  for (const auto& range : recorded.ranges) EXPECT_FALSE(range.open) << range.message;
  EXPECT_EQ(recorded.operators.size(), 2);
}

// The inline path must keep one stack with the calls, across pages and captures.
TEST_F(CppTest, InlineRangesNestWithOthers) {
  constexpr int kRounds = 5000;
  for (int capture_number = 0; capture_number < 2; ++capture_number) {
    aclprofx::Capture capture(out_.path(), {.devices = std::vector<uint32_t>()});
    char buffer[16] = "buffer\0old";
    for (int i = 0; i < kRounds; ++i) {
      const aclprofx::Range outer("a literal of more than one word");
      const aclprofx::Range middle(buffer);
      const aclprofx::Range inner("a literal of more than one worm");
    }
    capture.Stop();
    const Recorded recorded(capture.path());
    ASSERT_EQ(recorded.ranges.size(), 3 * kRounds);
    for (size_t i = 0; i < recorded.ranges.size(); i += 3) {
      ASSERT_EQ(recorded.ranges[i].message, "a literal of more than one worm");
      ASSERT_EQ(recorded.ranges[i + 1].message, "buffer");
      ASSERT_EQ(recorded.ranges[i + 2].message, "a literal of more than one word");
      ASSERT_LE(recorded.ranges[i + 2].start_ns, recorded.ranges[i].start_ns);
      ASSERT_GE(recorded.ranges[i + 2].end_ns, recorded.ranges[i].end_ns);
    }
  }
}

TEST_F(CppTest, ALiteralTakesTheInlinePathOnlyWithThisLayout) {
  const aclprofx::Capture capture(out_.path(), {.devices = std::vector<uint32_t>()});
  const uint64_t key = aclprofx::detail::KeyOf("name", std::make_index_sequence<1>());
  EXPECT_FALSE(aclprofx::detail::TryPush(key));
  const aclprofx::Range first("name");
  if (aclprofx::detail::kRings.pool[0] != 0) {  // Unless the CPU's counter cannot be trusted.
    EXPECT_TRUE(aclprofx::detail::TryPush(key));
    EXPECT_TRUE(aclprofx::detail::TryPop());
  }
  aclprofxRings other{sizeof(other)};
  aclprofxGetRings(aclprofx::detail::kLayoutVersion + 1, &other);
  EXPECT_EQ(other.slots, nullptr);
}

TEST_F(CppTest, StepsAndRequestsAreDeclaredAndIdsAreNoNames) {
  aclprofx::Capture capture(out_.path(), {.devices = std::vector<uint32_t>()});
  {
    const aclprofx::Request request("r1", "tenant=a");
    const aclprofx::Step step("decode");
    aclprofx::Serves(request, 17);
    request.Tokens(2);
  }
  capture.Stop();
  const Recorded recorded(capture.path());
  EXPECT_THAT(recorded.messages(), testing::ElementsAre("decode"));
  ASSERT_EQ(recorded.steps.size(), 1);
  EXPECT_EQ(recorded.steps[0].source, Step::Source::kDeclared);
  EXPECT_THAT(
      recorded.requests,
      testing::ElementsAre(testing::FieldsAre(Declaration::kRequestBegin, "r1", "tenant=a", 0),
                           testing::FieldsAre(Declaration::kStepServes, "r1", "", 17),
                           testing::FieldsAre(Declaration::kRequestTokens, "r1", "", 2),
                           testing::FieldsAre(Declaration::kRequestEnd, "r1", "", 0)));
}

TEST_F(CppTest, ALongMessageIsCutBetweenCharacters) {
  aclprofx::Capture capture(out_.path(), {.devices = std::vector<uint32_t>()});
  aclprofx::Mark(std::string(1023, 'x') + "é");
  capture.Stop();
  EXPECT_THAT(Recorded(capture.path()).messages(), testing::ElementsAre(std::string(1023, 'x')));
}

TEST_F(CppTest, ARefusedCaptureThrowsAndLeavesNothingOn) {
  try {
    const aclprofx::Capture capture(out_.path(), {.flags = ACL_PROF_MSPROFTX | 0x400});
    FAIL();
  } catch (const aclprofx::Error& error) {
    EXPECT_EQ(error.code(), ACL_ERROR_PROF_MODULES_UNSUPPORTED);
    EXPECT_THAT(error.what(), testing::HasSubstr("aclprofStart"));
  }
  EXPECT_OK(Init());
}

TEST_F(CppTest, OneThreadCanRunCloseAndThenReadMoreThanAPipeHolds) {
  OpenDevice();
  const aclsimKernel* add = Kernel("add", 2000);
  auto subscription = aclprofx::SubscribeToDevice(0);
  Launch(add, 3000);
  subscription.Close();
  int count = 0;
  for (const aclprofx::Operator& op : subscription) {
    count += op.name == "add" && op.duration == 2us && !op.model;
  }
  EXPECT_EQ(count, 3000);
  EXPECT_EQ(LossCount("subscription_records"), 0);
}

TEST_F(CppTest, AnotherThreadReadsOperatorsUntilTheClose) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  auto subscription = aclprofx::SubscribeToModel(model, ACL_AICORE_PIPE_UTILIZATION);
  std::vector<aclprofx::Operator> all;
  std::thread reader([&] {
    for (const aclprofx::Operator& op : subscription) all.push_back(op);
  });
  Execute(model, 5);
  subscription.Close();
  reader.join();
  ASSERT_EQ(all.size(), 10);
  EXPECT_EQ(all[0].type, "MatMul");
  EXPECT_EQ(all[0].duration, 12500ns);
  EXPECT_EQ(all[0].model, model);
  EXPECT_EQ(all[0].tensors.size(), 2);
  ASSERT_FALSE(all[0].metrics.empty());
  EXPECT_STREQ(all[0].metrics.back().name, "counter_overflow");
}

TEST_F(CppTest, SubscribingToAMissingModelThrows) {
  OpenDevice();
  EXPECT_THROW(aclprofx::SubscribeToModel(99), aclprofx::Error);
}

}  // namespace
}  // namespace aclprof::test
