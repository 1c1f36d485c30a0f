#include <random>

#include "absl/strings/str_cat.h"
#include "live/live_test.h"

namespace aclprof::test {
namespace {

using BoundsTest = LiveTest;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<uint64_t> StepIndices(const Recorded& recorded) {
  std::vector<uint64_t> indices;
  indices.reserve(recorded.steps.size());
  for (const Step& step : recorded.steps) indices.push_back(step.index);
  return indices;
}

TEST_F(BoundsTest, RecordsTheModelExecutionsAskedForAndThenEnds) {
  SetOptions({{"skip_steps", "5"}, {"record_steps", "3"}});
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME)));
  Execute(model, 12);
  EXPECT_TRUE(Eventually(CaptureHasEnded));
  const Recorded recorded(Stop());
  EXPECT_THAT(StepIndices(recorded), ElementsAre(6, 7, 8));
  EXPECT_EQ(std::count_if(recorded.operators.begin(), recorded.operators.end(),
                          [](const Task& task) { return task.step.id != 0; }),
            6);
}

TEST_F(BoundsTest, WaitsForTheWorkOfAStepThatTheHostHasLeft) {
  SetOptions({{"step_range", "step"}, {"skip_steps", "1"}, {"record_steps", "1"}});
  OpenDevice();
  ASSERT_OK(aclprofxStartCapture(out_.path().c_str()));
  for (const char* name : {"skipped", "wanted"}) {
    ASSERT_OK(aclprofPush(Stamp("step")));
    ASSERT_EQ(aclsimLaunchKernel(Kernel(name, 300'000'000), stream_), 0);
    ASSERT_OK(aclprofPop());
  }
  EXPECT_TRUE(Eventually(CaptureHasEnded));
  ASSERT_OK(aclprofxStopCapture());
  const Recorded recorded(aclprofxGetCapturePath());
  EXPECT_THAT(StepIndices(recorded), ElementsAre(2));
  ASSERT_EQ(recorded.operators.size(), 2);
  EXPECT_EQ(recorded.operators[0].step.id, 0);
  EXPECT_EQ(recorded.operators[1].step.index, 2);
}

TEST_F(BoundsTest, SaysSoIfTheStepsNeverCome) {
  SetOptions({{"step_range", "step"}, {"skip_steps", "3"}});
  StartStamps();
  Range("step");
  EXPECT_THAT(Recorded(Stop()).notes, Contains(HasSubstr("ended before the steps")));
}

TEST_F(BoundsTest, ATimeLimitEndsTheCaptureButNotTheStamps) {
  const TestClock clock;
  SetOptions({{"duration", "50ms"}});
  StartStamps();
  clock.Advance(49 * kMillisecond);
  Range("within");
  clock.Advance(2 * kMillisecond);
  ASSERT_TRUE(Eventually(CaptureHasEnded));
  Range("after");
  EXPECT_THAT(Recorded(Stop()).messages(), ElementsAre("within"));
}

// In a child, which reads the environment anew.
TEST_F(BoundsTest, ADelayLeavesOutTheBeginning) {
  const TestClock clock;
  setenv("ACLPROF_OUTPUT", out_.path().c_str(), 1);
  setenv("ACLPROF_DELAY", "50ms", 1);
  const auto serve = [&] {
    Range("before");
    clock.Advance(51 * kMillisecond);
    Eventually([] { return *aclprofxGetCapturePath() != 0; });
    Range("after");
    std::exit(0);
  };
  EXPECT_EXIT(serve(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(Recorded(Listing(out_.path()).at(0)).messages(), ElementsAre("after"));
}

TEST_F(BoundsTest, AStorageLimitLeavesTheLatestWholeAndLosslessModeDropsNothing) {
  constexpr int kMarks = 30'000;  // Some 8 MB that cannot be compressed, through rings of 2 MB.
  SetOptions({{"storage_limit", "6MB"}, {"memory_limit", "4MB"}, {"lossless", "on"}});
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  ASSERT_OK(aclprofxStartCapture(out_.path().c_str()));
  std::mt19937_64 random(1);
  for (int i = 0; i < kMarks; ++i) {
    std::string message = absl::StrCat(i, " ");
    while (message.size() < 512) absl::StrAppend(&message, absl::Hex(random()));
    ASSERT_OK(aclprofMark(Stamp(message)));
  }
  Execute(model);
  ASSERT_OK(aclprofxStopCapture());

  uintmax_t bytes = 0;
  for (const auto& file : Listing(aclprofxGetCapturePath())) bytes += file_size(file);
  EXPECT_LE(bytes, 6 << 20);
  EXPECT_EQ(LossCount("stamps_dropped"), 0);
  const Recorded recorded(aclprofxGetCapturePath());
  const int kept = static_cast<int>(recorded.ranges.size());
  ASSERT_TRUE(kept > kMarks / 4 && kept < kMarks) << kept;
  for (int i = 0; i < kept; ++i)
    ASSERT_EQ(std::stoi(recorded.ranges[i].message), kMarks - kept + i);
  ASSERT_EQ(recorded.operators.size(), 2);
  EXPECT_EQ(recorded.operators[0].name, "fc");
  EXPECT_THAT(recorded.notes, Contains(HasSubstr("earlier segments are gone")));
}

}  // namespace
}  // namespace aclprof::test
