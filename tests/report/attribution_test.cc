#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "report/diff/diff.h"
#include "report/layout.h"
#include "report/report.h"
#include "report/scripted.h"

namespace aclprof::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

constexpr uint32_t kLauncher = 7;
constexpr uint32_t kLoader = 8;

void Kernel(EventSink& sink, int64_t launch_ns, int64_t start_ns, int64_t end_ns) {
  static const Operator op{.name = "add"};
  sink.OnTask({.start_ns = start_ns,
               .end_ns = end_ns,
               .duration_ns = static_cast<double>(end_ns - start_ns),
               .op = &op,
               .trigger = {.thread = kLauncher, .host_ns = launch_ns}});
}

void HostRange(EventSink& sink, std::string_view name, int64_t start_ns, int64_t end_ns,
               uint32_t thread = kLauncher) {
  sink.OnUserRange({.label = {name}, .thread = thread, .start_ns = start_ns, .end_ns = end_ns});
}

std::map<std::string, double> NotComputing(const Report& report) {
  std::map<std::string, double> times;
  for (const Amount& amount : report.profile.Ranked(CostKind::kExposed, CostKind::kIdle)) {
    times[report.profile.costs[amount.cost].Phrase()] = amount.ns;
  }
  return times;
}

TEST(Attribution, AGapGoesToTheInnermostOfTheLaunchingThread) {
  const Report report = ReportOf([](EventSink& sink) {
    HostRange(sink, "outer", 150, 800);
    Kernel(sink, 0, 0, 100);
    Kernel(sink, 950, 1000, 1100);
    HostRange(sink, "inner", 200, 500);
    sink.OnApiRange({.thread = kLauncher, .name = "aclrtMemcpy", .start_ns = 300, .end_ns = 320});
    sink.OnApiRange({.thread = kLoader, .name = "aclrtMalloc", .start_ns = 100, .end_ns = 150});
    HostRange(sink, "load, hidden by outer", 600, 700, kLoader);
    HostRange(sink, "load", 750, 870, kLoader);
  });
  EXPECT_THAT(NotComputing(report),
              UnorderedElementsAre(
                  Pair("idle in call aclrtMemcpy", 20), Pair("idle in range inner", 280),
                  Pair("idle in range outer", 350), Pair("idle outside every host range", 50 + 150),
                  Pair("idle between queued tasks", 50)));
  EXPECT_EQ(report.profile.Total().computing_ns(), 200);
}

void StepOf(EventSink& sink, uint32_t thread, int64_t start_ns, int64_t end_ns) {
  sink.OnStep({.start_ns = start_ns, .end_ns = end_ns, .closed_ns = end_ns, .thread = thread});
}

TEST(Attribution, AThreadThatOnlyLaunchesStandsForTheOneWithTheSteps) {
  const Report report = ReportOf([](EventSink& sink) {
    Kernel(sink, 0, 0, 100);
    Kernel(sink, 1000, 1000, 1100);
    HostRange(sink, "tokenize", 200, 500, kLoader);
    HostRange(sink, "innocent", 100, 400, kLoader + 1);
    StepOf(sink, kLoader, 0, 1100);
  });
  EXPECT_THAT(NotComputing(report),
              UnorderedElementsAre(Pair("idle in range tokenize", 300),
                                   Pair("idle outside every host range", 600)));
}

TEST(Attribution, ARequestThatIsMerelyUnderWayIsNotBlamed) {
  const Report report = ReportOf([](EventSink& sink) {
    const auto started = [&](const char* name, int64_t start_ns, int64_t end_ns,
                             uint32_t end_thread) {
      sink.OnUserRange(
          {UserRange::Kind::kStartStop, {name}, {}, kLauncher, end_thread, 0, 0, start_ns, end_ns});
    };
    Kernel(sink, 0, 0, 100);
    Kernel(sink, 1000, 1000, 1100);
    started("request", 50, 600, kLauncher);
    started("handed over", 610, 690, kLoader);
    started("prepare", 700, 900, kLauncher);
    StepOf(sink, kLauncher, 0, 100);
    StepOf(sink, kLauncher, 300, 1100);
  });
  EXPECT_THAT(NotComputing(report),
              UnorderedElementsAre(Pair("idle in range prepare", 200),
                                   Pair("idle outside every host range", 700)));
}

