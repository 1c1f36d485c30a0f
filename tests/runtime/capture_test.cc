#include <sys/stat.h>

#include "acl/acl_prof_unlisted.h"
#include "ascend/layout/reporter.h"
#include "base/clock.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using CaptureTest = ProgramTest;

auto Named(const char* name) { return Field(&Recorded::NamedTask::name, name); }

TEST_F(CaptureTest, HasEveryTaskBetweenStartAndStopAThousandTimes) {
  OpenDevice();
  const aclsimKernel* inside = Kernel("inside");
  const aclsimKernel* outside = Kernel("outside");
  const auto* config = Config(ACL_PROF_TASK_TIME);
  ASSERT_OK(Init());
  for (int round = 0; round < Scaled(1000); ++round) {
    Launch(outside);
    ASSERT_OK(aclprofStart(config));
    Launch(inside, 10);
    const std::filesystem::path path = Stop();
    ASSERT_THAT(Recorded(path).operators,
                testing::AllOf(testing::SizeIs(10), Each(Named("inside"))))
        << "round " << round;
    std::filesystem::remove_all(path);
  }
}

TEST_F(CaptureTest, NamesAStaticModelLoadedBeforeOrAfterStartInEveryCapture) {
  OpenDevice();
  const uint32_t before = LoadModel(kTwoLayers);
  ASSERT_OK(Init());
  for (int round = 0; round < 2; ++round) {
    ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME)));
    const uint32_t after = LoadModel(R"(task { name: "late" tbe { type: "Add" duration_us: 2 } })");
    const int64_t begin = HostNs();
    Execute(before, 2);
    Execute(after);
    const int64_t end = HostNs();
    const Recorded capture(Stop());
    ASSERT_THAT(capture.operators, testing::ElementsAre(Named("fc"), Named("relu"), Named("fc"),
                                                        Named("relu"), Named("late")));
    EXPECT_EQ(capture.info.backend, BackendKind::kSimulator);
    EXPECT_EQ(capture.operators[0].type, "MatMul");
    EXPECT_EQ(capture.operators[0].tensors, 2);
    EXPECT_EQ(capture.operators[0].model, before);
    EXPECT_EQ(capture.operators[4].model, after);
    EXPECT_NEAR(capture.operators[0].duration_ns, 12'500, 20);
    EXPECT_GE(capture.operators[0].start_ns, begin - 10 * kMicrosecond);
    EXPECT_LE(capture.operators[4].end_ns, end + 10 * kMicrosecond);
    EXPECT_THAT(capture.losses.counts, Each(0));
  }
}

TEST_F(CaptureTest, MakesItsDirectoryOnlyAtStartUnderAnyPath) {
  const std::string parent = out_.path() / "a;b&c \"d\"" / "deeper";
  ASSERT_OK(aclprofInit(parent.c_str(), parent.size()));
  EXPECT_TRUE(std::filesystem::is_empty(out_.path()));
  ASSERT_OK(aclprofStart(Config(ACL_PROF_MSPROFTX, {})));
  const std::filesystem::path path = Stop();
  EXPECT_EQ(path.parent_path(), parent);
  EXPECT_THAT(path.filename().native(),
              testing::MatchesRegex("PROF_000001_[0-9]{17}_[0-9]{8}[A-R]{8}"));
  EXPECT_FALSE(std::filesystem::exists(path / "rings"));
}

TEST_F(CaptureTest, ASecondStartAddsDevicesAndAClosedOneJoinsWhenItOpens) {
  OpenDevice(0);
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME, {0})));
  Launch(Kernel("first"));
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME, {1})));
  OpenDevice(1);
  Launch(Kernel("second"));
  OpenDevice(2);
  Launch(Kernel("never asked for"));
  const Recorded capture(Stop());
  ASSERT_THAT(capture.operators, testing::UnorderedElementsAre(Named("first"), Named("second")));
  EXPECT_NE(capture.operators[0].device, capture.operators[1].device);
  EXPECT_THAT(capture.losses.counts, Each(0));
}

TEST_F(CaptureTest, NamesWhatItDoesNotServeOnOneLineAndInTheCapture) {
  OpenDevice();
  ASSERT_OK(Init());
  ASSERT_OK(aclprofSetConfig(ACL_PROF_DVPP_FREQ, "50", 2));
  ASSERT_OK(aclprofSetConfig(ACL_PROF_HOST_SYS, "cpu,disk", 8));
  testing::internal::CaptureStderr();
  ASSERT_OK(aclprofStart(Config(ACL_PROF_OP_ATTR)));
  Launch(Kernel("still timed"));
  const Recorded capture(Stop());
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1);
  for (const char* name : {"ACL_PROF_OP_ATTR", "ACL_PROF_DVPP_FREQ=50", "ACL_PROF_HOST_SYS=disk"}) {
    EXPECT_THAT(said, HasSubstr(name));
    EXPECT_THAT(capture.notes, Contains(HasSubstr(name)));
  }
  EXPECT_EQ(capture.operators.size(), 1);
}

