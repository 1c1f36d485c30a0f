#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "report/scripted_server.h"

namespace aclprof::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using Fault = ScriptedServer::Fault;

// Each outlier's number and first cause. It checks that the causes add up.
std::vector<std::pair<uint64_t, std::string>> Findings(const Report& report) {
  std::vector<std::pair<uint64_t, std::string>> findings;
  for (const Outlier& step : report.outliers.steps) {
    double ns = 0;
    for (const Cause& cause : step.causes) ns += cause.ns;
    EXPECT_NEAR(ns, step.period.ns() - step.period.expected_ns, 2);
    findings.emplace_back(step.period.index, step.causes[0].Phrase(report.profile.costs));
  }
  return findings;
}

struct Knowledge {
  bool has_shapes;
  bool declares_load;
};
class WithKnowledge : public testing::TestWithParam<Knowledge> {
 protected:
  static ScriptedServer Server(uint64_t seed) {
    return {.seed = seed,
            .has_shapes = GetParam().has_shapes,
            .declares_load = GetParam().declares_load};
  }
};
INSTANTIATE_TEST_SUITE_P(Outliers, WithKnowledge,
                         testing::Values(Knowledge{true, false}, Knowledge{false, true},
                                         Knowledge{false, false}),
                         [](const auto& test) {
                           return test.param.has_shapes      ? "Shapes"
                                  : test.param.declares_load ? "Load"
                                                             : "Neither";
                         });

TEST_P(WithKnowledge, NoPrefillOfAHealthyRunStandsOut) {
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    const Report report = ReportOf(Server(seed));
    EXPECT_THAT(Findings(report), IsEmpty()) << seed;
    EXPECT_THAT(report.summary, testing::Contains(HasSubstr("No step stands out")));
    const std::vector<StepKinds::Kind>& kinds = report.profile.kinds.kinds();
    ASSERT_EQ(kinds.size(), 2);
    EXPECT_EQ(kinds[0].name, "decode");
    EXPECT_EQ(kinds[1].name, "prefill");
    // By time alone, a prompt of 100 tokens is only twice a decode.
    const bool knows_sizes = GetParam().has_shapes || GetParam().declares_load;
    EXPECT_NEAR(kinds[1].ns.count(), 100, knows_sizes ? 0 : 5);
  }
}

TEST_P(WithKnowledge, FaultsAreRankedByExcessThoughPrefillsTakeLonger) {
  ScriptedServer server = Server(1);
  server.faults = {{3, {Fault::kPrepare, 3 * kMillisecond}},
                   {505, {Fault::kMatMul, 6 * kMillisecond}},
                   {778, {Fault::kBefore, 9 * kMillisecond}},
                   {1000, {Fault::kPrepare, 40 * kMillisecond}}};
  const Report report = ReportOf(server);
  EXPECT_THAT(
      Findings(report),
      ElementsAre(Pair(1000, "idle in range prepare"), Pair(778, "idle outside every host range"),
                  Pair(505, "operator MatMul"), Pair(3, "idle in range prepare")));
  for (const Outlier& step : report.outliers.steps) {
    const auto planted_ns = static_cast<double>(server.faults[step.period.index].ns);
    EXPECT_NEAR(step.excess_ns, planted_ns, planted_ns / 20);
  }
}

TEST_P(WithKnowledge, NorDoTheFewPrefillsOfAShortRun) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    ScriptedServer server = Server(seed);
    server.steps = 400;
    server.prefill_every = server.steps / (1 + seed % 5);
    // By time alone, a prefill unlike any other cannot be told from a slow operator.
    server.prompts = seed % 2 != 0 && (server.has_shapes || server.declares_load) ? 1900 : 20;
    EXPECT_THAT(Findings(ReportOf(server)), IsEmpty()) << seed;
  }
}

