#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "report/diff/diff.h"
#include "report/scripted_server.h"

namespace aclprof::report {
namespace {

Diff DiffOf(const ScriptedServer& before, const ScriptedServer& after) {
  return MakeDiff(Scripted(before), Scripted(after)).value();
}

TEST(LikeForLike, ThreeTimesThePrefillsIsNoChange) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    const bool has_shapes = seed != 3;
    const bool has_steps = seed != 4;
    const Diff diff = DiffOf(
        {.seed = seed, .prefill_every = 30, .has_shapes = has_shapes, .has_steps = has_steps},
        {.seed = seed + 10, .prefill_every = 10, .has_shapes = has_shapes, .has_steps = has_steps});
    EXPECT_TRUE(diff.like_for_like);
    EXPECT_FALSE(diff.changed()) << DiffText(diff, 10);
  }
}

TEST(LikeForLike, OneBatchSizeOfTwelveIsFoundAmongMorePrefills) {
  const Diff diff = DiffOf({}, {.seed = 2, .prefill_every = 7, .slow_batch = 7});
  ASSERT_EQ(diff.changes.size(), 1) << DiffText(diff, 10);
  const Change& change = diff.changes[0];
  EXPECT_EQ(change.Phrase(), "operator MatMul [7,4096]");
  EXPECT_NEAR(change.after_ns / change.before_ns, 3, 0.03);
  // Twice 1,140 us more, in steps of 300 + 507 + 1,140 + 1,025 + 2,210 us.
  EXPECT_NEAR(diff.Regression(), 2280.0 / 5182, 0.01);
}

TEST(LikeForLike, MoreCallsAndASlowerHostAreChanges) {
  for (const int casts : {0, 1}) {
    const Diff diff = DiffOf({.casts = casts}, {.seed = 2, .casts = casts + 1});
    ASSERT_EQ(diff.changes.size(), 1) << DiffText(diff, 10);
    EXPECT_EQ(diff.changes[0].Phrase(), "operator Cast");
    EXPECT_NEAR(diff.changes[0].delta_ns(), 400e3, 4e3);
  }
  const Diff diff = DiffOf({}, {.seed = 2, .more_prepare_ns = kMillisecond});
  ASSERT_EQ(diff.changes.size(), 1) << DiffText(diff, 10);
  EXPECT_EQ(diff.changes[0].Phrase(), "idle in range prepare");
  EXPECT_NEAR(diff.changes[0].delta_ns(), 1e6, 1e4);
}

TEST(LikeForLike, WithoutShapesADeviceThatIsSlowerThroughoutIsAChange) {
  ScriptedServer slow{.seed = 2, .has_shapes = false};
  for (uint64_t step = 1; step <= slow.steps; ++step)
    slow.faults[step] = {ScriptedServer::Fault::kAllOperators, 1};
  EXPECT_GT(DiffOf({.has_shapes = false}, slow).Regression(), 0.9);
}

}  // namespace
}  // namespace aclprof::report
