#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "export/csv/handoff.h"
#include "export/row_sorter.h"
#include "export/timeline/lane_layout.h"
#include "support/files.h"

namespace aclprof {
namespace {

TEST(Handoff, ConsumesEachItemOnceAndInOrder) {
  std::vector<int> consumed;
  Handoff<int> handoff([&](const int& item) { consumed.push_back(item); });
  int next = 0;
  for (const int count : {0, 1, 2047, 2048, 2049, 10'000}) {
    for (int i = 0; i < count; ++i) handoff.Add(next++);
    handoff.Flush();
    std::vector<int> expected(next);
    std::iota(expected.begin(), expected.end(), 0);
    ASSERT_EQ(consumed, expected) << count;
  }
}

TEST(RowSorter, IsStableAcrossRunsOnDiskAndLeavesNoFile) {
  const test::TempDir dir;
  RowSorter sorter(dir.path() / "scratch");
  std::mt19937 random(1);
  std::vector<std::pair<SortKey, std::string>> rows;
  for (int i = 0; i < 30000; ++i) {
    rows.emplace_back(SortKey(random() % 50, -(i % 2)),
                      std::to_string(i) + std::string(i % 900, 'x'));
    sorter.Add(rows.back().first) << rows.back().second;
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  size_t next = 0;
  const auto check = [&](std::string_view row) {
    ASSERT_EQ(row, rows.at(next++).second);
    if (next == 1) {
      EXPECT_FALSE(std::filesystem::is_empty(dir.path()));
    }
  };
  EXPECT_TRUE(sorter.Drain(check).ok());
  EXPECT_EQ(next, rows.size());
  EXPECT_TRUE(std::filesystem::is_empty(dir.path()));
}

size_t Place(LaneLayout& layout, int64_t start, int64_t end) {
  return layout.Place({start, end}, {start, end});
}

TEST(LaneLayout, SlicesThatAViewerWouldSeeCrossAreKeptApart) {
  LaneLayout layout;
  EXPECT_EQ(layout.Place({150, 1000}, {256, 1106}), 0);
  EXPECT_EQ(layout.Place({1000, 2000}, {1000, 2000}), 1);
}

TEST(LaneLayout, NestedSlicesInOrderOfEndNeedOneLane) {
  LaneLayout layout;
  for (int64_t at = 0; at < 200'000; at += 10) {
    ASSERT_EQ(Place(layout, at, at + 3), 0);
    ASSERT_EQ(Place(layout, at + 3, at + 10), 0);
    ASSERT_EQ(Place(layout, at, at + 10), 0);
  }
  EXPECT_EQ(Place(layout, 15, 200'000), 1);  // It cuts a slice that is long forgotten.
  EXPECT_EQ(Place(layout, 0, 200'000), 0);
}

TEST(LaneLayout, ThousandsInFlightNeedFewMoreLanesThanThat) {
  constexpr int64_t kInFlight = 2000;
  LaneLayout layout;
  std::map<size_t, int64_t> ends;
  for (int64_t start = 0; start < 50'000; ++start) {
    int64_t& end = ends[Place(layout, start, start + kInFlight)];
    ASSERT_LE(end, start);
    end = start + kInFlight;
  }
  EXPECT_LT(ends.size(), kInFlight * 5 / 4);
}

TEST(LaneLayout, NoTwoSlicesOfALaneCrossInAnyOrder) {
  LaneLayout layout;
  std::mt19937_64 random(2);
  std::map<size_t, std::vector<std::pair<int64_t, int64_t>>> lanes;
  for (int i = 0; i < 2000; ++i) {
    const auto start = static_cast<int64_t>(random() % 1000);
    const auto end = start + static_cast<int64_t>(random() % 60);
    auto& lane = lanes[Place(layout, start, end)];
    for (const auto& [from, to] : lane) {
      ASSERT_FALSE((from < start && start < to && to < end) ||
                   (start < from && from < end && end < to));
    }
    lane.emplace_back(start, end);
  }
}

}  // namespace
}  // namespace aclprof
