#include <gmock/gmock.h>

#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "ascend/chips.h"
#include "ascend/layout/reporter.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "capture/chunk_encoder.h"
#include "support/files.h"

namespace aclprof {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Spells out every record, by the stream within which order is promised.
struct Transcript : RecordSink {
  void OnString(uint64_t id, std::string_view text) override {
    streams["strings"].push_back(absl::StrCat(id, Absl(text)));
  }
  void OnReport(reporter::Call call, bool persistent, Bytes record) override {
    streams[persistent ? "persistent" : "reports"].push_back(
        absl::StrCat(static_cast<int>(call), Absl(AsText(record))));
  }
  void OnChannel(uint32_t device, driver::Channel channel, Bytes records) override {
    auto& stream = streams[absl::StrCat("channel ", device, " ", static_cast<int>(channel))];
    for (const size_t size = RecordBytes(channel, {}); !records.empty();) {
      stream.emplace_back(AsText(records.first(size)));
      records = records.subspan(size);
    }
  }
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override {
    for (const Stamp& stamp : stamps) {
      const Label label = HasLabel(stamp.kind) ? labels[stamp.label] : Label{};
      streams[absl::StrCat("thread ", thread)].push_back(
          absl::StrCat(static_cast<int>(stamp.kind), " ", stamp.id, " ", stamp.ticks, " ",
                       Absl(label.message), " ", label.domain, " ", label.stack, " ", label.payload,
                       " ", label.payload_type, " ", label.category));
    }
  }
  void OnLoss(Loss cause, uint64_t count) override { losses[cause] += count; }
  void OnNote(std::string_view note) override { notes.emplace_back(note); }

  std::map<std::string, std::vector<std::string>> streams;
  LossCounts losses;
  std::vector<std::string> notes;
};

class CaptureFormatTest : public testing::Test {
 protected:
  CaptureFormatTest() {
    encoder_.OnCapture({.pid = 7, .program = "test", .start_ns = kSecond});
    encoder_.OnDevice({.id = 3, .counter_hz = 50e6});
  }

  // Ends a second of the capture, and returns the size of the segment so far.
  size_t Cut() {
    encoder_.OnProgress(++seconds_ * kSecond);
    const EncodedChunks chunks = encoder_.Cut();
    segment_ += chunks.state + chunks.data;
    return segment_.size();
  }

  void AddStamp(StampKind kind, std::string_view message = "") {
    const Stamp stamp{.kind = kind, .id = 1, .ticks = static_cast<uint64_t>(seconds_)};
    const Label label{message};
    encoder_.OnStamps(1, {&stamp, 1}, {&label, 1});
  }

  absl::StatusOr<Transcript> Read(std::string_view segment, const ReadOptions& options = {}) {
    EXPECT_TRUE(WriteFile(directory_.path() / SegmentName(0), segment).ok());
    auto source = OpenCapture(directory_.path());
    if (!source.ok()) return source.status();
    Transcript transcript;
    EXPECT_TRUE((*source)->Read(transcript, options).ok());
    return transcript;
  }

