#include "analysis/expected/step_model.h"

#include <algorithm>
#include <cmath>

namespace aclprof {
namespace {

// A step stands out if its excess is above both.
constexpr double kLeastExcessNs = 1.5e6;
constexpr double kLeastExcessShare = 0.12;
// The first step pays for whatever is set up lazily, the profiler included.
constexpr double kLeastFirstExcessNs = 50e6;

constexpr uint64_t kEnoughLikes = 5;
constexpr size_t kBytesOfEntry = 96;

enum class Part : uint8_t { kByShapes, kByLoad, kExposed, kIdle, kGap };

uint64_t KeyOf(Part part, uint64_t of) {
  return (of + static_cast<uint64_t>(part)) * 0x9E3779B97F4A7C15;
}

Fit::Sizes SizesOf(double a, double b, double c, double d) {
  return {static_cast<float>(a), static_cast<float>(b), static_cast<float>(c),
          static_cast<float>(d)};
}

// In tokens or rows, or 0 if only its time tells.
double CountedSize(const StepWork& work) { return work.size == work.computing_ns ? 0 : work.size; }

// Shapes do not show all of an operator's work: attention has the same cache in a prefill as in a
// decode. Without shapes, the same load and as many launches are the best sign of the same work.
uint64_t LikesKey(const StepWork& work, const OperatorWork& op) {
  if (op.has_shapes()) return op.shapes + std::ilogb(1 + CountedSize(work));
  const auto tokens = static_cast<uint64_t>(work.load.tokens);
  return op.shapes + KeyOf(Part::kByLoad, (tokens << 24) + work.launches + work.label);
}

Fit::Sizes ShapeSizes(const StepWork& work, const OperatorWork& op) {
  return SizesOf(op.sizes[0], op.sizes[1], op.sizes[2], CountedSize(work));
}

// Where shapes do not settle an operator's time, the load does, or else the other operators' time:
// if all take longer there is more work, and if only one does it is slow.
Fit::Sizes LoadSizes(const StepWork& work, const OperatorWork& op) {
  if (work.load.tokens != 0) return SizesOf(work.load.tokens, work.load.request_count(), 0, 0);
  return SizesOf(std::max(work.computing_ns - op.ns, 0.0), 0, 0, 0);
}

// An operator without shapes that is often slow is more likely to have more work then.
bool Settles(const Likes& likes, const StepWork& work, const OperatorWork& op) {
  const bool work_is_known = op.has_shapes() || op.in_graph || work.load.tokens != 0;
  if (likes.count() < kEnoughLikes || (!work_is_known && work.operators.size() > 1)) return false;
  return op.has_shapes() ||
         (likes.SlowShare() < 0.04 && likes.Usual().tolerance_ns < likes.Usual().ns);
}

Fit::Sizes HostSizes(const StepWork& work, double computing_ns) {
  return SizesOf(computing_ns, CountedSize(work), work.load.request_count(), work.launches);
}

Fit::Sizes GapSizes(const StepWork& work, double computing_ns) {
  return SizesOf(computing_ns, work.gap->previous_computing_ns, work.load.request_count(), 0);
}

double Over(const std::optional<Estimate>& estimate, double ns) {
  return estimate ? ns - estimate->ns : 0;
}

double Beyond(const std::optional<Estimate>& estimate, double ns) {
  return estimate && ns - estimate->ns > estimate->tolerance_ns ? ns - estimate->ns : 0;
}

// Operators that are each within their tolerance count too, if together they are not.
void JudgeOperators(const StepWork& work, const Expectation& expected, Judgement::Parts& parts) {
  constexpr size_t kLeastForCommonCause = 3;
  const auto is_sharp = [&](size_t i) {
    const std::optional<Estimate>& estimate = expected.operators[i].estimate;
    return estimate && estimate->ns > 0 && estimate->tolerance_ns < 0.75 * estimate->ns;
  };
  std::vector<double> ratios;
  double over_ns = 0;
  double squares = 0;
  for (size_t i = 0; i < work.operators.size(); ++i) {
    if (!is_sharp(i)) continue;
    const Estimate& estimate = *expected.operators[i].estimate;
    ratios.push_back(work.operators[i].ns / estimate.ns);
    over_ns += work.operators[i].ns - estimate.ns;
    squares += estimate.tolerance_ns * estimate.tolerance_ns;
  }
  double common = 1;
  if (ratios.size() >= kLeastForCommonCause && over_ns > std::sqrt(squares)) {
    std::ranges::sort(ratios);
    if (ratios[ratios.size() / 4] > 1.1) common = ratios[(ratios.size() - 1) / 2];
  }
  for (size_t i = 0; i < work.operators.size(); ++i) {
    std::optional<Estimate> estimate = expected.operators[i].estimate;
    if (!estimate) continue;
    const double ns = work.operators[i].ns;
    const double shared_ns = std::clamp(ns - estimate->ns, 0.0, (common - 1) * estimate->ns);
    parts.device_ns += shared_ns * expected.overlap;
    estimate->ns += shared_ns;
    if (const double own_ns = Beyond(estimate, ns); own_ns > 0) {
      parts.operators.emplace_back(work.operators[i].id, own_ns * expected.overlap);
    }
  }
}

void Scale(Judgement::Parts& parts, double factor) {
  for (auto& [id, ns] : parts.operators) ns *= factor;
  for (double* ns : {&parts.device_ns, &parts.exposed_ns, &parts.idle_ns, &parts.gap_ns})
    *ns *= factor;
}

}  // namespace

double Judgement::Parts::ComputingNs() const {
  double total_ns = device_ns;
  for (const auto& [id, ns] : operators) total_ns += ns;
  return total_ns;
}

template <typename T, typename... Arguments>
const T& StepModel::Add(Table<T>& table, uint64_t key, const Arguments&... arguments) {
  const auto [entry, added] = table.try_emplace(key);
  T& known = entry->second.known;
  const size_t before = known.bytes();
  known.Add(arguments...);
  entry->second.last_step = steps_;
  bytes_ += known.bytes() - before + (added ? kBytesOfEntry : 0);
  return known;
}

void StepModel::Learn(const StepWork& work) {
  if (work.is_empty || work.step.open) return;
  ++steps_;
  for (const OperatorWork& op : work.operators) {
    const double ns = op.ns / op.calls;
    const Likes& likes = Add(likes_, LikesKey(work, op), ns);
    if (!op.has_shapes()) {
      if (likes.count() <= Likes::kKept || !Settles(likes, work, op)) {
        Add(fits_, KeyOf(Part::kByLoad, op.name), LoadSizes(work, op), ns);
      }
    } else if (likes.count() <= kEnoughLikes) {  // So that each shape has the same weight.
      Add(fits_, KeyOf(Part::kByShapes, op.name), ShapeSizes(work, op), ns);
    }
  }
  const Fit::Sizes sizes = HostSizes(work, work.computing_ns);
  Add(fits_, KeyOf(Part::kIdle, work.label), sizes, work.idle_ns);
  if (work.rendezvous) Add(fits_, KeyOf(Part::kExposed, work.label), sizes, work.exposed_ns);
  if (work.gap)
    Add(fits_, KeyOf(Part::kGap, work.label), GapSizes(work, work.computing_ns), work.gap->ns);
  sizes_.Add(work.size);
  least_size_ = steps_ == 1 ? work.size : std::min(least_size_, work.size);
  most_size_ = std::max(most_size_, work.size);
  if (bytes_ > max_bytes_) Forget();
}

// First the shapes that never came again, and then whatever is oldest.
void StepModel::Forget() {
  std::erase_if(likes_, [&](const auto& entry) {
    return entry.second.known.count() == 1 && entry.second.last_step != steps_;
  });
  for (uint64_t age = steps_;; age /= 2) {
    bytes_ = 0;
    const auto sweep = [&](auto& table) {
      std::erase_if(table,
                    [&](const auto& entry) { return entry.second.last_step + age <= steps_; });
      for (const auto& [key, entry] : table) bytes_ += kBytesOfEntry + entry.known.bytes();
    };
    sweep(likes_);
    sweep(fits_);
    if (bytes_ <= max_bytes_ / 4 * 3) return;
  }
}

std::optional<Estimate> StepModel::FitAt(uint64_t key, const Fit::Sizes& sizes,
                                         double own_ns) const {
  const auto found = fits_.find(key);
  return found != fits_.end() ? found->second.known.At(sizes, own_ns) : std::nullopt;
}

Expectation::OfOperator StepModel::ExpectOperator(const StepWork& work,
                                                  const OperatorWork& op) const {
  constexpr double kLeastTolerance = 0.03;
  const auto likes = likes_.find(LikesKey(work, op));
  Expectation::OfOperator one{.repeats =
                                  likes != likes_.end() && Settles(likes->second.known, work, op)};
  const double own_ns = op.ns / op.calls;
  one.estimate = one.repeats ? likes->second.known.Usual()
                 : op.has_shapes()
                     ? FitAt(KeyOf(Part::kByShapes, op.name), ShapeSizes(work, op), own_ns)
                     : FitAt(KeyOf(Part::kByLoad, op.name), LoadSizes(work, op), own_ns);
  if (one.estimate) {
    const auto [ns, tolerance_ns] = *one.estimate;
    one.estimate = {ns * op.calls, (tolerance_ns + kLeastTolerance * ns) * op.calls};
  }
  return one;
}

// A language model's server that has been idle goes on with a prompt, which is more work than the
// last few requests were. So a light step serves requests that were there before it.
bool StepModel::ContinuesRequests(const StepWork& work) const {
  constexpr double kSlack = 1.05;
  if (work.phase != Phase::kUnknown) return work.phase == Phase::kDecode;
  if (sizes_.count() == 0) return false;
  const double light = sizes_.Quantile(0.75);
  if (most_size_ < 4 * light) return false;  // It has no prompts.
  const double previous = work.gap->previous_size;
  // Several requests seldom end at once, so after them a step can be somewhat heavier too.
  const bool was_draining = previous <= kSlack * least_size_;
  return work.size <= kSlack * (was_draining ? previous : std::max(previous, 1.3 * light));
}

Expectation StepModel::Expect(const StepWork& work) const {
  Expectation expected;
  expected.operators.reserve(work.operators.size());
  double total_ns = 0;
  double beyond_ns = 0;
  for (const OperatorWork& op : work.operators) {
    total_ns += op.ns;
    beyond_ns += Beyond(expected.operators.emplace_back(ExpectOperator(work, op)).estimate, op.ns);
  }
  if (total_ns > 0) expected.overlap = std::min(work.computing_ns / total_ns, 1.0);
  const double computing_ns = work.computing_ns - beyond_ns * expected.overlap;
  const Fit::Sizes sizes = HostSizes(work, computing_ns);
  expected.idle = FitAt(KeyOf(Part::kIdle, work.label), sizes, work.idle_ns);
  if (work.rendezvous) {
    expected.exposed = FitAt(KeyOf(Part::kExposed, work.label), sizes, work.exposed_ns);
  }
  if (work.gap) {
    expected.gap = FitAt(KeyOf(Part::kGap, work.label), GapSizes(work, computing_ns), work.gap->ns);
    expected.work_waited = work.gap->requests_waited || ContinuesRequests(work) ||
                           2 * work.gap->held_up_ns > Over(expected.gap, work.gap->ns);
  }
  return expected;
}

Judgement StepModel::Judge(const StepWork& work) const {
  if (work.is_empty || work.step.open) return {work.ns()};
  const Expectation expected = Expect(work);
  Judgement::Parts parts{.exposed_ns = Beyond(expected.exposed, work.exposed_ns),
                         .idle_ns = Beyond(expected.idle, work.idle_ns)};
  JudgeOperators(work, expected, parts);
  // A part that is slow can shorten another, as a slow kernel hides the host's time.
  const double over_ns[] = {Over(expected.idle, work.idle_ns),
                            Over(expected.exposed, work.exposed_ns)};
  const double sum_ns = parts.ComputingNs() + parts.exposed_ns + parts.idle_ns;
  const double within_ns =
      std::clamp(sum_ns + std::min(over_ns[0], 0.0) + std::min(over_ns[1], 0.0), 0.0, work.ns());
  if (sum_ns > 0) Scale(parts, within_ns / sum_ns);

  const double usual_ns = work.ns() - within_ns;
  const double least_ns =
      std::max(work.is_first ? kLeastFirstExcessNs : kLeastExcessNs, kLeastExcessShare * usual_ns);
  const double gap_ns = work.gap ? Beyond(expected.gap, work.gap->ns) : 0;
  const bool counts_gap = gap_ns > std::max(least_ns / 4, within_ns / 10) &&
                          (expected.work_waited || within_ns <= least_ns);
  if (counts_gap && within_ns + gap_ns > least_ns) {
    parts.gap_ns = gap_ns;
    return {usual_ns + work.gap->ns - gap_ns, within_ns + gap_ns, std::move(parts),
            !expected.work_waited};
  }
  if (within_ns > least_ns) return {usual_ns, within_ns, std::move(parts)};

  double expected_ns = work.ns() - over_ns[0] - over_ns[1];
  for (size_t i = 0; i < work.operators.size(); ++i) {
    const std::optional<Estimate>& estimate = expected.operators[i].estimate;
    if (!estimate || estimate->tolerance_ns > estimate->ns) continue;
    expected_ns -= Over(estimate, work.operators[i].ns) * expected.overlap;
  }
  return {std::max(expected_ns, 0.0)};
}

}  // namespace aclprof
