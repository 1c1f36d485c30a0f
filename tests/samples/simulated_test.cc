// From a program's settings to its samples, whose totals must be what the program did.
#include <cstring>

#include "base/clock.h"
#include "export/formats.h"
#include "samples/sampled.h"
#include "support/program.h"

namespace aclprof::test {
namespace {

constexpr double kMebibyte = 1 << 20;

// Each run reads 2 MiB, writes 1 MiB, and lasts for several samples.
constexpr char kSlowAdd[] = R"(
    task { name: "add" tbe { type: "Add" duration_us: 25000
                             input { shape: [1024, 1024] type: FLOAT16 }
                             output { shape: [1024, 256] type: FLOAT } } })";

class Simulated : public ProgramTest {
 protected:
  static void Set(aclprofConfigType key, const char* value) {
    ASSERT_OK(aclprofSetConfig(key, value, std::strlen(value)));
  }

  void Start(std::vector<uint32_t> devices = {0}) {
    ASSERT_OK(Init());
    ASSERT_OK(aclprofStart(Config(ACL_PROF_ACL_API | ACL_PROF_TASK_TIME, std::move(devices))));
  }

  std::filesystem::path RunWithEverySample() {
    Set(ACL_PROF_SYS_HARDWARE_MEM_FREQ, "100");
    Set(ACL_PROF_SYS_IO_FREQ, "100");
    Set(ACL_PROF_SYS_INTERCONNECTION_FREQ, "50");
    OpenDevice();
    Start();
    Execute(LoadModel(kSlowAdd), 3);
    return Stop();
  }

  // One broadcast of 2 MiB from device 0 to `peer`.
  Sampled Broadcast(uint32_t peer) {
    setenv("ACLSIM_DEVICES", "9", 1);
    Set(ACL_PROF_SYS_IO_FREQ, "100");
    Set(ACL_PROF_SYS_INTERCONNECTION_FREQ, "50");
    const std::string text = "task { hccl { collective: BROADCAST count: 1048576 devices: [0, " +
                             std::to_string(peer) + "] } }";
    OpenDevice(0);
    const uint32_t root_model = LoadModel(text);
    aclrtStream root_stream = stream_;
    OpenDevice(static_cast<int32_t>(peer));
    Start({0, peer});
    EXPECT_EQ(aclmdlExecuteAsync(root_model, nullptr, nullptr, root_stream), 0);
    Execute(LoadModel(text));
    EXPECT_EQ(aclrtSynchronizeStream(root_stream), 0);
    return Sampled(Stop());
  }
};

TEST_F(Simulated, NothingIsSampledUnlessAskedFor) {
  Set(ACL_PROF_LLC_MODE, "write");
  OpenDevice();
  Start();
  Execute(LoadModel(kSlowAdd));
  EXPECT_THAT(Sampled(Stop()).all, testing::IsEmpty());
}

TEST_F(Simulated, MemoryTrafficIsTheBytesOfTensorsAndCopies) {
  Set(ACL_PROF_SYS_HARDWARE_MEM_FREQ, "100");
  Set(ACL_PROF_LLC_MODE, "write");
  OpenDevice();
  testing::internal::CaptureStderr();
  Start();
  Execute(LoadModel(kSlowAdd), 3);
  Execute(LoadModel("task { memcpy_async { bytes: 1048576 direction: HOST_TO_DEVICE } }"));
  const Sampled capture(Stop());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(capture.Total(Series::kHbmRead), 6 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kHbmWrite), 4 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kLlcWrite, Sample::kLlcBytes), 10 * kMebibyte);
  EXPECT_EQ(capture.Of(Series::kHbmRead).at(4).interval_ns, 10'000'000);
  for (const Series series : {Series::kLlcRead, Series::kDdr, Series::kPcie, Series::kNic}) {
    EXPECT_THAT(capture.Of(series), testing::IsEmpty());
  }
  EXPECT_THAT(capture.notes, testing::ElementsAre("QoS samples are not served"));
  EXPECT_THAT(capture.losses.counts, testing::Each(0));
}

TEST_F(Simulated, AChipWithDdrCountsThereAndSaysWhatItLacks) {
  setenv("ACLSIM_CHIP", "310P", 1);
  const Sampled capture(RunWithEverySample());
  EXPECT_EQ(capture.Total(Series::kDdr, Sample::kReadBytes), 6 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kDdr, Sample::kWrittenBytes), 3 * kMebibyte);
  EXPECT_THAT(capture.notes, testing::Contains("device 0 offers no samples of a NIC or RoCE"));
}

