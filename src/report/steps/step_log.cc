#include "report/steps/step_log.h"

#include <algorithm>

namespace aclprof::report {
namespace {

bool IsSlower(const Period& a, const Period& b) {
  return a.ns() != b.ns() ? a.ns() > b.ns() : a < b;
}

}  // namespace

void StepLog::Add(Period step) {
  step.ordinal = counts_[{step.capture, step.lane()}]++;
  durations_.Add(step.ns());
  if (sample_.size() < kSampled) {
    sample_.push_back(step);
  } else if (const uint64_t slot = random_() % durations_.count(); slot < kSampled) {
    sample_[slot] = step;
  }
  slowest_.push_back(step);
  std::push_heap(slowest_.begin(), slowest_.end(), IsSlower);
  if (slowest_.size() <= kSlowest) return;
  std::pop_heap(slowest_.begin(), slowest_.end(), IsSlower);
  slowest_.pop_back();
}

std::vector<Period> StepLog::Slowest() const {
  std::vector<Period> steps = slowest_;
  std::sort_heap(steps.begin(), steps.end(), IsSlower);
  return steps;
}

std::vector<Period> StepLog::Sample() const {
  std::vector<Period> steps = sample_;
  std::sort(steps.begin(), steps.end());
  return steps;
}

Period StepLog::Median() const {
  std::vector<Period> steps = sample_;
  const auto middle = steps.begin() + steps.size() / 2;
  std::nth_element(steps.begin(), middle, steps.end(), IsSlower);
  return *middle;
}

}  // namespace aclprof::report