TEST(Attribution, ComputationHidesCollectivesAndBothHideCopies) {
  const Report report = ReportOf([](EventSink& sink) {
    const Launch early{.thread = kLauncher};
    Kernel(sink, 0, 0, 100);
    sink.OnCollective({.name = "reduce", .start_ns = 50, .end_ns = 400, .trigger = early});
    Kernel(sink, 0, 200, 250);
    sink.OnTask({.start_ns = 300, .end_ns = 470, .host_type = "MEMCPY_ASYNC", .trigger = early});
    Kernel(sink, 0, 500, 600);
  });
  EXPECT_THAT(NotComputing(report),
              UnorderedElementsAre(Pair("exposed reduce", 250), Pair("idle during copies", 70),
                                   Pair("idle between queued tasks", 30)));
}

// More ranges than are ever held at once, with the device's records far behind the host's.
TEST(Attribution, StaysExactWhenTheDeviceLags) {
  constexpr int64_t kRounds = 100'000, kLag = 40'000;
  const Report report = ReportOf([](EventSink& sink) {
    for (int64_t i = 0; i < kRounds + kLag; ++i) {
      if (i < kRounds) HostRange(sink, "prepare", i * 100 + 50, i * 100 + 80);
      if (const int64_t ns = (i - kLag) * 100; ns >= 0) Kernel(sink, ns, ns, ns + 40);
    }
    HostRange(sink, "serve", 0, kRounds * 100);
  });
  EXPECT_THAT(NotComputing(report),
              UnorderedElementsAre(Pair("idle in range prepare", 30 * (kRounds - 1)),
                                   Pair("idle in range serve", 30 * (kRounds - 1))));
}

// Steps of 1 ms, each with `stall(step)` more before its kernel.
std::function<void(EventSink&)> Serving(uint64_t steps,
                                        const std::function<int64_t(uint64_t)>& stall) {
  return [=](EventSink& sink) {
    int64_t ns = 0;
    for (uint64_t index = 1; index <= steps; ++index) {
      const int64_t start_ns = ns, launch_ns = ns + stall(index);
      ns = launch_ns + 1'000'000;
      HostRange(sink, "fetch", start_ns, launch_ns);
      Kernel(sink, launch_ns, launch_ns, ns);
      sink.OnStep({.index = index, .device = 0, .start_ns = start_ns, .end_ns = ns});
    }
  };
}

