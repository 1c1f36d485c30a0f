// Long runs: ids that start over while records are lost, and clocks that drift.
#include <cmath>
#include <random>

#include "analysis/rig.h"

namespace aclprof::test {
namespace {

struct WrapCase {
  const char* name;
  int host_lead = 100;  // In tasks. Beyond a lap, only a simulated device can be that far behind.
  std::pair<int, int> host_lost{};
  std::pair<int, int> device_lost{};
  bool flips = true;
};

class Wrap : public testing::TestWithParam<WrapCase> {};

TEST_P(Wrap, EveryNameIsRightOrAbsent) {
  constexpr int kTasks = 150'000, kIds = 65'534, kFirst = 60'000;
  const WrapCase& c = GetParam();
  const auto lost = [](std::pair<int, int> range, int i) {
    return i >= range.first && i < range.second;
  };
  const auto id = [](int i) { return static_cast<uint16_t>((i + kFirst) % kIds + 1); };
  const auto start = [&](int i) { return uint64_t{10'000} * (i + c.host_lead + 1); };
  // A lap is no multiple of this many names.
  const std::array<std::string_view, 5> names = {"a", "b", "c", "d", "e"};

  Rig rig({.api_ranges = false});
  int unnamed = 0;
  const auto check = [&] {
    for (const Task& task : rig.out.tasks) {
      const int i = static_cast<int>(task.start_ns / 10'000) - c.host_lead - 1;
      ASSERT_EQ(task.op == nullptr, lost(c.host_lost, i)) << i;
      unnamed += task.op == nullptr;
      if (task.op == nullptr) continue;
      ASSERT_EQ(task.op->name, names[i % 5]) << i;
      if (c.host_lost.second != 0) continue;
      ASSERT_EQ(task.batch, (i + kFirst) / kIds) << i;
    }
    rig.out.tasks.clear();
  };
  for (int i = 0; i < kTasks + c.host_lead && !HasFatalFailure(); ++i) {
    if (i < kTasks && !lost(c.host_lost, i)) {
      rig.Track(uint64_t{10'000} * i + 10, id(i));
      rig.LaunchRange(uint64_t{10'000} * i + 1, names[i % 5]);
    }
    if (const int run = i - c.host_lead; run >= 0) {
      if (id(run) == 1 && c.flips) rig.Flip(start(run) - 1, (run + kFirst) / kIds);
      if (!lost(c.device_lost, run)) rig.Run(id(run), start(run), start(run) + 500);
    }
    if (i % 50 != 0) continue;
    rig.Progress(kMs / 2);
    check();
  }
  rig.Finish();
  check();
  EXPECT_EQ(unnamed, c.host_lost.second - c.host_lost.first);
  EXPECT_EQ(rig.analysis.losses()[Loss::kTasksNeverSeen],
            c.device_lost.second - c.device_lost.first);
}

INSTANTIATE_TEST_SUITE_P(
    Losses, Wrap,
    testing::Values(
        WrapCase{"HostTwoLapsAhead", 140'000, {70'000, 70'003}},
        WrapCase{"BothAcrossTheWrapWithoutFlips", 100, {5530, 5540}, {71'000, 71'100}, false},
        WrapCase{"HostLosesMostOfALap", 100, {1000, 51'000}},
        WrapCase{"DeviceLosesOverALapWithoutFlips", 100, {}, {1000, 91'000}, false},
        WrapCase{"DeviceLosesExactlyALap", 100, {}, {1000, 1000 + 65'534}}),
    [](const auto& test) { return test.param.name; });

TEST(Streams, StartTheirIdsOverWhenDestroyed) {
  Rig rig;
  std::vector<std::string> expected;
  for (uint64_t life = 0; life < 3; ++life) {
    for (uint64_t id = 0; id < 3; ++id) {
      expected.push_back(std::to_string(life * 10 + id));
      rig.Launch(1000 * (life + 1) + 100 * id, id, expected.back());
    }
    rig.Track(1000 * (life + 1) + 500, 3, 6);  // A control task that the device does not log.
    rig.DestroyStream(1000 * (life + 1) + 900);
  }
  for (uint64_t i = 0; i < 9; ++i) rig.Run(i % 3, 900 * kMs + 10 * i, 900 * kMs + 10 * i + 5);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_EQ(rig.out.Names(), expected);
  EXPECT_EQ(rig.out.tasks.back().batch, 2);
}

// Each anchor is off by up to 3 us, and each task starts 1 us after its launch.
TEST(Drift, EightDevicesStayWithinTenMicrosecondsForAnHour) {
  constexpr int64_t kSecond = 1'000'000'000;
  std::mt19937_64 random(1);
  Rig rig;
  const auto ticks = [](uint32_t device, int64_t ns) {
    const double hz = 50e6 * (1 + (device % 2 ? 50e-6 : -50e-6));
    return uint64_t{7'000'000'123} * (device + 1) +
           std::llround(static_cast<double>(ns) * hz / 1e9);
  };
  for (uint32_t device = 0; device < 8; ++device) {
    DeviceInfo info = MakeDevice();
    info.id = device;
    info.counter_hz = 50e6;
    rig.analysis.OnDevice(info);
  }
  uint16_t id = 0;
  int64_t interval = kSecond / 100;
  for (int64_t now = kSecond; now < 3601 * kSecond; ++id) {
    const int64_t launch = now + static_cast<int64_t>(random() % (interval - kMs));
    for (rig.device = 0; rig.device < 8; ++rig.device) {
      const int64_t noise = static_cast<int64_t>(random() % 6001) - 3000;
      rig.analysis.OnAnchor({rig.device, 3000, ticks(rig.device, now), now + noise, 50e6});
      rig.thread = 100 + rig.device;
      rig.Launch(launch, id, "op");
      const uint64_t start = ticks(rig.device, launch + 1000);
      rig.Run(id, start, start + 5000);
    }
    rig.Progress(interval);
    ASSERT_EQ(rig.out.tasks.size(), 8);
    for (const Task& task : rig.out.tasks) {
      ASSERT_NEAR(task.start_ns - launch, 1000, 10'000) << now;
      ASSERT_EQ(task.duration_ns, 100'000);
    }
    rig.out.tasks.clear();
    now += interval;
    interval = std::min(2 * interval, kSecond);
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_THAT(rig.out.notes, IsEmpty());
}

}  // namespace
}  // namespace aclprof::test
