// The decoders, on vendor directories that are built here from the documented layouts.
#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "absl/strings/str_cat.h"
#include "ascend/samples/raw_samples.h"
#include "samples/sampled.h"
#include "support/files.h"

namespace aclprof::test {
namespace {

using testing::ElementsAre;

constexpr int64_t kHostStart = 5'000'000'000;
constexpr uint64_t kDeviceStart = 70'000'000'000;
constexpr uint64_t kUnixStart = 1'700'000'000'000'000'000;
constexpr int64_t kMs = 1'000'000;

// Each argument takes the bytes of its type.
template <typename... Numbers>
std::string Pack(Numbers... numbers) {
  return (std::string(AsText(BytesOf(numbers))) + ...);
}

std::string HbmRecord(uint64_t us, uint64_t count, uint32_t event = 0, uint32_t stack = 0) {
  return Pack(us, count, event, stack);
}

std::string MemoryRecord(uint32_t us, uint32_t event, uint64_t ddr, uint64_t hbm) {
  return Pack(us, event, uint64_t{0}, ddr, hbm);
}

class Layouts : public testing::Test {
 protected:
  Sampled Read(const std::string& file, const std::string& bytes, const char* version = "1.0",
               int chip = 5) {
    const std::filesystem::path part = folder_.path() / "device_0";
    std::filesystem::remove_all(part);
    std::filesystem::create_directories(part / "data");
    std::ofstream(part / "info.json.0") << R"({"CPU":[{"Frequency":"100"}],"version":")" << version
                                        << R"(","platform_version":")" << chip << "\"}";
    std::ofstream(part / "sample.json") << "{}";
    std::ofstream(part / "start_info.0") << R"({"collectionTimeBegin":")" << kUnixStart / 1000
                                         << R"(","clockMonotonicRaw":")" << kHostStart << "\"}";
    std::ofstream(part / "host_start.log.0")
        << "[Device0]\nclock_monotonic_raw: " << kHostStart << "\ncntvct: 1000\n";
    std::ofstream(part / "dev_start.log.0")
        << "clock_monotonic_raw: " << kDeviceStart << "\ncntvct: 9000\n";
    std::ofstream(part / "data" / (file + ".0.slice_0")) << bytes;
    return Sampled(folder_.path());
  }

  TempDir folder_;
};

