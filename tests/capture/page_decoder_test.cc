#include "capture/page_decoder.h"

#include <gtest/gtest.h>

#include <memory>
#include <numeric>

namespace aclprof {
namespace {

struct TickLog : RecordSink {
  void OnStamps(uint32_t, std::span<const Stamp> stamps, std::span<const Label> labels) override {
    for (const Stamp& stamp : stamps) {
      ticks.push_back(stamp.ticks);
      ASSERT_LT(stamp.label, labels.size());
      EXPECT_EQ(labels[stamp.label].category, stamp.id);
    }
  }

  std::vector<uint64_t> ticks;
};

// Rows of marks, short and long, each after a label of its own. Their ticks count from 0.
class PageDecoderTest : public testing::Test {
 protected:
  PageDecoderTest() {
    uint16_t row = 0;
    for (const int length : {3, 256, 255, 1, 600, 300, 2}) {
      Append(rings::Head{rings::Kind::kLabel, 0, sizeof(rings::LabelFields), 0});
      Append(rings::LabelFields{.category = row});
      for (int i = 0; i < length; ++i) {
        offsets_.push_back(used_);
        Append(Stamp{StampKind::kMark, 0, row, row, offsets_.size() - 1});
      }
      ++row;
    }
  }

  template <typename Record>
  void Append(const Record& record) {
    Store(page_->records + used_, record);
    used_ += sizeof(record);
  }

  static std::vector<uint64_t> First(size_t count) {
    std::vector<uint64_t> ticks(count);
    std::iota(ticks.begin(), ticks.end(), 0);
    return ticks;
  }

  std::unique_ptr<rings::Page> page_ = std::make_unique<rings::Page>();
  PageDecoder decoder_;
  size_t used_ = 0;
  std::vector<size_t> offsets_;  // Of each stamp.
};

TEST_F(PageDecoderTest, KeepsTheOrderOfShortAndLongRowsWhereverItPauses) {
  for (const size_t pause : {0, 2, 3, 259, 514, 800, 1416}) {
    TickLog log;
    EXPECT_EQ(decoder_.Decode(*page_, 0, offsets_[pause], log), offsets_[pause]);
    EXPECT_EQ(log.ticks, First(pause));
    EXPECT_EQ(decoder_.Decode(*page_, offsets_[pause], used_, log), used_);
    EXPECT_EQ(log.ticks, First(1417));
  }
}

TEST_F(PageDecoderTest, GivesALongRowUpToItsDamage) {
  const auto expect_stop = [&](size_t end) {
    TickLog log;
    EXPECT_EQ(decoder_.Decode(*page_, 0, end, log), offsets_[900]);
    EXPECT_EQ(log.ticks, First(900));
  };
  for (const size_t part : {1, 8, 15}) expect_stop(offsets_[900] + part);
  for (const Stamp bad : {Stamp{.kind = StampKind{7}}, {.kind = StampKind::kMark, .label = 5}}) {
    Store(page_->records + offsets_[900], bad);
    expect_stop(used_);
  }
}

}  // namespace
}  // namespace aclprof
