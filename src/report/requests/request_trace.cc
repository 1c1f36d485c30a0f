#include "report/requests/request_trace.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace aclprof::report {
namespace {

using Role = RequestTrace::Role;

constexpr size_t kMaxSteps = 1 << 16;  // For each request.

struct RoleWords {
  std::string_view key;
  const char* phrase;
};

constexpr RoleWords kRoleWords[] = {
    {"own_prefill", "its own prefill"},
    {"own_decode", "its own decode steps"},
    {"other_prefill", "the prefill of request "},
    {"other_steps", "steps of other requests"},
    {"unnamed_steps", "steps that named no request"},
    {"stall", "a stall: "},
    {"between_steps", "time between steps"},
};

// A request's life, in the time of the capture that served it.
struct Life {
  Life(const Request& request, const CaptureInfo& info)
      : start_ns(ElapsedNs(info.epoch_ns, request.first_ns)),
        end_ns(ElapsedNs(info.epoch_ns, request.last_ns)) {}

  double NsOf(int64_t from_ns, int64_t to_ns) const {
    return static_cast<double>(
        std::max<int64_t>(ElapsedNs(std::max(from_ns, start_ns), std::min(to_ns, end_ns)), 0));
  }

  int64_t start_ns;
  int64_t end_ns;
};

// The parts of a life, each under its role and name.
class WaitSums {
 public:
  void Add(Role role, double ns, const std::string& name = "") {
    if (ns >= 1) sums_[role][name] += ns;
  }

  std::vector<RequestTrace::Wait> Sorted() const {
    std::vector<RequestTrace::Wait> waits;
    for (const auto& [role, by_name] : sums_) {
      if (role == Role::kStall) {
        for (const auto& [name, ns] : by_name) waits.push_back({role, ns, name});
        continue;
      }
      const auto longest =
          std::ranges::max_element(by_name, {}, [](const auto& sum) { return sum.second; });
      waits.push_back({role, 0, longest->first, by_name.size()});
      for (const auto& [name, ns] : by_name) waits.back().ns += ns;
    }
    std::ranges::stable_sort(waits, std::greater(), &RequestTrace::Wait::ns);
    return waits;
  }

 private:
  std::map<Role, std::map<std::string, double>> sums_;
};

struct Stall {
  const SlowStep* step;
  const Outlier* outlier;
};

// Of one device, by the number of the step.
std::map<uint64_t, Stall> StallsBeside(const Period& place, const Outliers& outliers) {
  std::map<uint64_t, Stall> stalls;
  for (const Outlier& outlier : outliers.steps) {
    const auto add = [&](const SlowStep& step) {
      if (step.period.capture != place.capture || step.period.lane() != place.lane()) return;
      stalls[step.period.index] = {&step, &outlier};
    };
    add(outlier);
    std::ranges::for_each(outlier.peers, add);
  }
  return stalls;
}

}  // namespace

std::string_view RequestTrace::Wait::key() const {
  return kRoleWords[static_cast<size_t>(role)].key;
}

std::string RequestTrace::Wait::Phrase() const {
  return absl::StrCat(kRoleWords[static_cast<size_t>(role)].phrase, name,
                      count > 1 ? absl::StrCat(" and ", count - 1, " more") : "");
}

class RequestTracer::Sink final : public EventSink {
 public:
  Sink(RequestTracer& tracer, uint32_t capture) : tracer_(tracer), capture_(capture) {}

  void OnTask(const Task& task) override { feed_.OnTask(task); }
  void OnStep(const Step& step) override {
    if (step.source == tracer_.profile_.step_source) feed_.OnStep(step);
  }
  void OnRequest(const RequestEvent& event) override {
    feed_.OnRequest(event);
    const StepLoad::Request served{RequestKey(event.id), event.tokens};
    if (event.kind != Declaration::kStepServes || !served.is_prefill()) return;
    if (tracer_.prefill_ids_.size() < RequestLog::kMaxOpen)
      tracer_.prefill_ids_.try_emplace(served.id, event.id);
  }

