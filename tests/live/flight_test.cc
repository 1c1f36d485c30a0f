#include <random>

#include "absl/strings/str_cat.h"
#include "live/live_test.h"

namespace aclprof::test {
namespace {

class FlightTest : public LiveTest {
 protected:
  void StartFlight() { ASSERT_OK(aclprofxStartFlightRecorder(out_.path().c_str())); }

  static std::filesystem::path Save() {
    const char* path = "";
    EXPECT_OK(aclprofxSaveFlightRecording(&path));
    return path;
  }
};

TEST_F(FlightTest, SavesOneWindowForTheOneSlowStepIn100000) {
  constexpr int kSlow = 60'000;
  const TestClock clock;
  setenv("ACLSIM_PACE", "0", 1);
  // Without an interval, so that it is not the rate limit that keeps it to one save.
  SetOptions({{"step_range", "step"},
              {"flight_threshold", "15ms"},
              {"flight_window", "100ms"},
              {"flight_interval", "0"},
              {"lossless", "on"}});
  OpenDevice();
  StartFlight();
  const Stamp step("step");
  const aclsimKernel* usual = Kernel("usual");
  for (int i = 0; i < 100'000; ++i) {
    ASSERT_OK(aclprofPush(step));
    ASSERT_EQ(aclsimLaunchKernel(usual, stream_), 0);
    if (i == kSlow) {
      EXPECT_THAT(Listing(out_.path()), testing::IsEmpty());
      ASSERT_OK(aclprofPush(Stamp("cache miss")));
      Launch(Kernel("rare", 16 * kMillisecond));
      clock.Tick(16 * kMillisecond);
      ASSERT_OK(aclprofPop());
    }
    clock.Tick(10 * kMicrosecond);
    ASSERT_OK(aclprofPop());
  }
  ASSERT_OK(aclprofxStopFlightRecorder());

  ASSERT_EQ(Listing(out_.path()).size(), 1);
  const Recorded saved(Listing(out_.path()).front());
  const auto rare = std::find_if(saved.operators.begin(), saved.operators.end(),
                                 [](const auto& task) { return task.name == "rare"; });
  ASSERT_NE(rare, saved.operators.end());
  const auto slow = std::find_if(saved.steps.begin(), saved.steps.end(),
                                 [&](const Step& one) { return one.id == rare->step.id; });
  ASSERT_NE(slow, saved.steps.end());
  EXPECT_GT(slow->end_ns - slow->start_ns, 15 * kMillisecond);
  EXPECT_THAT(saved.messages(), testing::Contains("cache miss"));
  EXPECT_THAT(saved.notes, testing::Contains(testing::HasSubstr("because a step took")));
}

TEST_F(FlightTest, WithoutAThresholdItSavesTheStalledStepAndNoPrefill) {
  constexpr int kStalled = 2345;
  const TestClock clock;
  SetOptions({{"flight_threshold", "auto"}, {"flight_interval", "0"}, {"lossless", "on"}});
  StartFlight();
  std::mt19937 random(1);
  for (int i = 0; i < 4000; ++i) {
    const auto tokens =
        static_cast<uint32_t>(i % 20 == 0 ? 100 + random() % 1900 : 1 + random() % 12);
    ASSERT_OK(aclprofxStepBegin(nullptr));
    ASSERT_OK(aclprofxStepServes(nullptr, tokens));
    clock.Tick((5000 + 50 * tokens + (i == kStalled ? 30'000 : 0)) * kMicrosecond);
    ASSERT_OK(aclprofxStepEnd());
  }
  ASSERT_OK(aclprofxStopFlightRecorder());

  ASSERT_EQ(Listing(out_.path()).size(), 1);
  EXPECT_THAT(Recorded(Listing(out_.path()).front()).notes,
              testing::Contains(testing::ContainsRegex("a step took 35.*usually takes 5")));
}

class OverdueStepTest : public FlightTest {
 protected:
  // Leaves the recorder warm, and a step open.
  void SetUp() override {
    FlightTest::SetUp();
    SetOptions({{"flight_threshold", "auto"}, {"flight_interval", "0"}});
    StartFlight();
    ASSERT_OK(aclprofxStepBegin(nullptr));
    RunSteps(20);
    clock_.Advance(0);
  }

  void RunSteps(int count) const {
    for (int i = 0; i < count; ++i) {
      clock_.Tick(kSecond / 2);
      ASSERT_OK(aclprofxStepEnd());
      ASSERT_OK(aclprofxStepBegin(nullptr));
    }
  }

  const TestClock clock_;
};

TEST_F(OverdueStepTest, AStepThatNeverEndsIsSaved) {
  clock_.Advance(3 * kSecond);
  ASSERT_OK(aclprofxStopFlightRecorder());
  ASSERT_EQ(Listing(out_.path()).size(), 1);
  EXPECT_THAT(Recorded(Listing(out_.path()).front()).notes,
              testing::Contains(testing::HasSubstr("a step had not ended after 3")));
}

TEST_F(OverdueStepTest, NoStepIsOverdueBecauseTheCollectorIsLate) {
  int nth = 1;
  for (bool interrupted = true; interrupted; ++nth) {
    RunSteps(1);
    interrupted = clock_.InterruptPass(nth, [&] { RunSteps(20); });
  }
  ASSERT_OK(aclprofxStopFlightRecorder());
  EXPECT_GT(nth, 3);
  for (const auto& save : Listing(out_.path())) ADD_FAILURE() << Recorded(save).notes.back();
}

TEST_F(FlightTest, OnlyAChosenRangeTriggersItAndOnlyOncePerInterval) {
  SetOptions({{"flight_ranges", "req*"}, {"flight_threshold", "5ms"}, {"flight_interval", "1h"}});
  StartFlight();
  Range("other", 10);
  Range("request 1", 10);
  ASSERT_TRUE(Eventually([&] { return !Listing(out_.path()).empty(); }));
  Range("request 2", 10);
  EXPECT_EQ(aclprofxSaveFlightRecording(nullptr), ACL_ERROR_PROF_API_CONFLICT);
  ASSERT_OK(aclprofxStopFlightRecorder());
  ASSERT_EQ(Listing(out_.path()).size(), 1);
  EXPECT_THAT(Recorded(Listing(out_.path()).front()).notes,
              testing::ElementsAre(testing::HasSubstr("\"request 1\" took")));
}

TEST_F(FlightTest, ASaveHasTheLastSecondsWithNamesFromLongBefore) {
  const TestClock clock;
  setenv("ACLSIM_PACE", "0", 1);
  SetOptions({{"flight_window", "500ms"}});
  OpenDevice();
  StartFlight();
  const uint32_t model = LoadModel(kTwoLayers);
  Range("old");
  for (int i = 0; i < 12; ++i) clock.Advance(100 * kMillisecond);
  Execute(model);
  Range("new");
  const Recorded saved(Save());
  EXPECT_THAT(saved.messages(), testing::ElementsAre("new"));
  ASSERT_EQ(saved.operators.size(), 2);
  EXPECT_EQ(saved.operators[1].name, "relu");
  EXPECT_NEAR(saved.operators[1].end_ns, saved.ranges[0].start_ns, kMillisecond);
}

TEST_F(FlightTest, ASaveNamesTheTasksOfAModelThatIsGone) {
  const TestClock clock;
  setenv("ACLSIM_PACE", "0", 1);
  SetOptions({{"flight_window", "10s"}});
  OpenDevice();
  StartFlight();
  const uint32_t model = LoadModel(kTwoLayers);
  for (int i = 0; i < 20; ++i) clock.Advance(kSecond);
  Execute(model);
  clock.Tick(kMillisecond);
  ASSERT_EQ(aclmdlUnload(model), 0);
  for (int i = 0; i < 5; ++i) clock.Advance(kSecond);
  const Recorded saved(Save());
  ASSERT_EQ(saved.operators.size(), 2);
  EXPECT_EQ(saved.operators[0].name, "fc");
}

TEST_F(FlightTest, ASaveSaysThatTheDriverKeptItsRecords) {
  setenv("ACLSIM_FAULTS", "blocked_read", 1);
  OpenDevice();
  StartFlight();
  Launch(Kernel("never read"));
  const Recorded saved(Save());
  EXPECT_THAT(saved.notes, testing::Contains(testing::HasSubstr("device records are missing")));
  EXPECT_GE(saved.losses[Loss::kDeviceFaults], 1);
}

TEST_F(FlightTest, ASaveHasNoMoreThanTheSizeAndOnlyTheLatestSavesStay) {
  SetOptions({{"flight_size", "4MB"},
              {"flight_window", "1h"},
              {"flight_interval", "0"},
              {"flight_keep", "2"},
              {"lossless", "on"}});
  StartFlight();
  Save();
  const std::filesystem::path second = Save();
  std::mt19937_64 random(2);
  std::string message;
  for (int i = 0; i < 16'000; ++i) {
    for (message.clear(); message.size() < 1000;) absl::StrAppend(&message, absl::Hex(random()));
    ASSERT_OK(aclprofMark(Stamp(message)));
  }
  const std::filesystem::path third = Save();
  EXPECT_THAT(Listing(out_.path()), testing::ElementsAre(second, third));
  EXPECT_THAT(file_size(Listing(third).front()),
              testing::AllOf(testing::Gt(3 << 20), testing::Lt((4 << 20) + 4096)));
  EXPECT_EQ(Recorded(third).ranges.back().message, message);
}

TEST_F(FlightTest, ASaveThatCannotBeWrittenSaysWhy) {
  EXPECT_EQ(aclprofxSaveFlightRecording(nullptr), ACL_ERROR_PROF_NOT_RUN);
  ASSERT_OK(aclprofxStartFlightRecorder("/dev/null/saves"));
  EXPECT_EQ(aclprofxSaveFlightRecording(nullptr), ACL_ERROR_INVALID_FILE);
  EXPECT_THAT(aclprofxGetLastError(), testing::HasSubstr("/dev/null/saves"));
}

}  // namespace
}  // namespace aclprof::test