  ChunkEncoder encoder_;
  std::string segment_;
  int64_t seconds_ = 1;
  test::TempDir directory_;
};

TEST_F(CaptureFormatTest, AnyRecordsComeBackBitForBit) {
  std::mt19937_64 random(2);
  const auto any = [&] { return random() >> random() % 64; };
  const auto noise = [&](size_t size) {
    std::vector<uint8_t> bytes(size);
    for (uint8_t& byte : bytes) byte = random();
    return bytes;
  };
  using enum ChannelId;
  const driver::Channel channels[] = {kAicorePmu, kTrack,       kHwtsLog,   kL2Cache, kStarsLog,
                                      kFftsPmu,   kFftsSamples, kFrequency, kSocPmu,  kAicpu};
  Transcript expected;
  for (int round = 0; round < 500; ++round) {
    std::vector<uint8_t> report = noise(24 + random() % 300);
    if (round % 3 == 0) Store(report.data(), reporter::Head{0x5A5A, 5000, 802});
    const auto call = static_cast<reporter::Call>(random() % 4);
    const driver::Channel channel = channels[random() % std::size(channels)];
    const std::vector<uint8_t> records = noise(RecordBytes(channel, {}) * (1 + random() % 50));
    const Label labels[] = {{"a", any(), any(), any(), -5, 9}, {std::string_view("\0\xFF", 2)}, {}};
    std::vector<Stamp> stamps(random() % 20);
    for (Stamp& stamp : stamps) {
      const auto kind = static_cast<StampKind>(random() % 7);
      const bool nests = kind == StampKind::kPush || kind == StampKind::kPop;
      stamp = {kind, 0, static_cast<uint16_t>(random() % 3),
               static_cast<uint32_t>(nests ? any() % 65536 : any()), any()};
    }
    for (RecordSink* sink : std::initializer_list<RecordSink*>{&encoder_, &expected}) {
      sink->OnString(round, "name");
      sink->OnReport(call, round % 7 == 0, report);
      sink->OnChannel(3, channel, records);
      sink->OnStamps(round % 3, stamps, labels);
    }
    if (round % 100 == 0) Cut();
  }
  encoder_.AddEnd();
  Cut();
  const Transcript got = Read(segment_).value();
  EXPECT_TRUE(got.streams == expected.streams);
  EXPECT_THAT(got.notes, testing::IsEmpty());
}

// Records that nearly repeat take the paths through templates and references that noise does not.
TEST_F(CaptureFormatTest, RecordsThatNearlyRepeatComeBackBitForBitAndAreSmall) {
  constexpr int kRounds = 20'000;
  std::mt19937_64 random(3);
  std::vector<std::array<uint64_t, 16>> kernels(40);
  for (auto& words : kernels) std::ranges::generate(words, [&] { return random() >> 44; });
  Transcript expected;
  for (int round = 0; round < kRounds; ++round) {
    std::array<uint64_t, 16> words = kernels[round % kernels.size()];
    if (round % 50 == 0) words[random() % words.size()] ^= uint64_t{1} << random() % 64;
    const Bytes report = BytesOf(words).first(24 + round % kernels.size() * 2);
    for (RecordSink* sink : std::initializer_list<RecordSink*>{&encoder_, &expected}) {
      sink->OnReport(reporter::Call::kCompact, false, report);
      sink->OnChannel(3, ChannelId::kFftsPmu, BytesOf(words));
    }
    if (round % 7000 == 0) Cut();
  }
  EXPECT_LT(Cut(), 6 * kRounds);
  EXPECT_EQ(Read(segment_).value().streams, expected.streams);
}

TEST_F(CaptureFormatTest, CutAtAnyByteItGivesEveryWholeChunk) {
  const size_t first_state = Cut() / 2;
  std::vector<size_t> ends;
  for (int i = 0; i < 4; ++i) {
    AddStamp(StampKind::kMark);
    ends.push_back(Cut());
  }
  for (size_t size = 0; size <= segment_.size(); ++size) {
    auto got = Read(std::string_view(segment_).substr(0, size));
    ASSERT_EQ(got.ok(), size >= first_state) << size;
    if (!got.ok()) continue;
    EXPECT_EQ(got->streams["thread 1"].size(),
              std::upper_bound(ends.begin(), ends.end(), size) - ends.begin());
    EXPECT_THAT(got->notes, Contains(HasSubstr("ended abruptly")));
  }
}

TEST_F(CaptureFormatTest, ACorruptByteCostsAtMostItsOwnChunkOfEvents) {
  encoder_.OnString(1, "needed by all");
  const size_t state_end = Cut();
  for (int i = 0; i < 3; ++i) {
    AddStamp(StampKind::kMark);
    Cut();
  }
  for (size_t at = 0; at < segment_.size(); ++at) {
    std::string damaged = segment_;
    damaged[at] ^= 0x10;
    Transcript got = Read(damaged).value();
    EXPECT_EQ(got.streams["strings"].size(), 1) << at;
    EXPECT_EQ(got.streams["thread 1"].size(), at < state_end ? 3 : 2) << at;
    EXPECT_GT(got.losses[Loss::kDamagedBytes], 0) << at;
  }
}

TEST_F(CaptureFormatTest, APopAfterAMissingChunkClosesNoEarlierRange) {
  AddStamp(StampKind::kPush, "first");
  const size_t from = Cut();
  AddStamp(StampKind::kPop);
  AddStamp(StampKind::kPush, "second");
  const size_t to = Cut();
  AddStamp(StampKind::kPop);
  Cut();
  EXPECT_THAT(Read(segment_.erase(from, to - from))->streams["thread 1"],
              testing::ElementsAre(HasSubstr("first")));
}

TEST_F(CaptureFormatTest, AWindowSkipsFarChunksButNoState) {
  for (int i = 0; i < 100; ++i) {
    AddStamp(StampKind::kMark);
    encoder_.OnLoss(Loss::kStampsDropped, 1);
    Cut();
  }
  Transcript got = Read(segment_, {.begin_ns = 50 * kSecond, .end_ns = 51 * kSecond}).value();
  EXPECT_THAT(got.streams["thread 1"], Contains(testing::StartsWith("0 1 50 ")));
  EXPECT_LT(got.streams["thread 1"].size(), 12);
  EXPECT_EQ(got.losses[Loss::kStampsDropped], 100);
}

TEST_F(CaptureFormatTest, SkipsSectionsFieldsAndChunksFromALaterVersion) {
  Cut();
  Column payload;
  payload.Number(99);
  payload.Text("unknown section");
  payload.Number(static_cast<uint8_t>(Section::kString));
  payload.Text("\x05\x02hi and a new field");
  ChunkPacker packer;
  packer.Pack({.kind = ChunkKind::kState, .sequence = 9}, payload.bytes(), segment_);
  packer.Pack({.kind = static_cast<ChunkKind>(77)}, AsBytes("unknown chunk"), segment_);
  Transcript got = Read(segment_).value();
  EXPECT_THAT(got.streams["strings"], testing::ElementsAre("5hi"));
  EXPECT_EQ(got.losses[Loss::kDamagedBytes], 0);
}

}  // namespace
}  // namespace aclprof