TEST(Outliers, TheThreadsStateIsTheCause) {
  ScriptedServer server;
  uint64_t step = 100;
  for (const ThreadState state :
       {ThreadState::kBusy, ThreadState::kBlocked, ThreadState::kWaitingForCpu,
        ThreadState::kThrottled, ThreadState::kPageFaults, ThreadState::kCollecting}) {
    ++step;
    server.faults[step] = {Fault::kPrepare, static_cast<int64_t>(120 - step) * kMillisecond, state};
  }
  server.faults[301] = {Fault::kAllOperators, 1};
  EXPECT_THAT(
      Findings(ReportOf(server)),
      ElementsAre(Pair(101, "busy code in range prepare"), Pair(102, "blocked in range prepare"),
                  Pair(103, "waiting for a CPU, in range prepare"),
                  Pair(104, "cgroup throttling, in range prepare"),
                  Pair(105, "page faults, in range prepare"),
                  Pair(106, "garbage collection, in range prepare"),
                  Pair(301, "a slower device (all operators alike)")));
}

TEST(Outliers, APauseBeforeAPrefillIsIdlenessUnlessTheThreadWasHeldUp) {
  ScriptedServer server;
  server.faults = {{200, {Fault::kBefore, 500 * kMillisecond, ThreadState::kBlocked}},
                   {400, {Fault::kBefore, 792 * kMillisecond, ThreadState::kCollecting}}};
  const Report report = ReportOf(server);
  EXPECT_THAT(Findings(report),
              ElementsAre(Pair(400, "garbage collection, outside every host range")));
  EXPECT_EQ(report.outliers.pauses, 1);
}

TEST(Outliers, EachSlowStepHasItsOwnLateRank) {
  ScriptedServer ranks[] = {{.rank = 0}, {.rank = 1}};
  const auto plant = [&](uint64_t step, uint32_t late, Fault fault) {
    ranks[late].faults[step] = fault;
    ranks[1 - late].faults[step] = {Fault::kCollective, fault.ns};
  };
  plant(50, 0, {Fault::kPrepare, 30 * kMillisecond, ThreadState::kCollecting});
  plant(51, 1, {Fault::kMatMul, 20 * kMillisecond});
  plant(600, 1, {Fault::kBefore, 25 * kMillisecond, ThreadState::kBlocked});  // Before a prefill.
  const Report report = MakeReport(std::vector{ScriptedSource(ranks[0]), ScriptedSource(ranks[1])},
                                   {.timelines = true})
                            .value();
  ASSERT_THAT(Findings(report), ElementsAre(Pair(50, "garbage collection, in range prepare"),
                                            Pair(600, "blocked outside every host range"),
                                            Pair(51, "operator MatMul")));
  for (const Outlier& step : report.outliers.steps) {
    EXPECT_EQ(step.late_rank, step.period.index == 50 ? 0 : 1);
    ASSERT_EQ(step.peers.size(), 1);
    EXPECT_EQ(step.peers[0].causes[0].Phrase(report.profile.costs), "exposed reduce");
  }
  EXPECT_EQ(report.median().peers.size(), 1);
}

TEST(Outliers, WithoutADeviceNestedRangesShareTheExcess) {
  const Report report = ReportOf([](EventSink& sink) {
    int64_t ns = 0;
    for (uint64_t index = 1; index <= 50; ++index) {
      const int64_t start_ns = ns;
      const auto range = [&](const char* name, int64_t ms) {
        ns += ms * kMillisecond;
        sink.OnUserRange({.label = {name}, .thread = 7, .start_ns = start_ns, .end_ns = ns});
      };
      range("inner", index == 9 ? 31 : 1);
      range("outer", index == 9 ? 11 : 1);
      sink.OnStep({.id = index,
                   .index = index,
                   .start_ns = start_ns,
                   .end_ns = ns,
                   .closed_ns = ns,
                   .thread = 7});
    }
  });
  ASSERT_THAT(Findings(report), ElementsAre(Pair(9, "range inner")));
  const std::vector<Cause>& causes = report.outliers.steps[0].causes;
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].ns, 30e6);
  EXPECT_EQ(causes[1].ns, 10e6);
}

}  // namespace
}  // namespace aclprof::report
