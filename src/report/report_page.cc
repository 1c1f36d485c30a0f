// Puts a report's data into the files of page/.
#include <set>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "report/json.h"
#include "report/layout.h"
#include "report/page_files.h"
#include "report/report.h"

namespace aclprof::report {
namespace {

constexpr size_t kMaxPageRows = 10'000;

// Writes each cost once, and refers to it by number.
class PageWriter {
 public:
  explicit PageWriter(const Report& report) : report_(report), profile_(report.profile) {}

  std::string Write() {
    json_.Object([&] {
      json_.Fields("uniform", !profile_.kinds.varied());
      json_.List("plot", PlottedSteps(),
                 [&](const Period& step) { WritePeriod(json_, profile_, step); });
      json_.List("timelines", report_.details, [&](const Report::Detail& step) { Timeline(step); });
      json_.List("requests", report_.requests, [&](const RequestTrace& trace) { Life(trace); });
      const std::vector<Amount> idle = profile_.Ranked(CostKind::kIdleInRange, CostKind::kIdle);
      Amounts("idle", idle);
      json_.List("costs", used_, [&](CostId id) {
        json_.CostFields(profile_.costs[id]);
        json_.Fields("phrase", profile_.costs[id].Phrase());
      });
    });
    return json_.text();
  }

 private:
  std::set<Period> PlottedSteps() const {
    std::set<Period> steps;
    for (const Period& step : profile_.steps.Sample()) steps.insert(step);
    for (const Period& step : profile_.steps.Slowest()) steps.insert(step);
    for (const Outlier& outlier : report_.outliers.steps) steps.insert(outlier.period);
    return steps;
  }

  size_t NumberOf(CostId cost) {
    const auto [entry, added] = numbers_.try_emplace(cost, used_.size());
    if (added) used_.push_back(cost);
    return entry->second;
  }

  void Amounts(const char* key, const std::vector<Amount>& amounts) {
    constexpr size_t kMaxAmounts = 4;
    json_.List(key, First(amounts, kMaxAmounts), [&](const Amount& part) {
      json_.Fields("cost", NumberOf(part.cost), "ns", Json::Ns{part.ns});
    });
  }

  void Timeline(const Report::Detail& step) {
    WritePeriod(json_, profile_, step.period);
    Amounts("excess", step.excess);
    Lanes(step);
    json_.List("peers", step.peers, [&](const Inspection& peer) {
      WritePeriod(json_, profile_, peer.period);
      Lanes(peer);
    });
  }

  // Four numbers a step: its own number, its start from the request's, its duration, and whether
  // it served the request (1) and had another's prefill (2).
  void Life(const RequestTrace& trace) {
    constexpr size_t kMaxSteps = 2000;
    const int64_t start_ns = ElapsedNs(profile_.origin_ns, trace.request.first_ns);
    std::vector<int64_t> numbers;
    for (const RequestTrace::Passage& step : First(trace.steps, kMaxSteps)) {
      const Period& period = step.period;
      numbers.insert(numbers.end(),
                     {static_cast<int64_t>(period.index),
                      ElapsedNs(start_ns, profile_.OffsetNs(period.capture, period.start_ns)),
                      ElapsedNs(period.start_ns, period.end_ns),
                      (step.served ? 1 : 0) + (step.other_prefills.empty() ? 0 : 2)});
    }
    json_.Fields("life_ns", ElapsedNs(trace.request.first_ns, trace.request.last_ns), "steps",
                 numbers);
  }

  void Lanes(const Inspection& step) {
    TimeSplit time{step.period.ns()};
    for (const auto& [cost, ns] : step.parts) {
      const CostKind kind = profile_.costs[cost].kind;
      if (kind >= CostKind::kExposed) (IsIdle(kind) ? time.idle_ns : time.exposed_ns) += ns;
    }
    WriteSplit(json_, time);
    std::map<std::pair<uint32_t, uint32_t>, std::vector<const Span*>> lanes;
    for (const Span& span : step.spans) {
      const bool waits = profile_.costs[span.cost].kind >= CostKind::kExposed;
      lanes[{span.device, waits ? 0 : span.lane}].push_back(&span);
    }
    json_.Fields("left_out", step.spans_left_out);
    json_.List("lanes", lanes, [&](const auto& lane) {
      const auto [device, id] = lane.first;
      json_.Fields("device", device == kNoDevice ? std::nullopt : std::optional(device), "id", id);
      // Three numbers a span: its cost, start and duration.
      std::vector<int64_t> numbers;
      for (const Span* span : lane.second) {
        numbers.insert(numbers.end(), {static_cast<int64_t>(NumberOf(span->cost)),
                                       ElapsedNs(step.period.start_ns, span->start_ns),
                                       ElapsedNs(span->start_ns, span->end_ns)});
      }
      json_.Fields("spans", numbers);
    });
  }

  const Report& report_;
  const Profile& profile_;
  Json json_;
  std::vector<CostId> used_;
  absl::flat_hash_map<CostId, size_t> numbers_;
};

// Without a "<", nothing in it can end its script element or open a comment.
std::string ForScriptElement(const std::string& json) {
  return absl::StrReplaceAll(json, {{"<", "\\u003c"}});
}

}  // namespace

std::string ReportPage(const Report& report) {
  return absl::StrReplaceAll(Absl(kPageHtml),
                             {{"/* style */", Absl(kPageStyle)},
                              {"/* script */", Absl(kPageScript)},
                              {"{report}", ForScriptElement(ReportJson(report, kMaxPageRows))},
                              {"{details}", ForScriptElement(PageWriter(report).Write())}});
}

}  // namespace aclprof::report
