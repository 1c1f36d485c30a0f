// Which reports the process keeps for good, in orders that the simulator does not make.
#include "hal/ascend/graph_filter.h"

#include <gtest/gtest.h>

namespace aclprof::test {
namespace {

class GraphFilterTest : public testing::Test {
 protected:
  using Call = reporter::Call;

  template <typename Payload>
  bool Keeps(Call call, uint32_t flag, uint64_t time) {
    const reporter::InfoHead head{{reporter::kMagic, Payload::kLevel, Payload::kType}, 0, time};
    return Keeps(call, flag, BytesOf(head));
  }
  bool Track(uint32_t flag, uint64_t time) {
    return Keeps<reporter::TaskTrack>(Call::kCompact, flag, time);
  }
  bool Tensors(uint32_t flag, uint64_t time) {
    return Keeps<reporter::TensorInfo>(Call::kAdditional, flag, time);
  }
  bool Launch(uint32_t flag, uint64_t begin, uint64_t end, uint16_t level = kLevelNode) {
    const reporter::Api api{{reporter::kMagic, level, reporter::kNodeLaunch}, 0, begin, end};
    return Keeps(Call::kApi, flag, BytesOf(api));
  }
  bool ModelEvent(uint32_t type, uint64_t time) {
    const reporter::Event event{{reporter::kMagic, kLevelModel, type}, 0, time};
    return Keeps(Call::kEvent, 0, BytesOf(event));
  }

 private:
  // As the hooks ask.
  bool Keeps(Call call, uint32_t flag, Bytes record) {
    return !(flag != 0 && thread_.idle) && DescribesGraph(thread_, call, flag == 0, record);
  }

  GraphState thread_;
};

// As on a device that is not being profiled.
TEST_F(GraphFilterTest, LaunchesWithoutTracksDoNotPileUpBehindAGraph) {
  for (const uint32_t flag : {0, 1}) {
    EXPECT_TRUE(Track(0, 110));
    EXPECT_TRUE(Launch(flag, 100, 120));
    EXPECT_TRUE(Tensors(flag, 120));
    EXPECT_FALSE(Launch(flag, 200, 220));
    EXPECT_FALSE(Tensors(flag, 220));
  }
}

TEST_F(GraphFilterTest, AModelsLoadIsKeptAndItsExecutionIsNot) {
  EXPECT_TRUE(ModelEvent(reporter::kModelLoad, 100));
  EXPECT_TRUE(Launch(0, 110, 120));
  EXPECT_TRUE(ModelEvent(reporter::kModelLoad, 130));
  EXPECT_FALSE(ModelEvent(reporter::kModelExecute, 200));
  EXPECT_FALSE(Launch(0, 210, 220));
}

TEST_F(GraphFilterTest, RangesThatComeAtStopAreToldFromEagerOnesByTheirAge) {
  EXPECT_TRUE(Track(0, 110));
  EXPECT_FALSE(Track(1, 210));
  EXPECT_FALSE(Launch(0, 205, 215, kLevelHccl));
  EXPECT_FALSE(Launch(0, 200, 220));
  EXPECT_TRUE(Launch(0, 100, 120));
  EXPECT_TRUE(Launch(0, 105, 115, kLevelHccl));
}

}  // namespace
}  // namespace aclprof::test
