#include "runtime/features/flight/outlier_watch.h"

#include "absl/strings/str_cat.h"

namespace aclprof {
namespace {

// A save takes the place of others for a while, so it needs more than a line in a report does.
constexpr double kLeastSavedNs = 10 * kMillisecond;
constexpr double kLeastSavedShare = 0.5;

constexpr int64_t kLeastOverdueNs = kSecond;
constexpr int64_t kOverdueFactor = 4;

}  // namespace

void OutlierWatch::OnOpenStep(const Step& step, int64_t read_ns) {
  const int64_t ns = read_ns - step.start_ns;
  if (!is_warm() || step.start_ns <= overdue_start_ns_ ||
      ns < std::max(kLeastOverdueNs, kOverdueFactor * longest_ns_)) {
    return;
  }
  if (on_slow_({absl::StrCat("a step had not ended after ", SpellTime(ns)), step.start_ns})) {
    overdue_start_ns_ = step.start_ns;
  }
}

void OutlierWatch::OnJudged(const StepWork& work, const Judgement& judgement) {
  const Step& step = work.step;
  if (!judgement.stands_out() && !work.is_first && !work.is_empty) {
    longest_ns_ = std::max(longest_ns_, step.end_ns - step.start_ns);
  }
  if (!judgement.stands_out() ||
      judgement.excess_ns < std::max(kLeastSavedNs, kLeastSavedShare * judgement.expected_ns)) {
    return;
  }
  const auto ns = static_cast<int64_t>(judgement.expected_ns + judgement.excess_ns);
  on_slow_({absl::StrCat("a step took ", SpellTime(ns), ", and its work usually takes ",
                         SpellTime(static_cast<int64_t>(judgement.expected_ns))),
            step.end_ns - ns, step.start_ns == overdue_start_ns_});
}

}  // namespace aclprof
