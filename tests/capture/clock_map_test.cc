#include "records/clock_map.h"

#include <gtest/gtest.h>

#include <random>

#include "base/clock.h"

namespace aclprof {
namespace {

constexpr double kHz = 50e6;

TEST(ClockMapTest, OneAnchorGivesTheLineThroughIt) {
  ClockMap map;
  map.Add({0, 0, 40'329'142'531, 8'504'787'217'160, 49.999001e6});
  // The first kernel of a real capture: 11,074,062 ticks later.
  EXPECT_EQ(map.ToHostNs(40'340'216'593), 8'504'787'217'160 + 221'485'665);
  EXPECT_EQ(map.ToHostNs(40'329'142'531 - 49'999'001), 8'504'787'217'160 - kSecond);
}

TEST(ClockMapTest, NeverRunsBackwardsWhateverTheAnchorsSay) {
  std::mt19937_64 random(1);
  for (const uint64_t lead : {0, 1000, 20'000'000, 2'000'000'000}) {
    ClockMap map;
    int64_t latest = INT64_MIN;
    for (uint64_t second = 1; second <= 200; ++second) {
      const auto noise = static_cast<int64_t>(random() % 200'000);
      const uint64_t ticks = second * 50'000'000;
      map.Add({0, 100'000, ticks, static_cast<int64_t>(second) * kSecond + noise, kHz});
      for (const uint64_t offset : {0, 1, 49'999'999}) {
        const int64_t ns = map.ToHostNs(ticks + lead + offset);
        ASSERT_GT(ns, latest) << "lead " << lead << ", second " << second;
        latest = ns;
      }
    }
  }
}

TEST(ClockMapTest, StartsOverWhenTheCounterDoes) {
  ClockMap map;
  map.Add({0, 0, 9'000'000'000, 10 * kSecond, kHz});
  map.Add({0, 0, 500, 20 * kSecond, kHz});
  EXPECT_EQ(map.ToHostNs(550), 20 * kSecond + 1000);
}

}  // namespace
}  // namespace aclprof
