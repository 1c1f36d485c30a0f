// An hour of eight drifting devices, through the library's own anchoring and the analysis.
#include <cmath>
#include <random>

#include "analysis/rig.h"
#include "collector/anchoring.h"

namespace aclprof::test {
namespace {

constexpr double kNominalHz = 50e6;

uint64_t TrueTicks(uint32_t device, int64_t host_ns) {
  const double hz = kNominalHz * (device % 2 == 0 ? 1 + 50e-6 : 1 - 50e-6);
  return uint64_t{31'000'000'007} * (device + 1) +
         std::llround(static_cast<double>(host_ns) * hz / 1e9);
}

TEST(Anchoring, KeepsEightDevicesWithinTenMicrosecondsForAnHour) {
  std::mt19937_64 random(1);
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low));
  };
  Rig rig;
  for (uint32_t device = 0; device < 8; ++device) {
    DeviceInfo info = MakeDevice();
    info.id = device;
    info.counter_hz = kNominalHz;
    rig.analysis.OnDevice(info);
  }

  // The two halves of a round trip differ, and now and then the thread loses its CPU in one.
  int64_t now = kSecond;
  const auto half_trip = [&] {
    now += random() % 50 == 0 ? 3 * kMillisecond : between(4'000, 12'000);
  };
  const auto anchor = [&](uint32_t device) {
    const auto read = [&] {
      half_trip();
      const uint64_t ticks = TrueTicks(device, now);
      half_trip();
      return std::optional(ticks);
    };
    rig.analysis.OnAnchor(TakeAnchor(
                              device, kNominalHz, [&] { return now; }, read)
                              .value());
  };

  AnchorSchedule schedule;
  for (uint16_t id = 0; now < 3601 * kSecond; ++id, now = schedule.due_ns()) {
    for (uint32_t device = 0; device < 8; ++device) anchor(device);
    schedule.Taken(now);
    // Sooner after its launch than the clocks can tell.
    const int64_t launch = between(now, schedule.due_ns() - kMillisecond);
    const int64_t start = launch + 500;
    for (rig.device = 0; rig.device < 8; ++rig.device) {
      rig.thread = 100 + rig.device;
      rig.Launch(launch, id, "op");
      rig.Run(id, TrueTicks(rig.device, start), TrueTicks(rig.device, start + 100 * kMicrosecond));
    }
    rig.Progress(schedule.due_ns() - now);
    ASSERT_EQ(rig.out.tasks.size(), 8);
    for (const Task& task : std::exchange(rig.out.tasks, {})) {
      ASSERT_LE(std::abs(task.start_ns - start), 10 * kMicrosecond) << "at " << now;
    }
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

}  // namespace
}  // namespace aclprof::test
