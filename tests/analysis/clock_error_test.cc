// The device's clock is the truth about the device, however badly it is aligned with the host's.
#include <random>

#include "analysis/rig.h"

namespace aclprof::test {
namespace {

struct TrueTask {
  std::string name;
  uint16_t stream;
  uint16_t id;
  int64_t launch_ns;
  int64_t start_ns;
  int64_t end_ns;
};

// Three streams, which now wait for the host and now lag behind it. In order of start.
std::vector<TrueTask> RandomWork(std::mt19937_64& random) {
  std::vector<TrueTask> tasks;
  std::array<int64_t, 3> free_ns{};
  std::array<uint16_t, 3> ids{};
  int64_t now = 1'000 * kMs;
  for (int i = 0; i < 300; ++i) {
    now += 100 + static_cast<int64_t>(random() % (random() % 4 == 0 ? 400'000 : 5'000));
    const auto stream = static_cast<uint16_t>(random() % 3);
    const int64_t start = std::max(now + 1'000, free_ns[stream]);
    free_ns[stream] = start + 500 + static_cast<int64_t>(random() % 60'000);
    tasks.push_back({"op" + std::to_string(i), stream, ids[stream]++, now, start, free_ns[stream]});
  }
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const TrueTask& a, const TrueTask& b) { return a.start_ns < b.start_ns; });
  return tasks;
}

// The device counts true nanoseconds. Each of its anchors, 10 ms apart, is off by `error()`.
void PlayWithError(Rig& rig, const std::vector<TrueTask>& work,
                   const std::function<int64_t()>& error) {
  std::vector<TrueTask> launches = work;
  std::sort(launches.begin(), launches.end(),
            [](const TrueTask& a, const TrueTask& b) { return a.launch_ns < b.launch_ns; });
  for (const TrueTask& task : launches) {
    rig.stream = task.stream;
    rig.Launch(task.launch_ns, task.id, task.name);
  }
  uint64_t anchor = 990 * kMs;
  for (const TrueTask& task : work) {
    for (; anchor <= static_cast<uint64_t>(task.start_ns); anchor += 10 * kMs) {
      rig.analysis.OnAnchor({0, 0, anchor, static_cast<int64_t>(anchor) + error(), 1e9});
      rig.Progress(10 * kMs);
    }
    rig.stream = task.stream;
    rig.Run(task.id, task.start_ns, task.end_ns);
  }
}

void ExpectTrueShape(const Rig& rig, const std::vector<TrueTask>& work, double gap_tolerance) {
  const std::vector<Task>& tasks = rig.out.tasks;
  ASSERT_EQ(tasks.size(), work.size());
  for (size_t i = 0; i < work.size(); ++i) {
    ASSERT_EQ(tasks[i].name(), work[i].name);
    ASSERT_EQ(tasks[i].duration_ns, work[i].end_ns - work[i].start_ns);
    if (i == 0) continue;
    const auto gap_ns = static_cast<double>(work[i].start_ns - work[i - 1].end_ns);
    const double slack_ns = gap_tolerance == 0 ? 0 : 1 + gap_tolerance * std::abs(gap_ns);
    ASSERT_NEAR(tasks[i].start_ns - tasks[i - 1].end_ns, gap_ns, slack_ns) << i;
  }
}

TEST(ClockError, OfAnySizeChangesNoOrderGapOrDuration) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const std::vector<TrueTask> work = RandomWork(random);
    // From nanoseconds to a quarter of a second, early or late.
    const auto size_ns = static_cast<int64_t>(random() % (uint64_t{1} << (seed / 2 % 29)));
    const int64_t error_ns = seed % 2 == 0 ? -size_ns : size_ns;
    Rig rig(kOrdered);
    PlayWithError(rig, work, [=] { return error_ns; });
    EXPECT_THAT(rig.Finish(), IsEmpty());
    ExpectTrueShape(rig, work, 0);
  }
}

// Anchors that disagree look like drift, which the map follows by changing its rate.
TEST(ClockError, ThatVariesOnlyBendsTheMap) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const std::vector<TrueTask> work = RandomWork(random);
    Rig rig(kOrdered);
    PlayWithError(rig, work, [&] { return -41'000 + static_cast<int64_t>(random() % 6'000); });
    EXPECT_THAT(rig.Finish(), IsEmpty());
    ExpectTrueShape(rig, work, 0.002);
  }
}

TEST(ClockError, BecomesOneSmoothOffsetThatPutsTasksAfterTheirLaunches) {
  std::mt19937_64 random(1);
  Rig rig(kOrdered);
  PlayWithError(rig, RandomWork(random), [] { return -41'000; });
  rig.Finish();
  // The quickest task truly starts 1 us after its launch, which nothing can tell from the error.
  for (const Task& task : rig.out.tasks) EXPECT_NEAR(task.launch.clock_offset_ns, 40'000, 100);
}

TEST(ClockError, OffsetFollowsADriftWithoutJumping) {
  Rig rig(kOrdered);
  constexpr int64_t kApartNs = 1'000'000;
  const auto error_ns = [](int64_t i) { return 20 * std::min(i, 4000 - i); };  // 20 ppm each way.
  for (uint16_t i = 1; i < 4000; ++i) {
    rig.Launch(kApartNs * i, i, "op");
    rig.Run(i, kApartNs * i - error_ns(i), kApartNs * i - error_ns(i) + 1000);
    rig.Progress(kApartNs);
  }
  rig.Finish();
  ASSERT_EQ(rig.out.tasks.size(), 3999);
  for (const Task& task : rig.out.tasks) {
    ASSERT_NEAR(task.launch.clock_offset_ns, error_ns(task.id), 3'000) << task.id;
  }
}

}  // namespace
}  // namespace aclprof::test