TEST_F(Layouts, HbmCounts32BytesInBothVersions) {
  const auto v2 = [](uint64_t ms, uint64_t count, uint32_t event) {
    return Pack(0U, 0U, event, 3U, count, kUnixStart + ms * kMs);
  };
  for (const Sampled& read :
       {Read("hbm.data", HbmRecord(20'000, 1, 0, 3) + HbmRecord(20'000, 7, 1, 3) +
                             HbmRecord(40'000, 500, 0, 3)),
        Read("hbm.data", v2(20, 1, 0) + v2(20, 7, 1) + v2(40, 500, 0), "2.0")}) {
    EXPECT_THAT(read.Values(Series::kHbmWrite), ElementsAre(224));
    const std::vector<Sample> reads = read.Of(Series::kHbmRead);
    ASSERT_EQ(reads.size(), 2);
    EXPECT_EQ(reads[0].PerSecond(), 0);
    EXPECT_EQ(reads[1].PerSecond(), 800'000);
    EXPECT_EQ(reads[1].instance, 3);
    EXPECT_EQ(reads[1].host_ns, kHostStart + 40 * kMs);
    EXPECT_THAT(read.notes, testing::IsEmpty());
  }
}

TEST_F(Layouts, DdrSumsItsControllersAtTheChipsWidth) {
  const std::string bytes = Pack(10'000U, 3U, 0U, 0U, ~0U) + Pack(10'000U, 4U, 0U, 1U, ~0U) +
                            Pack(10'000U, 5U, 1U, 0U, ~0U) + Pack(10'000U, 2U, 1U, 0U, 9U) +
                            Pack(30'000U, 1U, 0U, 0U, ~0U);
  const Sampled wide = Read("ddr.data", bytes, "1.0", 4);
  EXPECT_THAT(wide.Values(Series::kDdr, Sample::kReadBytes), ElementsAre(7 * 32, 32));
  EXPECT_THAT(wide.Values(Series::kDdr, Sample::kWrittenBytes), ElementsAre(5 * 32, 0));
  EXPECT_EQ(wide.all.at(0).interval_ns, 10 * kMs);
  EXPECT_EQ(wide.all.at(1).interval_ns, 20 * kMs);
  EXPECT_THAT(Read("ddr.data", bytes).Values(Series::kDdr), ElementsAre(7 * 16, 16));
}

TEST_F(Layouts, LlcTellsItsModeFromItsEventsInBothVersions) {
  const uint32_t reads[] = {0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36};
  const uint32_t writes[] = {0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37};
  const uint32_t counts[] = {10, 20, 1, 2, 40, 4, 20, 8};
  std::string v1, v2;
  for (size_t i = 0; i < 8; ++i) {
    v1 += Pack(uint64_t{5000}, uint64_t{counts[i]}, reads[i], 1U);
    v2 += Pack(0U, counts[i], writes[i], 1U, kUnixStart + 5 * kMs);
  }
  for (const auto& [read, series] : {std::pair(Read("llc.data", v1), Series::kLlcRead),
                                     std::pair(Read("llc.data", v2, "2.0"), Series::kLlcWrite)}) {
    EXPECT_THAT(read.Values(series, Sample::kHitRate), ElementsAre(0.25));
    EXPECT_THAT(read.Values(series, Sample::kLlcBytes), ElementsAre(30 * 64 * 64));
    EXPECT_EQ(read.all.at(0).instance, 1);
    EXPECT_EQ(read.all.at(0).host_ns, kHostStart + 5 * kMs);
  }
}

TEST_F(Layouts, PcieHasSevenGroupsOfThree) {
  std::string bytes = Pack(kDeviceStart + 3 * kMs, 77U);
  for (uint32_t offset = 12; offset < 96; offset += 4) bytes += Pack(offset);
  const Sample sample = Read("pcie.data", bytes).Of(Series::kPcie).at(0);
  EXPECT_EQ(sample.host_ns, kHostStart + 3 * kMs);
  EXPECT_EQ(sample.values[Sample::kSentPosted + Sample::kMin], 12);
  EXPECT_EQ(sample.values[Sample::kNonPostedLatency + Sample::kMax], 52);
  EXPECT_EQ(sample.values[Sample::kReceivedCompletion + Sample::kMean], 92);
}

TEST_F(Layouts, HccsGivesDifferencesExceptWhereATotalFalls) {
  const Sampled read = Read("hccs.data",
                            "t tx rx\n70010000000: 100 200\n70020000000: 150 900\n"
                            "70030000000: 5 1000\n70050000000: 25 1001\n");
  EXPECT_THAT(read.Values(Series::kHccs, Sample::kSentBytes), ElementsAre(50, 20));
  EXPECT_THAT(read.Values(Series::kHccs, Sample::kReceivedBytes), ElementsAre(700, 1));
  EXPECT_EQ(read.all.at(1).interval_ns, 20 * kMs);
  EXPECT_THAT(read.notes, testing::IsEmpty());
}

TEST_F(Layouts, NetworkLinesMayLackTheirHeaderAndTheirIds) {
  const std::string line = "70010000000: 1000 1.5 2 3 4 5 6 7 8 9 10 11 12";
  const Sample plain = Read("nic.data", line + "\n").Of(Series::kNic).at(0);
  EXPECT_EQ(plain.instance, 0);
  EXPECT_EQ(plain.values[Sample::kLinkMegabits], 1000);
  EXPECT_EQ(plain.values[Sample::kReceived + Sample::kPacketRate], 1.5);
  EXPECT_EQ(plain.values[Sample::kSent + Sample::kDropped], 12);
  const Sampled full = Read("roce.data", "time bw rxPacket/s\n" + line + " 2 9\r\n");
  EXPECT_EQ(full.Of(Series::kRoce).at(0).instance, 2);
  EXPECT_EQ(full.all.at(0).values, plain.values);
}

TEST_F(Layouts, MemoryInUseHasTwoOwnersAndATimeThatWraps) {
  const Sampled read =
      Read("npu_mem.data", MemoryRecord(0xFFFFFF00, 0, 1, 2) + MemoryRecord(0xFFFFFF00, 1, 3, 4) +
                               MemoryRecord(0x100, 0, 5, 6));
  EXPECT_THAT(read.Values(Series::kApplicationMemory, Sample::kHbmBytes), ElementsAre(2, 6));
  EXPECT_THAT(read.Values(Series::kDeviceMemory, Sample::kDdrBytes), ElementsAre(3));
  EXPECT_EQ(read.all.at(2).host_ns, kHostStart + 0x100000100 * 1000);
  const Sampled v2 =
      Read("npu_mem.app", Pack(0U, 0U, uint64_t{250}, uint64_t{1}, uint64_t{2}), "2.0");
  EXPECT_EQ(v2.Of(Series::kApplicationMemory).at(0).host_ns, kHostStart + 250'000);
}

TEST_F(Layouts, ModulesHaveNamesAndTheHostsClock) {
  const auto record = [](uint32_t module, int64_t bytes) {
    return Pack(module, 0U, uint64_t{1100}, bytes);
  };
  const Sampled read =
      Read("npu_module_mem.data", record(7, 4096) + record(45, -8) + record(12, 0));
  EXPECT_THAT(read.Values(Series::kModuleMemory), ElementsAre(4096, -1, 0));
  EXPECT_EQ(read.all.at(0).instance_name, "RUNTIME");
  EXPECT_EQ(read.all.at(1).instance_name, "GE");
  EXPECT_EQ(read.all.at(2).instance_name, "other");
  EXPECT_EQ(read.all.at(0).host_ns, kHostStart + 1000);  // A hundred ticks of 100 MHz.
}

TEST_F(Layouts, ADamagedRecordCostsOnlyItselfAndIsCounted) {
  const std::string cut = HbmRecord(60'000, 3).substr(0, 17);
  for (const std::string& damage : {HbmRecord(60'000, uint64_t{1} << 60), HbmRecord(60'000, 3, 9),
                                    HbmRecord(uint64_t{1} << 40, 3), cut.substr(3)}) {
    const Sampled read = Read("hbm.data", HbmRecord(20'000, 1) + HbmRecord(40'000, 2) + damage +
                                              HbmRecord(80'000, 4) + HbmRecord(100'000, 5));
    EXPECT_THAT(read.Values(Series::kHbmRead), ElementsAre(32, 64, 128, 160));
    EXPECT_EQ(read.losses[Loss::kDamagedBytes], damage.size());
  }
}

TEST_F(Layouts, ATimeThatRepeatsGivesNoRate) {
  const Sampled read =
      Read("hbm.data", HbmRecord(20'000, 1) + HbmRecord(20'000, 2) + HbmRecord(40'000, 3));
  EXPECT_THAT(read.Values(Series::kHbmRead), ElementsAre(32, 96));
  EXPECT_THAT(read.notes, ElementsAre(testing::HasSubstr("impossible")));
}

TEST_F(Layouts, ADamagedLineCostsOnlyItselfAndIsCounted) {
  for (const std::string& damage : std::vector<std::string>{
           "70020000000: 7", "70020000000: nan 1", "70020000000: -1 1", "9: 20 20", "words",
           "70020000000: 1 70020000001: 2 2", std::string(5000, '7')}) {
    const Sampled read = Read("hccs.data", "t tx rx\n70010000000: 10 10\n" + damage +
                                               "\n70030000000: 30 30\n70040000000: 31 31\n");
    EXPECT_THAT(read.Values(Series::kHccs), ElementsAre(20, 1)) << damage;
    EXPECT_EQ(read.losses[Loss::kDamagedBytes], damage.size() + 1);
  }
}

TEST(SampleFramer, GivesTheSameWhereverReadsEnd) {
  const std::pair<uint32_t, std::string> streams[] = {
      {9, "t tx rx\n10: 1 2\nbad\n20: 3 4\n900000000000: 5 6\n900000000001: 7 8\n"},
      {1, HbmRecord(1, 1) + "bad" + HbmRecord(2, 2) + HbmRecord(900'000'000, 3) +
              HbmRecord(900'000'001, 4)}};
  for (const auto& [id, stream] : streams) {
    const SampleChannel& channel = *FindSampleChannel(ChannelId{id});
    std::string expected;
    for (size_t piece = stream.size(); piece > 0; --piece) {
      SampleFramer framer(channel, {});
      std::string readings;
      for (size_t at = 0; at < stream.size(); at += piece) {
        framer.Feed(AsBytes(stream.substr(at, piece)),
                    [&](Bytes some) { readings += AsText(some); });
      }
      if (piece == stream.size()) expected = readings;
      EXPECT_EQ(readings.size(), 4 * channel.reading_bytes());
      EXPECT_EQ(readings, expected);
      EXPECT_EQ(framer.TakeSkippedBytes(), channel.is_text() ? 4 : 3);
    }
  }
}

TEST_F(Layouts, NoiseIsNamedAsDamageInEveryChannel) {
  std::mt19937 random(1);
  for (const SampleChannel* channel : SampleChannels()) {
    std::string noise(20'000, 0);
    for (char& byte : noise) byte = static_cast<char>(random());
    // The directory must hold something that can be read.
    Read("npu_mem.app", MemoryRecord(1, 0, 1, 1));
    std::ofstream(folder_.path() / "device_0/data" / (std::string(channel->file) + ".0.slice_0"),
                  std::ios::app)
        << noise;
    const Sampled read(folder_.path());
    EXPECT_EQ(read.all.size(), 1) << channel->file;
    EXPECT_GT(read.losses[Loss::kDamagedBytes], 19'000) << channel->file;
  }
}

}  // namespace
}  // namespace aclprof::test