TEST_F(Simulated, MemoryInUseFollowsAllocationsAndModels) {
  Set(ACL_PROF_SYS_HARDWARE_MEM_FREQ, "100");
  OpenDevice();
  const int64_t start_ns = HostNs();
  Start();
  void* block = nullptr;
  ASSERT_EQ(aclrtMalloc(&block, 5 << 20, ACL_MEM_MALLOC_HUGE_FIRST), 0);
  Execute(LoadModel(kSlowAdd));
  ASSERT_EQ(aclrtFree(block), 0);
  const Sampled capture(Stop());
  for (const Series series : {Series::kApplicationMemory, Series::kDeviceMemory}) {
    const std::vector<double> used = capture.Values(series, Sample::kHbmBytes);
    ASSERT_GE(used.size(), 3);
    EXPECT_EQ(*std::ranges::max_element(used) - used.front(), 6 * kMebibyte);
    EXPECT_EQ(used.back() - used.front(), kMebibyte);
  }
  std::map<std::string_view, double> peaks;
  for (const Sample& sample : capture.Of(Series::kModuleMemory)) {
    peaks[sample.instance_name] = std::max(peaks[sample.instance_name], sample.values[0]);
  }
  EXPECT_EQ(peaks["APP"], 5 * kMebibyte);
  EXPECT_EQ(peaks["GE"], kMebibyte);
  for (const Sample& sample : capture.all) {
    EXPECT_GT(sample.host_ns, start_ns - kSecond);
    EXPECT_LT(sample.host_ns, HostNs() + kSecond);
  }
}

TEST_F(Simulated, PcieCarriesCopiesToAndFromTheHost) {
  setenv("ACLSIM_CHIP", "910A", 1);  // Each of its records is of one interval.
  Set(ACL_PROF_SYS_INTERCONNECTION_FREQ, "50");
  OpenDevice();
  Start();
  Execute(LoadModel("task { memcpy_async { bytes: 1500000000 direction: DEVICE_TO_HOST } }"));
  const Sampled capture(Stop());
  // It takes 60 ms at the simulator's 25 bytes a nanosecond, so it fills whole intervals.
  EXPECT_THAT(capture.Values(Series::kPcie, Sample::kSentPosted + Sample::kMean),
              testing::Contains(25'000));
  EXPECT_THAT(capture.Values(Series::kPcie, Sample::kReceivedCompletion + Sample::kMin),
              testing::Each(Sample::kNoTraffic));
}

TEST_F(Simulated, HccsCarriesCollectivesWithinABoard) {
  const Sampled capture = Broadcast(1);
  EXPECT_EQ(capture.Total(Series::kHccs, Sample::kSentBytes, 0), 2 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kHccs, Sample::kReceivedBytes, 0), 0);
  EXPECT_EQ(capture.Total(Series::kHccs, Sample::kReceivedBytes, 1), 2 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kRoce, Sample::kSent + Sample::kBytes), 0);
}

TEST_F(Simulated, RoceCarriesCollectivesBetweenBoards) {
  const Sampled capture = Broadcast(8);
  EXPECT_EQ(capture.Of(Series::kRoce, 8).back().values[Sample::kReceived + Sample::kBytes],
            2 * kMebibyte);
  EXPECT_EQ(capture.Total(Series::kHccs), 0);
}

TEST_F(Simulated, ReadsMayEndAnywhere) {
  setenv("ACLSIM_FAULTS", "split_reads", 1);
  const Sampled capture(RunWithEverySample());
  EXPECT_EQ(capture.Total(Series::kHbmRead), 6 * kMebibyte);
  EXPECT_GE(capture.Of(Series::kNic).size(), 7);
  EXPECT_THAT(capture.losses.counts, testing::Each(0));
}

TEST_F(Simulated, TheVendorsFormatKeepsValuesAndIntervalsDespiteDrift) {
  setenv("ACLSIM_CHIP", "910A", 1);  // It has every kind.
  setenv("ACLSIM_DRIFT_PPM", "300", 1);
  const std::filesystem::path path = RunWithEverySample();
  const TempDir exported;
  EventSink findings;
  ASSERT_TRUE(ExportProf(**OpenCapture(path), {}, exported.path(), findings).ok());
  const Sampled ours(path), theirs(exported.path());
  for (int kind = 0; kind <= static_cast<int>(Series::kRoce); ++kind) {
    const auto series = static_cast<Series>(kind);
    const std::vector<Sample> before = ours.Of(series), after = theirs.Of(series);
    EXPECT_EQ(before.empty(), series == Series::kLlcWrite) << kind;
    ASSERT_EQ(before.size(), after.size()) << kind;
    for (size_t i = 1; i < before.size(); ++i) {
      EXPECT_EQ(before[i].values, after[i].values) << kind;
      EXPECT_EQ(before[i].interval_ns, after[i].interval_ns) << kind;
    }
  }
}

TEST_F(Simulated, OptionsTurnThemOnForAFlightRecorder) {
  ASSERT_OK(aclprofxSetOption("sys_hardware_mem", "on"));
  ASSERT_OK(aclprofxSetOption("sys_hardware_mem_freq", "100"));
  ASSERT_OK(aclprofxSetOption("flight_window", "1h"));
  OpenDevice();
  ASSERT_OK(aclprofxStartFlightRecorder(out_.path().c_str()));
  Execute(LoadModel(kSlowAdd));
  Launch(Kernel("until the next sample", 20'000'000));
  const char* path = "";
  ASSERT_OK(aclprofxSaveFlightRecording(&path));
  EXPECT_EQ(Sampled(path).Total(Series::kHbmRead), 2 * kMebibyte);
  ASSERT_OK(aclprofxStopFlightRecorder());
}

}  // namespace
}  // namespace aclprof::test