 private:
  void Add(const StepWork& work, Followed& followed) {
    RequestTrace& trace = followed.trace;
    const Step& step = work.step;
    const Life life(trace.request, tracer_.profile_.captures[capture_].info);
    if (trace.request.served_in != capture_ || life.NsOf(step.start_ns, step.end_ns) == 0) return;
    RequestTrace::Passage passage{
        {capture_, step.device, step.start_ns, step.end_ns, step.index, 0, step.thread}};
    passage.tokens = work.load.tokens;
    for (const StepLoad::Request& request : work.load.requests) {
      if (request.id == followed.key) {
        passage.served = true;
        passage.own_tokens += request.tokens;
      } else if (request.is_prefill()) {
        passage.other_prefills.push_back(request);
      }
    }
    passage.names_requests = !work.load.requests.empty();
    if ((passage.served || !trace.request.served_ns) && !followed.lane)
      followed.lane = passage.period.lane();
    if (passage.served && followed.lane == passage.period.lane()) {
      for (const OperatorWork& op : work.operators) {
        RequestTrace::Work& sum = followed.operators[std::string(feed_.OperatorOf(op.id).name)];
        sum.calls += op.calls;
        sum.ns += op.ns;
        sum.own_ns += op.ns * passage.own_tokens / std::max(passage.tokens, 1.0);
      }
    }
    const bool elsewhere = followed.lane && followed.lane != passage.period.lane();
    if (!elsewhere && trace.steps.size() < kMaxSteps) trace.steps.push_back(std::move(passage));
  }

  RequestTracer& tracer_;
  uint32_t capture_;
  StepFeed feed_{[this](const StepWork& work) {
    for (Followed& followed : tracer_.followed_) Add(work, followed);
  }};
};

RequestTracer::RequestTracer(const Profile& profile, std::span<const Request* const> requests)
    : profile_(profile) {
  for (const Request* request : requests) {
    followed_.push_back({{*request}, RequestKey(request->id)});
    // One that nothing served is followed through the steps that ran meanwhile.
    if (request->served_in == kUnset && profile.steps.durations().count() != 0)
      followed_.back().trace.request.served_in = profile.steps.Median().capture;
  }
}

RequestTracer::~RequestTracer() = default;

EventSink* RequestTracer::SinkFor(uint32_t capture) {
  const auto served_in = [](const Followed& one) { return one.trace.request.served_in; };
  sink_ = std::ranges::count(followed_, capture, served_in) == 0
              ? nullptr
              : std::make_unique<Sink>(*this, capture);
  return sink_.get();
}

// A step's usual time is shared by tokens between other requests' prefills and the rest.
void RequestTracer::AddWaits(RequestTrace& trace, const Outliers& outliers) const {
  const Life life(trace.request, profile_.captures[trace.request.served_in].info);
  const std::map<uint64_t, Stall> stalls = StallsBeside(trace.steps.front().period, outliers);
  WaitSums sums;
  int64_t at_ns = life.start_ns;
  for (const RequestTrace::Passage& step : trace.steps) {
    const Period& period = step.period;
    double before_ns = life.NsOf(at_ns, period.start_ns);
    double ns = life.NsOf(std::max(at_ns, period.start_ns), period.end_ns);
    at_ns = std::max(at_ns, period.end_ns);
    if (const auto found = stalls.find(period.index); found != stalls.end()) {
      const SlowStep& slow = *found->second.step;
      const double in_gap_ns = std::min(before_ns, slow.gap_excess_ns);
      const double within_ns =
          ns * std::min((slow.excess_ns - slow.gap_excess_ns) / period.ns(), 1.0);
      sums.Add(Role::kStall, in_gap_ns + within_ns,
               found->second.outlier->causes.front().Phrase(profile_.costs));
      before_ns -= in_gap_ns;
      ns -= within_ns;
    }
    sums.Add(Role::kBetweenSteps, before_ns);
    double rest_ns = ns;
    for (const StepLoad::Request& other : step.other_prefills) {
      const auto id = prefill_ids_.find(other.id);
      const double share_ns = ns * other.tokens / step.tokens;
      sums.Add(Role::kOtherPrefill, share_ns, id != prefill_ids_.end() ? id->second : "(unnamed)");
      rest_ns -= share_ns;
    }
    const bool prefills = StepLoad::Request{0, step.own_tokens}.is_prefill();
    sums.Add(!step.names_requests ? Role::kUnnamedSteps
             : !step.served       ? Role::kOtherSteps
             : prefills           ? Role::kOwnPrefill
                                  : Role::kOwnDecode,
             rest_ns);
  }
  sums.Add(Role::kBetweenSteps, life.NsOf(at_ns, life.end_ns));
  trace.waits = sums.Sorted();
}

std::vector<RequestTrace> RequestTracer::Finish(const Outliers& outliers) {
  std::vector<RequestTrace> traces;
  for (Followed& followed : followed_) {
    RequestTrace& trace = traces.emplace_back(std::move(followed.trace));
    std::erase_if(trace.steps,
                  [&](const auto& step) { return step.period.lane() != followed.lane; });
    if (!trace.steps.empty()) AddWaits(trace, outliers);
    trace.operators.assign(followed.operators.begin(), followed.operators.end());
    std::ranges::stable_sort(trace.operators, std::greater(),
                             [](const auto& op) { return op.second.own_ns; });
  }
  return traces;
}

}  // namespace aclprof::report
