#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "report/scripted.h"

namespace aclprof::report {
namespace {

using enum Declaration;
using testing::Pair;

void Declare(EventSink& sink, Declaration kind, int64_t ms, std::string_view id,
             uint32_t tokens = 0) {
  sink.OnRequest({kind, 7, ms * kMillisecond, id, kind == kRequestBegin ? "tenant=a" : "", tokens});
}

// "b" arrives during the prefill of "a", has its own, and decodes beside that of "c".
void Engine(EventSink& sink) {
  static const Operator op{.name = "mlp"};
  uint64_t index = 0;
  const auto step = [&](int64_t start_ms, int64_t end_ms,
                        const std::map<std::string, uint32_t>& served) {
    const int64_t start_ns = start_ms * kMillisecond;
    const int64_t end_ns = end_ms * kMillisecond;
    ++index;
    for (const auto& [id, tokens] : served) Declare(sink, kStepServes, start_ms, id, tokens);
    sink.OnTask({.start_ns = start_ns,
                 .end_ns = end_ns,
                 .duration_ns = static_cast<double>(end_ns - start_ns),
                 .op = &op,
                 .step = {index, index}});
    sink.OnStep({.id = index,
                 .index = index,
                 .device = 0,
                 .start_ns = start_ns,
                 .end_ns = end_ns,
                 .closed_ns = end_ns,
                 .thread = 7});
  };
  step(0, 100, {{"a", 1000}});
  step(101, 121, {{"b", 200}});
  step(122, 127, {{"b", 1}});
  step(128, 178, {{"b", 1}, {"c", 499}});
}

void FrontEnd(EventSink& sink) {
  Declare(sink, kRequestTokens, 121, "b", 1);  // Another thread's records can come first.
  Declare(sink, kRequestBegin, 30, "b");
  Declare(sink, kRequestTokens, 127, "b", 1);
  Declare(sink, kRequestTokens, 178, "b", 1);
  Declare(sink, kRequestEnd, 180, "b");
}

TEST(Requests, OneIsFollowedThroughTwoProcesses) {
  const std::vector sources = {ScriptedSource(Engine), ScriptedSource(FrontEnd)};
  const Report report = MakeReport(sources, {.request = "b"}).value();
  const RequestTrace& trace = report.requests.at(0);
  EXPECT_EQ(trace.request.attributes, "tenant=a");
  EXPECT_EQ(trace.request.queue_ns(), 71e6);
  EXPECT_EQ(trace.request.time_to_first_token_ns(), 91e6);
  EXPECT_EQ(trace.request.longest_gap_ns, 51e6);
  EXPECT_EQ(trace.request.total_ns(), 150e6);
  std::vector<std::pair<std::string, int64_t>> waits_us;
  for (const RequestTrace::Wait& wait : trace.waits)
    waits_us.emplace_back(wait.Phrase(), std::llround(wait.ns / 1000));
  EXPECT_THAT(waits_us, testing::ElementsAre(
                            Pair("the prefill of request a and 1 more", 70'000 + 49'900),
                            Pair("its own prefill", 20'000), Pair("its own decode steps", 5'100),
                            Pair("time between steps", 5'000)));
  ASSERT_EQ(trace.operators.size(), 1);
  EXPECT_EQ(trace.operators[0].second.ns, 75e6);
  EXPECT_NEAR(trace.operators[0].second.own_ns, 25.1e6, 1);
  EXPECT_THAT(MakeReport(sources, {.request = "x"}).status().ToString(),
              testing::HasSubstr("no request has the id \"x\""));
}

TEST(Requests, OneThatStarvesWaitsUntilTheCaptureEnds) {
  const Report report = ReportOf([](EventSink& sink) {
    Declare(sink, kRequestBegin, 90, "starved");
    Engine(sink);
  });
  const RequestTrace& trace = report.requests.at(0);
  EXPECT_EQ(trace.request.id, "starved");
  EXPECT_EQ(trace.request.life_ns(), 88e6);
  EXPECT_EQ(trace.waits.at(0).Phrase(), "the prefill of request c and 2 more");
}

TEST(Requests, OfThoseWithOneIdTheLongestIsShown) {
  const auto script = [](EventSink& sink) {
    for (const auto& [start_ms, end_ms] : {std::pair(0, 5), {10, 40}, {50, 52}}) {
      Declare(sink, kRequestBegin, start_ms, "slot");
      Declare(sink, kRequestEnd, end_ms, "slot");
    }
  };
  const Report report = MakeReport(Scripted(script), {.request = "slot"}).value();
  EXPECT_EQ(report.requests.at(0).request.total_ns(), 30e6);
}

TEST(Requests, RanksThatDeclareTheSameOneCountItOnceAndAReusedIdTwice) {
  const auto twice = [](EventSink& sink) {
    FrontEnd(sink);
    Declare(sink, kRequestBegin, 5000, "b");
    Declare(sink, kRequestEnd, 5001, "b");
  };
  const Report ranks =
      MakeReport(std::vector{ScriptedSource(FrontEnd), ScriptedSource(FrontEnd)}, {}).value();
  EXPECT_EQ(ranks.profile.requests.count(), 1);
  EXPECT_EQ(ranks.profile.requests.listed()[0].tokens, 3);
  EXPECT_EQ(ReportOf(twice).profile.requests.times().total.count(), 2);
}

TEST(Requests, OfVeryManyTheSlowestAndTheWantedOneAreKept) {
  constexpr int64_t kCount = RequestLog::kMaxOpen + 1000;
  const Report report = ReportOf(
      [](EventSink& sink) {
        for (int64_t i = 0; i < kCount; ++i) {
          Declare(sink, kRequestBegin, i, absl::StrCat(i));
          Declare(sink, kRequestEnd, i + (i == 12'345 ? 900 : i == 5 ? 1 : 2), absl::StrCat(i));
        }
      },
      {.request = "5"});
  const RequestLog& log = report.profile.requests;
  EXPECT_EQ(log.times().total.count(), kCount);
  EXPECT_EQ(log.listed().size(), RequestLog::kMaxListed);
  EXPECT_EQ(log.Slowest(1)[0]->id, "12345");
  EXPECT_EQ(report.requests.at(0).request.total_ns(), 1e6);
}

}  // namespace
}  // namespace aclprof::report
