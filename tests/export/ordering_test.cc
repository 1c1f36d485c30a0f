#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "export/row_sorter.h"
#include "export/timeline/lane_layout.h"
#include "input/event_pipe.h"
#include "support/files.h"

namespace aclprof {
namespace {

class EventList final : public EventSink {
 public:
  void OnTask(const Task& task) override {
    if (task.id == kUnset) throw std::bad_alloc();
    events.push_back(std::to_string(task.id));
  }
  void OnNote(std::string_view note) override { events.emplace_back(note); }
  void OnScopeEnd(const UserRange& range) override {
    events.push_back(std::string(range.label.message).append(range.inputs));
  }

  std::vector<std::string> events;
};

TEST(EventPipe, GivesEachEventOnceAndInOrderWithItsText) {
  EventList list;
  EventPipe pipe(list);
  std::vector<std::string> expected;
  for (const uint32_t count : {0, 1, 2047, 2048, 2049, 50'000}) {
    for (uint32_t i = 0; i < count; ++i) {
      const std::string text = std::to_string(i);  // Gone before the sink sees it.
      if (i % 7 == 1) {
        pipe.OnNote(text);
      } else if (i % 7 == 2) {
        pipe.OnScopeEnd({.label = {std::string_view(text).substr(0, 1)},
                         .inputs = std::string_view(text).substr(1)});
      } else {
        pipe.OnTask({.id = i});
      }
      expected.push_back(text);
    }
    pipe.Flush();
    ASSERT_EQ(list.events, expected) << count;
  }
}

TEST(EventPipe, ThrowsWhatItsSinkThrew) {
  EventList list;
  EventPipe pipe(list);
  const auto run = [&] {
    for (uint32_t i = 0; i < 50'000; ++i) pipe.OnTask({.id = i == 100 ? kUnset : i});
    pipe.Flush();
  };
  EXPECT_THROW(run(), std::bad_alloc);
  EXPECT_EQ(list.events.size(), 100U);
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
