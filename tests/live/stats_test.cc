#include "base/file.h"
#include "live/live_test.h"

namespace aclprof::test {
namespace {

using StatsTest = LiveTest;

// By name; the overflow is "+".
std::map<std::string, aclprofxStat> StatsOf(uint32_t kind) {
  std::map<std::string, aclprofxStat> rows;
  aclprofxStatsSnapshot* snapshot = aclprofxCreateStatsSnapshot();
  for (size_t i = 0; i < aclprofxGetStatCount(snapshot); ++i) {
    aclprofxStat stat{sizeof(stat)};
    EXPECT_OK(aclprofxGetStat(snapshot, i, &stat));
    if (stat.kind == kind) rows[stat.isOverflow != 0 ? "+" : stat.name] = stat;
  }
  aclprofxDestroyStatsSnapshot(snapshot);
  return rows;
}

TEST_F(StatsTest, DescribeEachOperatorsDurations) {
  EXPECT_EQ(aclprofxCreateStatsSnapshot(), nullptr);
  OpenDevice();
  ASSERT_OK(aclprofxStartStats());
  Launch(Kernel("add", 10'000), 980);
  Launch(Kernel("add", 100'000), 19);
  Launch(Kernel("add", 300'000));
  EXPECT_TRUE(Eventually([] { return StatsOf(ACLPROFX_STAT_OPERATOR)["add"].count == 1000; }));
  const aclprofxStat add = StatsOf(ACLPROFX_STAT_OPERATOR)["add"];
  EXPECT_NEAR(add.meanNs, 12'000, 40);
  EXPECT_NEAR(add.p50Ns, 10'000, 140);
  EXPECT_NEAR(add.p99Ns, 100'000, 1040);
  EXPECT_NEAR(add.maxNs, 300'000, 40);
}

TEST_F(StatsTest, RunOnThroughACaptureAndASubscription) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  ASSERT_OK(aclprofxStartStats());
  Execute(model, 1);
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(
      Config(ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS, {0}, ACL_AICORE_PIPE_UTILIZATION)));
  Execute(model, 2);
  EXPECT_EQ(Recorded(Stop()).operators.size(), 4);
  ASSERT_OK(aclprofFinalize());
  Subscriber subscriber;
  ASSERT_OK(aclprofModelSubscribe(model, subscriber.config()));
  Execute(model, 4);
  ASSERT_OK(aclprofModelUnSubscribe(model));
  EXPECT_EQ(subscriber.names().size(), 8);
  Execute(model, 8);
  ASSERT_OK(aclprofxStopStats());
  EXPECT_EQ(StatsOf(ACLPROFX_STAT_OPERATOR)["relu"].count, 15);
  EXPECT_EQ(StatsOf(ACLPROFX_STAT_STEP)[""].count, 15);
}

TEST_F(StatsTest, TheHeaviestNamesHaveRowsAndTheRestShareOne) {
  const TestClock clock;
  const auto range = [&](const std::string& name, int64_t ns) {
    ASSERT_OK(aclprofPush(Stamp(name)));
    clock.Tick(ns);
    ASSERT_OK(aclprofPop());
  };
  ASSERT_OK(aclprofxStartStats());
  for (int i = 0; i < 2000; ++i) range("early " + std::to_string(i), kMillisecond);
  range("rare and long", 100 * kSecond);
  // Each run of it is lighter than any other name, and they are far apart.
  for (int i = 0; i < 20'000; ++i) {
    range("late " + std::to_string(i), kMillisecond);
    if (i % 50 == 0) range("frequent and short", kMicrosecond);
  }
  auto rows = StatsOf(ACLPROFX_STAT_RANGE);
  EXPECT_LE(rows.size(), 1024 + 1);
  EXPECT_EQ(rows["rare and long"].count, 1);
  // Until it has come a few times, it is like any other and can lose its row.
  EXPECT_NEAR(rows["frequent and short"].count, 395, 5);
  uint64_t total = 0;
  for (const auto& [name, row] : rows) total += row.count;
  EXPECT_EQ(total, 2000 + 1 + 20'000 + 400);
}

TEST_F(StatsTest, RecordsThatTheDriverKeepsAreCountedAsALoss) {
  setenv("ACLSIM_FAULTS", "blocked_read", 1);
  OpenDevice();
  ASSERT_OK(aclprofxStartStats());
  Launch(Kernel("never read"));
  EXPECT_THAT(StatsOf(ACLPROFX_STAT_OPERATOR), testing::IsEmpty());
  EXPECT_GE(LossCount("device_faults"), 1);
}

TEST_F(StatsTest, TheFileHasEscapedValidLabelsAndNoLeftovers) {
  const std::filesystem::path path = out_.path() / "stats.prom";
  SetOptions({{"stats_file", path}, {"stats_interval", "10ms"}});
  ASSERT_OK(aclprofxStartStats());
  for (const char* message : {"a\"b\\c\n", "\xff", "\xfe"}) Range(message);
  const auto file_has = [&](const char* line) {
    const absl::StatusOr<MappedFile> file = MappedFile::Open(path);
    return file.ok() && file->text().find(line) != std::string_view::npos;
  };
  EXPECT_TRUE(Eventually([&] { return file_has("name=\"\uFFFD\"} 2\n"); }));
  EXPECT_TRUE(file_has(R"(name="a\"b\\c\n"} 1)"));
  ASSERT_OK(aclprofxStopStats());
  EXPECT_THAT(Listing(out_.path()), testing::ElementsAre(path));
  EXPECT_EQ(aclprofxWriteStats((path / "below").c_str()), ACL_ERROR_INVALID_FILE);
}

TEST_F(StatsTest, NoThreadIsLeftOnceEverythingHasStopped) {
  SetOptions({{"stats_file", out_.path() / "s"}, {"flight_threshold", "1h"}, {"duration", "1h"}});
  const auto start_and_stop = [&] {
    ASSERT_OK(aclprofxStartStats() | aclprofxStartControl() |
              aclprofxStartFlightRecorder(out_.path().c_str()) |
              aclprofxStartCapture(out_.path().c_str()));
    EXPECT_EQ(aclprofxStartControl(), ACL_ERROR_PROF_ALREADY_RUN);
    ASSERT_OK(aclprofxStopStats() | aclprofxStopControl() | aclprofxStopFlightRecorder() |
              aclprofxStopCapture());
  };
  std::thread([] {}).join();  // A sanitizer starts a thread of its own with the first.
  const size_t threads = Listing("/proc/self/task").size();
  for (int i = 0; i < 3; ++i) start_and_stop();
  EXPECT_TRUE(Eventually([&] { return Listing("/proc/self/task").size() <= threads; }));
}

}  // namespace
}  // namespace aclprof::test