TEST(SlowSteps, OneAmongManyIsFoundAndExplained) {
  for (const uint64_t slow : {1, 31'234}) {
    const Report report =
        ReportOf(Serving(50'000, [=](uint64_t index) { return index == slow ? 7'000'000 : 0; }),
                 {.timelines = true});
    ASSERT_EQ(report.slowest().size(), 1);
    const Report::Detail& step = report.slowest()[0];
    EXPECT_EQ(step.period.index, slow);
    ASSERT_EQ(step.excess.size(), 1);
    EXPECT_EQ(report.profile.costs[step.excess[0].cost].Phrase(), "idle in range fetch");
    EXPECT_EQ(step.excess[0].ns, 7'000'000);
    EXPECT_EQ(report.details.size(), Report::kMaxTimelines);
  }
}

TEST(SlowSteps, ATimelineKeepsItsLongestSpansWithinTheBudget) {
  constexpr int64_t kTasks = 400'000;
  const Report report = ReportOf(
      [](EventSink& sink) {
        for (int64_t i = 0; i < kTasks; ++i) HostRange(sink, "r", i * 10, i * 10 + (i % 4 ? 1 : 9));
      },
      {.timelines = true});
  ASSERT_EQ(report.details.size(), 1);
  const Inspection& whole = report.details[0];
  EXPECT_EQ(whole.spans.size(), Report::kMaxSpans);
  EXPECT_EQ(whole.spans_left_out, kTasks - Report::kMaxSpans);
  EXPECT_EQ(std::count_if(whole.spans.begin(), whole.spans.end(),
                          [](const Span& span) { return span.ns() == 9; }),
            kTasks / 4);
}

TEST(Comparison, ARareStallMovesTheTailAndNotTheMedian) {
  const auto rare = [](uint64_t index) { return index % 25 == 0 ? 3'000'000 : 0; };
  const Diff diff =
      MakeDiff(Scripted(Serving(3000, [](uint64_t) { return 0; })), Scripted(Serving(20'000, rare)))
          .value();
  ASSERT_EQ(diff.changes.size(), 1);
  EXPECT_EQ(diff.changes[0].cost.Phrase(), "idle in range fetch");
  EXPECT_NEAR(diff.changes[0].delta_ns(), 120'000, 3000);
  EXPECT_EQ(diff.steps[0].verdict, Verdict::kSmall);
  EXPECT_EQ(diff.steps[1].verdict, Verdict::kChanged);
  EXPECT_NEAR(diff.Regression(), 3, 0.05);
}

TEST(Comparison, ABurstOfSchedulingDelayIsNoChange) {
  const auto noisy = [](uint64_t seed, int64_t burst_ns) {
    return Scripted(Serving(400, [=](uint64_t index) {
      const auto ns = static_cast<int64_t>(std::mt19937_64(seed * 1000 + index)() % 200'000);
      return ns + (index > 100 && index < 140 ? burst_ns : 0);
    }));
  };
  for (uint64_t seed = 0; seed < 10; ++seed) {
    EXPECT_FALSE(MakeDiff(noisy(seed, 0), noisy(seed + 100, 20'000'000)).value().changed());
  }
}

TEST(ReportText, ShowsMemoryStacksNotesAndOpenRanges) {
  const Report report = ReportOf([](EventSink& sink) {
    sink.OnNote("the capture ended abruptly");
    sink.OnCallStack({5, {{"/nowhere/libapp.so", 0x1234}}});
    sink.OnUserRange({.label = {.message = "decode", .stack = 5}, .end_ns = 2000});
    sink.OnUserRange({.label = {"hung"}, .end_ns = 9000, .open = true});
    sink.OnMemoryPeak({.bytes = 4 << 20, .holders = {{"conv", 3 << 20}, {"pool", 1 << 20}}});
  });
  const std::string text = ReportText(report, 10);
  for (const char* part :
       {"Note: the capture ended abruptly", "1 range(s) never ended", "peaked at 4.0 MiB",
        "3.0 MiB  75.0%  conv", "2.00 us  range decode", "libapp.so+0x1234"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, testing::Not(HasSubstr("Operators")));
}

TEST(ReportText, RoundsIntoTheNextUnitAndCutsBetweenCharacters) {
  EXPECT_THAT((std::array{Time(999.4), Time(999.6), Time(9996), Time(999'600), Time(-4e12)}),
              ElementsAre("999 ns", "1.00 us", "10.0 us", "1.00 ms", "-4000 s"));
  EXPECT_EQ(Fit("矩阵乘法算子", 13), "矩阵..子");
}

TEST(DeviceMemory, HasThePeaksAndTheBandwidthOfAllStacks) {
  constexpr double kGiB = 1 << 30;
  const auto report =
      MakeReport(Scripted([](EventSink& sink) {
                   Kernel(sink, 0, 0, 100);
                   for (const double bytes : {kGiB, 3 * kGiB, 2 * kGiB}) {
                     sink.OnSample({.series = Series::kApplicationMemory, .values = {0, bytes}});
                   }
                   for (const uint32_t stack : {0, 1}) {
                     // The first has no interval. Then 8 GiB in 4 s.
                     for (const auto& [seconds, bytes] :
                          {std::pair(0L, 99 * kGiB), {1, 5 * kGiB}, {3, 3 * kGiB}}) {
                       sink.OnSample({.series = Series::kHbmRead,
                                      .instance = stack,
                                      .interval_ns = seconds * 1'000'000'000,
                                      .values = {bytes}});
                     }
                   }
                 }),
                 {});
  ASSERT_TRUE(report.ok());
  const DeviceMemory& memory = report->profile.device_memory.at({0, 0});
  EXPECT_EQ(memory.application_peak_bytes(), 3 * kGiB);
  EXPECT_EQ(memory.device_peak_bytes(), std::nullopt);
  EXPECT_EQ(memory.HbmRate(Series::kHbmWrite), std::nullopt);
  EXPECT_THAT(ReportText(*report, 10), HasSubstr("4.0 GiB/s"));
}

}  // namespace
}  // namespace aclprof::report
