#include "report/steps/causes.h"

#include <algorithm>
#include <map>

namespace aclprof::report {
namespace {

// By ThreadState.
constexpr std::string_view kStatePhrases[kThreadStates] = {
    "busy code",         "blocked",     "waiting for a CPU",
    "cgroup throttling", "page faults", "garbage collection"};

struct Spent {
  double ns = 0;
  uint64_t stack = 0;
};
using Spending = std::map<std::pair<CostId, std::optional<ThreadState>>, Spent>;

struct Interval {
  int64_t start_ns;
  int64_t end_ns;

  Interval operator&(Interval other) const {
    return {std::max(start_ns, other.start_ns), std::min(end_ns, other.end_ns)};
  }
  double ns() const { return static_cast<double>(std::max<int64_t>(end_ns - start_ns, 0)); }
};

Interval Of(const auto& span) { return {span.start_ns, span.end_ns}; }

// Each moment of a period goes to the innermost of the ranges and calls around it.
std::vector<Span> Innermost(std::vector<Span> nested, const Period& period, CostId outside) {
  std::ranges::sort(nested, {}, [](const Span& s) { return std::pair(s.start_ns, -s.end_ns); });
  std::vector<Span> flat;
  std::vector<Span> open = {{outside, kNoDevice, period.thread, period.start_ns, period.end_ns}};
  int64_t at_ns = period.start_ns;
  const auto advance = [&](int64_t ns) {
    for (; !open.empty(); open.pop_back()) {
      const Span& top = open.back();
      const int64_t until_ns = std::min(ns, top.end_ns);
      if (until_ns > at_ns) {
        flat.push_back({top.cost, kNoDevice, top.lane, std::exchange(at_ns, until_ns), until_ns});
      }
      if (top.end_ns > ns) break;
    }
  };
  for (const Span& span : nested) {
    advance(span.start_ns);
    open.push_back(span);
  }
  advance(period.end_ns);
  return flat;
}

// Moves the parts of a wait in which the thread's state is known under that state.
void SplitByState(const Span& wait, const Inspection& step, bool only_held_up, Spending& spending) {
  const uint32_t thread = step.period.thread != 0 ? step.period.thread : wait.lane;
  const auto is_during = [&](const ThreadSpan& span) { return (Of(span) & Of(wait)).ns() > 0; };
  std::vector<ThreadSpan> collections;
  uint64_t stack = 0;
  for (const ThreadSpan& span : step.thread_spans) {
    if (span.state == ThreadState::kCollecting && is_during(span)) collections.push_back(span);
    const bool taken = span.start_ns >= wait.start_ns && span.start_ns < wait.end_ns;
    if (span.state == ThreadState::kOverdue && span.thread == thread && taken && stack == 0) {
      stack = span.stack;
    }
  }
  const auto move = [&](ThreadState state, double ns) {
    if (ns <= 0 || (only_held_up && state <= ThreadState::kBlocked)) return;
    spending[{wait.cost, std::nullopt}].ns -= ns;
    Spent& spent = spending[{wait.cost, state}];
    spent = {spent.ns + ns, std::max(spent.stack, stack)};
  };
  for (const ThreadSpan& collection : collections) {
    if (collection.thread == thread) move(collection.state, (Of(collection) & Of(wait)).ns());
  }
  for (const ThreadSpan& span : step.thread_spans) {
    if (span.thread != thread || span.state >= ThreadState::kCollecting || !is_during(span))
      continue;
    const Interval part = Of(span) & Of(wait);
    double ns = part.ns();
    for (const ThreadSpan& collection : collections) {
      // Another thread's collection holds up only a thread that wants the GIL.
      const bool own = collection.thread == thread;
      if (!own && span.state != ThreadState::kBlocked) continue;
      const double shared_ns = (part & Of(collection)).ns();
      ns -= shared_ns;
      if (!own) move(collection.state, shared_ns);
    }
    move(span.state, ns);
  }
}

Spending HostSpending(const Inspection& step, Costs& costs) {
  Spending spending;
  std::vector<Span> waits = step.waits;
  if (step.on_host) {
    waits = Innermost(std::move(waits), step.period, costs.IdOf(CostKind::kIdleUnmarked));
    for (const Span& wait : waits) spending[{wait.cost, std::nullopt}].ns += wait.ns();
  }
  for (const auto& [cost, ns] : step.parts) {
    if (IsIdle(costs[cost].kind)) spending[{cost, std::nullopt}].ns = ns;
  }
  for (const Span& wait : waits) {
    // A thread can be held up between a launch's timestamp and the launch itself.
    SplitByState(wait, step, costs[wait.cost].kind == CostKind::kIdleQueued, spending);
  }
  return spending;
}

Spending ExposedSpending(const Inspection& step, Costs& costs) {
  Spending spending;
  for (const auto& [cost, ns] : step.parts) {
    if (costs[cost].kind == CostKind::kExposed) spending[{cost, std::nullopt}].ns = ns;
  }
  return spending;
}

// What the step has more of than the median of its likes, and at most `limit_ns` in all.
void AddExcess(Spending (*spending_of)(const Inspection&, Costs&), const Inspection& step,
               std::span<const Inspection* const> likes, double limit_ns, Costs& costs,
               std::vector<Cause>& causes) {
  if (limit_ns <= 0) return;
  std::vector<Spending> usual;
  for (const Inspection* like : likes) usual.push_back(spending_of(*like, costs));
  const size_t first = causes.size();
  double total_ns = 0;
  for (const auto& [key, spent] : spending_of(step, costs)) {
    std::vector<double> values;
    values.reserve(usual.size());
    for (Spending& like : usual) values.push_back(like[key].ns);
    std::ranges::sort(values);
    const double ns = spent.ns - (values.empty() ? 0 : values[(values.size() - 1) / 2]);
    if (ns < 1) continue;
    causes.push_back({key.first, ns, key.second, spent.stack});
    total_ns += ns;
  }
  if (total_ns <= limit_ns) return;
  for (Cause& cause : std::span(causes).subspan(first)) cause.ns *= limit_ns / total_ns;
}

// Where a thread happened to be when it was held up is no cause, so only the main place is named.
void JoinHeldUp(std::vector<Cause>& causes) {
  std::ranges::stable_sort(causes, std::greater(), &Cause::ns);
  for (Cause& cause : causes) {
    if (!cause.is_held_up()) continue;
    Cause& main = *std::ranges::find(causes, cause.state, &Cause::state);
    if (&main != &cause) main.ns += std::exchange(cause.ns, 0);
  }
}

}  // namespace

std::string Cause::Phrase(const Costs& costs) const {
  if (!state) return costs[cost].Phrase();
  return std::string(kStatePhrases[static_cast<size_t>(*state)]) + (is_held_up() ? ", " : " ") +
         costs[cost].Place();
}

std::string Cause::Summary(const Costs& costs) const {
  return is_held_up() ? std::string(kStatePhrases[static_cast<size_t>(*state)]) : Phrase(costs);
}

std::vector<Cause> CausesOf(const Suspect& suspect, const Inspection& step,
                            std::span<const Inspection* const> likes, Costs& costs) {
  constexpr double kLeastShare = 0.01;
  std::vector<Cause> causes;
  causes.reserve(suspect.known.size());
  for (const Amount& amount : suspect.known) causes.push_back({amount.cost, amount.ns});
  AddExcess(ExposedSpending, step, likes, suspect.exposed_ns, costs, causes);
  AddExcess(HostSpending, step, likes, suspect.host_ns, costs, causes);
  JoinHeldUp(causes);
  std::erase_if(causes,
                [&](const Cause& cause) { return cause.ns < kLeastShare * suspect.excess_ns; });
  double rest_ns = suspect.excess_ns;
  for (const Cause& cause : causes) rest_ns -= cause.ns;
  if (rest_ns >= 1) causes.push_back({costs.IdOf(CostKind::kUnexplained), rest_ns});
  std::ranges::stable_sort(causes, std::greater(), &Cause::ns);
  return causes;
}

}  // namespace aclprof::report
