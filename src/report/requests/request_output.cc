#include "report/requests/request_output.h"

#include "absl/strings/str_cat.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

struct Measure {
  const char* key;
  const char* words;
  Histogram RequestLog::Times::*ns;
};

constexpr Measure kMeasures[] = {
    {"queue", "queue time", &RequestLog::Times::queue},
    {"first_token", "time to first token", &RequestLog::Times::first_token},
    {"between_tokens", "time between tokens", &RequestLog::Times::between_tokens},
    {"total", "total time", &RequestLog::Times::total},
};

std::string TimeOrBlank(std::optional<double> ns) { return ns ? Time(*ns) : ""; }

void WriteRequest(Json& json, const Profile& profile, const Request& request) {
  json.Fields("id", request.id, "attributes", request.attributes, "tokens", request.tokens);
  json.Fields("start_ns", ElapsedNs(profile.origin_ns, request.first_ns));
  json.Fields("queue_ns", Json::NsOrNull(request.queue_ns()), "first_token_ns",
              Json::NsOrNull(request.time_to_first_token_ns()));
  json.Fields("longest_gap_ns", Json::NsOrNull(request.longest_gap_ns), "total_ns",
              Json::NsOrNull(request.total_ns()));
}

void WriteTrace(Json& json, const Profile& profile, const RequestTrace& trace, size_t top) {
  constexpr size_t kMaxOperators = 100;
  WriteRequest(json, profile, trace.request);
  json.List("waits", trace.waits, [&](const RequestTrace::Wait& wait) {
    json.Fields("kind", wait.key(), "name", wait.name, "total_ns", Json::Ns{wait.ns}, "phrase",
                wait.Phrase());
  });
  json.List("operators", First(trace.operators, std::min(top, kMaxOperators)), [&](const auto& op) {
    json.Fields("name", op.first, "count", op.second.calls, "total_ns", Json::Ns{op.second.ns},
                "own_ns", Json::Ns{op.second.own_ns});
  });
}

}  // namespace

void WriteRequests(Json& json, const Report& report, size_t top) {
  const Profile& profile = report.profile;
  const RequestLog& log = profile.requests;
  if (log.count() == 0) return json.Fields("requests", std::nullopt);
  const auto fields = [&] {
    json.Fields("count", log.count(), "unfinished", log.unfinished());
    for (const Measure& measure : kMeasures) {
      json.Fields(measure.key,
                  [&] { json.Object([&] { WriteDistribution(json, log.times().*measure.ns); }); });
    }
    json.List("slowest", report.requests, [&](const RequestTrace& trace) {
      WriteTrace(json, profile, trace, top);
      if (!report.of_one_request) return;
      json.List("steps", trace.steps, [&](const RequestTrace::Passage& step) {
        const Period& period = step.period;
        json.Fields("index", period.index, "start_ns",
                    profile.OffsetNs(period.capture, period.start_ns));
        json.Fields("duration_ns", Json::Ns{period.ns()}, "tokens",
                    static_cast<uint64_t>(step.tokens), "own_tokens", step.own_tokens);
      });
    });
    json.List("all", First(log.listed(), report.of_one_request ? 0 : top),
              [&](const Request& request) { WriteRequest(json, profile, request); });
  };
  json.Fields("requests", [&] { json.Object(fields); });
}

void AppendRequests(std::string& out, const Report& report, size_t top) {
  constexpr size_t kIdColumns = 16;
  const RequestLog& log = report.profile.requests;
  TextTable all("Requests", {"count", "p50", "p99", "max", ""});
  for (const Measure& measure : kMeasures) {
    const Histogram& ns = log.times().*measure.ns;
    if (ns.count() == 0) continue;
    all.Add({absl::StrCat(ns.count()), Time(ns.Quantile(0.5)), Time(ns.Quantile(0.99)),
             Time(ns.max()), measure.words});
  }
  all.AppendTo(out);

  TextTable slowest("Requests with the longest waits (see one with --request ID)",
                    {"id", "1st token", "worst gap", "total", "of which", "waiting for"});
  for (const RequestTrace& trace : First(report.requests, top)) {
    const Request& request = trace.request;
    std::vector<std::string> row = {Fit(request.id, kIdColumns),
                                    TimeOrBlank(request.time_to_first_token_ns()),
                                    TimeOrBlank(request.longest_gap_ns),
                                    TimeOrBlank(request.total_ns()),
                                    "",
                                    ""};
    const std::vector<RequestTrace::Wait> waits = trace.WaitsForOthers();
    if (waits.empty() && (request.arrived_ns || request.longest_gap_ns)) slowest.Add(row);
    for (const RequestTrace::Wait& wait : First(waits, 2)) {
      if (wait.ns < waits[0].ns / 4) break;
      row[4] = Time(wait.ns);
      row[5] = wait.Phrase();
      slowest.Add(std::exchange(row, std::vector<std::string>(row.size())));
    }
  }
  slowest.AppendTo(out, log.count());
}

void AppendRequest(std::string& out, const Report& report, size_t top) {
  const Profile& profile = report.profile;
  const RequestTrace& trace = report.requests.front();
  const Request& request = trace.request;
  TextTable times(
      "Times", {"arrived at", "queue", "1st token", "worst gap", "total", "tokens", "attributes"});
  times.Add({Time(static_cast<double>(ElapsedNs(profile.origin_ns, request.first_ns))),
             TimeOrBlank(request.queue_ns()), TimeOrBlank(request.time_to_first_token_ns()),
             TimeOrBlank(request.longest_gap_ns), TimeOrBlank(request.total_ns()),
             absl::StrCat(request.tokens), request.attributes});
  times.AppendTo(out);

  TextTable waits("Where its time went", {"time", "share", "on"});
  for (const RequestTrace::Wait& wait : trace.waits)
    waits.Add({Time(wait.ns), Percent(wait.ns, request.life_ns()), wait.Phrase()});
  waits.AppendTo(out);

  std::vector<RequestTrace::Passage> longest = trace.steps;
  std::ranges::stable_sort(longest, std::greater(),
                           [](const auto& step) { return step.period.ns(); });
  TextTable steps("The longest steps of its life", {"step", "at", "time", "tokens", "its own", ""});
  for (const RequestTrace::Passage& step : First(longest, top)) {
    const Period& period = step.period;
    steps.Add({absl::StrCat(period.index),
               Time(static_cast<double>(profile.OffsetNs(period.capture, period.start_ns))),
               Time(period.ns()), absl::StrCat(step.tokens), absl::StrCat(step.own_tokens),
               step.other_prefills.empty() ? "" : "with another request's prefill"});
  }
  steps.AppendTo(out, longest.size());

  TextTable work("The device's work in the steps that served it",
                 {"count", "total", "its share", "operator"});
  for (const auto& [name, sum] : First(trace.operators, top)) {
    work.Add({absl::StrCat(sum.calls), Time(sum.ns), Time(sum.own_ns), name});
  }
  work.AppendTo(out, trace.operators.size());
}

}  // namespace aclprof::report
