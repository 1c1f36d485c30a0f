// Damaged input. Under the sanitizers, this shows that no record can make the analysis misbehave.
#include <random>

#include "analysis/communication.h"
#include "analysis/rig.h"
#include "ascend/chips.h"

namespace aclprof::test {
namespace {

// Mostly small numbers, so that records meet one another, and now and then anything at all.
class Noise {
 public:
  explicit Noise(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t limit) { return random_() % limit; }
  uint64_t Time() { return Below(200) == 0 ? random_() : (now_ += Below(20)) - Below(100); }

  std::vector<uint8_t> Record(size_t bytes) {
    std::vector<uint8_t> record(bytes);
    const bool wild = Below(10) == 0;
    for (size_t i = 0; i < bytes; ++i) record[i] = wild ? random_() : i % 2 == 0 && Below(3) == 0;
    return record;
  }

  void Report(Analysis& analysis) {
    static constexpr std::array<uint32_t, 3> kKinds[] = {
        {0, 10000, 5},  {0, 5500, 0x10001}, {0, 5000, 1001}, {1, 15000, 1},  {1, 15000, 2},
        {2, 5000, 802}, {2, 5000, 802},     {2, 5000, 801},  {2, 5000, 803}, {2, 10000, 0},
        {2, 10000, 10}, {3, 10000, 1},      {3, 10000, 2},   {3, 10000, 4},  {3, 10000, 6},
        {3, 5500, 0},   {3, 5000, 805}};
    static constexpr uint64_t kTrackTypes[] = {0, 1, 5, 13, 52, 98};
    const auto& kind = kKinds[Below(std::size(kKinds))];
    std::vector<uint8_t> record = Record(300);
    const auto thread = static_cast<uint32_t>(Below(2));
    Store(record.data(),
          reporter::InfoHead{{0, static_cast<uint16_t>(kind[1]), kind[2], thread}, 40, Time()});
    if (kind[0] == 0) Store(&record[24], Time() + 100);
    if (kind[2] == 802) Store(&record[32], kTrackTypes[Below(6)]);
    record.resize(Below(10) == 0 ? Below(300) : 300);
    analysis.OnReport(reporter::Call(kind[0]), Below(4) == 0, record);
  }

  void Channel(Analysis& analysis, const DeviceInfo& device) {
    static constexpr uint32_t kChannels[] = {43, 44, 44, 45, 47,  50,  50, 50,
                                             50, 53, 53, 54, 132, 134, 143};
    static constexpr uint8_t kFunctions[] = {0, 1, 0, 1, 34, 35, 40, 41, 42};
    static constexpr uint16_t kTags[] = {0, 1, 2, 4, 11, 12, 10000, 10001, 60000, 60001};
    const auto channel = driver::Channel(kChannels[Below(std::size(kChannels))]);
    std::vector<uint8_t> record = Record(RecordBytes(channel, device));
    record[0] = kFunctions[Below(std::size(kFunctions))];
    Store(&record[8], Time());
    if (channel == driver::Channel::kFftsPmu) Store(&record[120], Time());
    if (channel == driver::Channel::kTrack) {
      record[1] = 10 + Below(6);
      Store(&record[36], kTags[Below(10)]);
    }
    if (channel == driver::Channel::kAicpu) {
      Store(record.data(), reporter::Head{0, 6000, static_cast<uint32_t>(Below(14))});
    }
    analysis.OnChannel(0, channel, record);
  }

 private:
  std::mt19937_64 random_;
  uint64_t now_ = 1000;
};

TEST(Garbage, GivesOnlySaneEvents) {
  size_t named = 0;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    Noise garbage(seed);
    const DeviceInfo device = MakeDevice(seed >= 12 ? ChipId::k950
                                         : seed % 3 ? ChipId::k910B
                                                    : ChipId::k910A,
                                         "Memory");
    Rig rig(seed % 2 ? kOrdered : AnalysisOptions{}, device);
    rig.analysis.OnCapture({.step_range = "step"});
    rig.analysis.OnString(1, "Aicpu");
    for (int i = 0; i < 4000; ++i) {
      garbage.Report(rig.analysis);
      garbage.Channel(rig.analysis, device);
      rig.StampAt(garbage.Time(), StampKind(garbage.Below(8)), garbage.Below(4),
                  {"step", garbage.Below(2)});
      if (garbage.Below(20) == 0) rig.Progress(garbage.Below(200) * kMs);
      if (garbage.Below(2000) == 0) rig.analysis.Flush();
    }
    rig.Finish();
    for (const Task& task : rig.out.tasks) {
      ASSERT_LE(task.start_ns, task.end_ns);
      named += task.op != nullptr;
    }
    for (const UserRange& range : rig.out.ranges) ASSERT_LE(range.start_ns, range.end_ns);
    for (const Collective& collective : rig.out.collectives)
      ASSERT_GE(BreakDown(collective).blocked_ns, 0);
  }
  EXPECT_GT(named, 100) << "the garbage must get far enough to matter";
}

}  // namespace
}  // namespace aclprof::test