TEST_F(CaptureTest, SamplesTheHost) {
  ASSERT_OK(aclprofSetConfig(ACL_PROF_HOST_SYS, "cpu,mem", 7));
  ASSERT_OK(aclprofSetConfig(ACL_PROF_HOST_SYS_USAGE, "mem", 3));
  StartStamps();
  const std::vector<char> block(32 << 20, 1);
  const int64_t cpu_ns = ClockNs(CLOCK_PROCESS_CPUTIME_ID);
  const Recorded capture(Stop());
  ASSERT_GE(capture.host_samples.size(), 2);
  const HostSample& last = capture.host_samples.back();
  EXPECT_GE(last.process_cpu_ns, cpu_ns);
  EXPECT_GE(last.process_resident_bytes, block.size());
  EXPECT_GT(last.system_used_bytes, 0);
  EXPECT_LT(last.system_used_bytes, capture.info.host_memory_bytes);
  EXPECT_EQ(last.system_cpu_ns, 0);
}

TEST_F(CaptureTest, WarmupKeepsNothing) {
  OpenDevice();
  const auto* config = Config(ACL_PROF_TASK_TIME);
  ASSERT_OK(Init());
  ASSERT_OK(aclprofWarmup(config));
  Launch(Kernel("warming"), 100);
  ASSERT_OK(aclprofStart(config));
  Launch(Kernel("measured"));
  const Recorded capture(Stop());
  EXPECT_THAT(capture.operators, testing::ElementsAre(Named("measured")));
  EXPECT_THAT(capture.losses.counts, Each(0));
}

TEST_F(CaptureTest, StepMarksMakeSteps) {
  OpenDevice();
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME)));
  for (int i = 0; i < 3; ++i) {
    aclprofStepInfo* step = aclprofCreateStepInfo();
    ASSERT_OK(aclprofGetStepTimestamp(step, ACL_STEP_START, stream_));
    Launch(Kernel("work", 50'000));
    ASSERT_OK(aclprofGetStepTimestamp(step, ACL_STEP_END, stream_));
    aclprofDestroyStepInfo(step);
  }
  aclrtSynchronizeStream(stream_);
  const Recorded capture(Stop());
  ASSERT_EQ(capture.steps.size(), 3);
  EXPECT_EQ(capture.steps[2].index, 3);
  EXPECT_NEAR(capture.steps[2].time.computing_ns, 50'000, 100);
}

TEST_F(CaptureTest, AKernelRangeIsReportedAsALaunchWithItsDetails) {
  OpenDevice();
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME)));
  std::vector<aclprofTensor> tensors(7, {.shapeDim = 1, .shape = {64}});
  aclprofTensorInfo info{.opNameId = aclprofStr2Id("mine"),
                         .opTypeId = aclprofStr2Id("Custom"),
                         .tensorNum = 7,
                         .blockNums = 1,
                         .tensors = tensors.data()};
  aclprofEventAttributes attributes{.message = {&info}};
  ASSERT_OK(aclprofRangePushEx(&attributes));
  const auto inside = static_cast<uint64_t>(HostNs());
  ASSERT_OK(aclprofRangePop());

  struct : RecordSink {
    void OnReport(reporter::Call call, bool /*persistent*/, Bytes record) override {
      const auto head = Load<reporter::Head>(record.data());
      const Bytes payload = record.subspan(sizeof(reporter::InfoHead));
      if (call == reporter::Call::kApi) launch = LoadPadded<reporter::Api>(record);
      if (reporter::Is<reporter::NodeInfo>(head))
        type = LoadPadded<reporter::NodeInfo>(payload).type;
      if (reporter::Is<reporter::TensorInfo>(head)) {
        tensors += LoadPadded<reporter::TensorInfo>(payload).count;
      }
    }
    reporter::Api launch{};
    uint64_t type = 0;
    uint32_t tensors = 0;
  } reported;
  ASSERT_TRUE(OpenCapture(Stop()).value()->Read(reported, {}).ok());
  EXPECT_EQ(reported.launch.item, StringId("mine"));
  EXPECT_LE(reported.launch.begin, inside);
  EXPECT_GE(reported.launch.end, inside);
  EXPECT_EQ(reported.type, StringId("Custom"));
  EXPECT_EQ(reported.tensors, 7);
}

}  // namespace
}  // namespace aclprof::test
