// Everything that `aclprof report` says, ready to be written as text, JSON or a page.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/advice/advice.h"
#include "report/inspect.h"
#include "report/requests/request_trace.h"
#include "report/steps/outliers.h"

namespace aclprof::report {

struct ReportOptions {
  size_t top = 10;
  bool timelines = false;
  std::string request;  // An id. If set, that is the one request to follow.
  GivenPeaks peaks;
};

struct Report {
  static constexpr uint64_t kFewestToLearnFrom = 6;  // Steps.
  // The page's budget for timelines.
  static constexpr size_t kMaxTimelines = 64;
  static constexpr size_t kMaxSpans = 150'000;

  struct Detail : Inspection {
    std::vector<Amount> excess;     // What it has more of than the median step, largest first.
    std::vector<Inspection> peers;  // The other ranks at the same time, for the page.
  };
  struct Stack {
    CostId cost;
    Profile::Site site;
    std::vector<std::string> frames;  // Innermost first.
  };

  bool has_steps() const { return profile.steps.durations().count() != 0; }
  // These two need steps.
  const Detail& median() const { return details.front(); }
  std::span<const Detail> slowest() const { return std::span(details).subspan(1, slowest_count); }

  // Whether the median step is a fair measure of the others, and nothing better was found.
  bool compares_with_median() const;

  Profile profile;
  Roofline roofline;
  std::vector<Advice> advice;
  Outliers outliers;
  std::vector<RequestTrace> requests;  // The slowest, or the one that was asked for.
  bool of_one_request = false;
  // The median step, the slowest in order, then outliers and others for the page. Without steps,
  // whole captures.
  std::vector<Detail> details;
  size_t slowest_count = 0;
  // The slowest hundredth of the steps, or as many of them as are in `details`, on average.
  size_t tail_count = 0;
  double tail_excess_ns = 0;
  std::vector<Amount> tail_excess;
  std::vector<Stack> stacks;
  std::vector<std::string> summary;  // The answer, in a few sentences.
};

absl::StatusOr<Report> MakeReport(std::span<const Source> sources, const ReportOptions& options);

// Tables have at most `top` rows.
std::string ReportText(const Report& report, size_t top);
std::string ReportJson(const Report& report, size_t top);
std::string ReportPage(const Report& report);

}  // namespace aclprof::report
