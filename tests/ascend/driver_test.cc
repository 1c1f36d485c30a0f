// What is asked of a driver, and drivers that behave as the simulator's never does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ascend/channel_framer.h"
#include "ascend/chips.h"
#include "ascend/layout/wire.h"
#include "hal/ascend/channel_poller.h"
#include "hal/ascend/device_plan.h"

namespace aclprof::test {
namespace {

using driver::Channel;
using testing::HasSubstr;

const DeviceInfo kA2{.chip = driver::Chip::k910B, .cube_cores = 24, .vector_cores = 48};
const DriverOffer kEverything{.channels = ~ChannelSet()};

std::vector<uint32_t> WordsOf(const ChannelSetup& setup) {
  std::vector<uint32_t> words(setup.config.size() / 4);
  std::memcpy(words.data(), setup.config.data(), setup.config.size());
  return words;
}

TEST(DevicePlan, TaskTimeStartsTheLogAndTheTrackAsTheVendorDoes) {
  const DevicePlan plan = PlanDevice(kA2, kEverything, 0x802, {}).value();
  ASSERT_EQ(plan.required.size(), 2);
  EXPECT_EQ(plan.required[0].channel, Channel{50});
  EXPECT_THAT(WordsOf(plan.required[0]), testing::ElementsAre(1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0));
  EXPECT_EQ(plan.required[1].channel, Channel{44});
  EXPECT_THAT(WordsOf(plan.required[1]), testing::ElementsAre(10, 0, 0, 0, 0, 0, 1, 0x86000001, 1));
}

TEST(DevicePlan, SampledCountersHaveTheirPeriodInTheConfigAlone) {
  const MetricRequest conflicts{.name = "ResourceConflictRatio", .sample_period_ms = 20};
  const DevicePlan plan = PlanDevice(kA2, kEverything, 0, conflicts).value();
  ASSERT_EQ(plan.required.size(), 1);
  EXPECT_EQ(plan.required[0].channel, Channel{54});
  EXPECT_EQ(plan.required[0].period_ms, 0);
  EXPECT_THAT(WordsOf(plan.required[0]),
              testing::ElementsAreArray<uint32_t>({3, 10, 20, 0xFFFFFF, 3, 0x650064, 0x66, 0, 0, 10,
                                                   20, 0xFFFFFFFF, 3, 0x650064, 0x66, 0, 0, 0}));
}

TEST(DevicePlan, A950HasRoomForTenEventsAndNoPeriodOnItsLogs) {
  const DeviceInfo device{.chip = ChipId{15}, .cube_cores = 4, .vector_cores = 8};
  const DevicePlan plan = PlanDevice(device, kEverything, 0x802, MetricRequest{.value = 1}).value();
  ASSERT_EQ(plan.required.size(), 3);
  for (const ChannelSetup& setup : plan.required) EXPECT_EQ(setup.period_ms, 0);
  EXPECT_THAT(
      WordsOf(plan.required[2]),
      testing::ElementsAreArray<uint32_t>(
          {3, 9,    0, 0xF,       9,         0x3010501, 0x7010001, 0x2030202, 0x350034, 0x714, 9,
           0, 0xFF, 9, 0x3010501, 0x7010001, 0x2030202, 0x350034,  0x714,     0,        0,     0}));
}

TEST(DevicePlan, CountersPerTaskAreNotAskedForByBlock) {
  const DevicePlan plan = PlanDevice(kA2, kEverything, 0, MetricRequest{.value = 1}).value();
  ASSERT_EQ(plan.required.back().channel, Channel{53});
  EXPECT_EQ(WordsOf(plan.required.back())[1], 9);
  EXPECT_EQ(WordsOf(plan.required.back())[9], 9);
}

TEST(DevicePlan, AnyTaskTimeOnAnA2ListensForCollectivesOfTheAicpu) {
  const DevicePlan plan = PlanDevice(kA2, kEverything, 0x800, {}).value();
  EXPECT_EQ(plan.switches_hi, uint64_t{1} << 48);
  EXPECT_THAT(plan.optional,
              testing::ElementsAre(testing::Field(&ChannelSetup::channel, Channel{143})));
  const DevicePlan on_310p =
      PlanDevice({.chip = driver::Chip::k310P}, kEverything, 0x800, {}).value();
  EXPECT_EQ(on_310p.switches_hi, 0);
  EXPECT_THAT(on_310p.optional, testing::IsEmpty());
  // Nobody asked for them by name, so an old driver is no cause for a warning.
  EXPECT_EQ(PlanDevice(kA2, {~ChannelSet(), false}, 0x800, {}).value().unserved, "");
}

TEST(DevicePlan, AChannelThatIsNotListedIsAnError) {
  DriverOffer offer = kEverything;
  offer.channels.reset(50);
  EXPECT_THAT(PlanDevice(kA2, offer, 0x802, {}).status().ToString(), HasSubstr("channel 50"));
}

TEST(DevicePlan, CollectivesStayOffTheAicpuChannelOfAnOldDriver) {
  Symbols symbols{};
  symbols.list_channels = [](uint32_t, driver::ChannelList* list) {
    *list = {.count = 3, .entries = {{.id = 44}, {.id = 50}, {.id = 143}}};
    return 0;
  };
  static int version;
  symbols.driver_version = [](int* out) { return *out = version, 0; };
  const auto plan = [&] {
    return PlanDevice(kA2, DriverDevice(symbols, 0).ListChannels().value(), 0x20, {}).value();
  };
  version = 0x072316;
  EXPECT_EQ(plan().switches_hi, uint64_t{1} << 48);
  version = 0x072315;
  EXPECT_EQ(plan().switches_hi, 0);
  EXPECT_THAT(plan().unserved, HasSubstr("too old"));
}

TEST(ChannelFramer, AZeroSampleEndsOneReadAndNotTheNext) {
  ChannelFramer framer(Channel::kFftsSamples, kA2);
  std::vector<int> cores;
  const auto keep = [&](Bytes records) {
    for (size_t at = 0; at < records.size(); at += 96) cores.push_back(records[at + 89]);
  };
  const wire::CoreSample samples[] = {
      {.mode = 1, .core = 1}, {.core = 2}, {.mode = 1, .core = 3}, {.mode = 1, .core = 4}};
  framer.Feed(BytesOf(samples).first(3 * 96 + 5), keep);
  framer.Feed(BytesOf(samples).subspan(3 * 96 + 5), keep);
  EXPECT_THAT(cores, testing::ElementsAre(1, 4));
}

TEST(ChannelPoller, AFailedReadIsReportedWhenTheChannelStops) {
  Symbols symbols{};
  symbols.poll_channels = [](driver::PollEntry*, int, int) { return driver::kNotStarted; };
  symbols.read_channel = [](uint32_t, uint32_t, void*, uint32_t) { return driver::kError; };
  Collector collector;
  ChannelPoller poller(symbols, collector);
  ASSERT_TRUE(poller.Add(kA2, Channel::kStarsLog, {}, absl::OkStatus).ok());
  ASSERT_TRUE(poller.ReadAll().ok());
  EXPECT_THAT(poller.Remove(0, Channel::kStarsLog).ToString(), HasSubstr("cannot read channel 50"));
}

}  // namespace
}  // namespace aclprof::test
