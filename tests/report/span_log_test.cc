#include "report/span_log.h"

#include <gtest/gtest.h>

#include <random>

namespace aclprof::report {
namespace {

using Fields = std::tuple<uint64_t, uint32_t, uint32_t, int64_t, int64_t>;

// Enough to go past what is kept in memory.
TEST(SpanLog, GivesBackEachCapturesSpansInOrder) {
  std::mt19937_64 random(5);
  SpanLog log;
  std::vector<Fields> expected[2];
  for (uint32_t capture = 0; capture < 2; ++capture) {
    log.StartCapture(capture);
    for (int i = 0; i < 200'000; ++i) {
      const auto start_ns = static_cast<int64_t>(random()) / 2;
      const int64_t end_ns = start_ns + static_cast<int64_t>(random() % 1000);
      const auto lane = static_cast<uint32_t>(random() % 2);
      if (i % 100 == 0) {
        log.Add(ThreadSpan{lane, ThreadState::kOverdue, start_ns, end_ns, UINT64_MAX});
        expected[capture].emplace_back(UINT64_MAX, 0, lane, start_ns, end_ns);
        continue;
      }
      const Span span{static_cast<CostId>(random() % 50), i % 3 == 0 ? kNoDevice : 1, lane,
                      start_ns, end_ns};
      log.Add(span);
      expected[capture].emplace_back(span.cost, span.device, lane, start_ns, end_ns);
    }
  }
  log.Finish();
  for (uint32_t capture = 0; capture < 2; ++capture) {
    std::vector<Fields> found;
    const absl::Status status = log.Replay(
        capture, [](int64_t, int64_t) { return true; },
        [&](const Span& s) { found.emplace_back(s.cost, s.device, s.lane, s.start_ns, s.end_ns); },
        [&](const ThreadSpan& s) {
          found.emplace_back(s.stack, 0, s.thread, s.start_ns, s.end_ns);
        });
    ASSERT_TRUE(status.ok());
    EXPECT_TRUE(found == expected[capture]);
  }
}

}  // namespace
}  // namespace aclprof::report
