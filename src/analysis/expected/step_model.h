// Learns what steps usually take for their work, and judges each by that. Each part of a step
// is expected to take:
// - An operator whose shapes repeat, or a graph's operator: the median of its earlier times with
//   those shapes, in steps of about that size.
// - An operator whose shapes never repeat: what a line through the nearest shapes gives, along the
//   tensor size that explains them best.
// - An operator without shapes: the same, over the declared load. Without that, over the other
//   operators' time, since there is more work if all take longer, and a slow operator if one does.
// - Exposed communication, idle time and the gap before the step: the same, over the step's
//   computing time, its size and its number of launches.
//
// A part has an excess if it is more than four standard deviations above its expectation, judged by
// the median deviation. A device's first step must be 50 ms over, since it pays for whatever is set
// up lazily.
#pragma once

#include <vector>

#include "analysis/expected/fit.h"
#include "analysis/expected/step_work.h"

namespace aclprof {

// For each part of a step. Nothing where too little like it has been seen.
struct Expectation {
  struct OfOperator {
    std::optional<Estimate> estimate;  // For all its calls.
    bool repeats = false;              // These very shapes are known.
  };
  std::vector<OfOperator> operators;  // As in the StepWork.
  double overlap = 1;                 // The computing time, over the sum of its operators'.
  std::optional<Estimate> exposed;
  std::optional<Estimate> idle;
  std::optional<Estimate> gap;
  bool work_waited = false;  // During the gap, as far as can be told.
};

struct Judgement {
  // The excess of each part that is beyond what is usual for it.
  struct Parts {
    std::vector<std::pair<uint32_t, double>> operators;  // By Operator::id.
    double device_ns = 0;  // What all operators have in common, as when the clock is lowered.
    double exposed_ns = 0;
    double idle_ns = 0;
    double gap_ns = 0;

    double ComputingNs() const;
  };

  double expected_ns = 0;  // Of the step, with its gap if that has an excess.
  double excess_ns = 0;    // 0 unless it stands out. The parts add up to it.
  Parts parts;
  // It stands out only if work was waiting in its gap, and nothing here shows that.
  bool doubtful = false;

  bool stands_out() const { return excess_ns > 0 && !doubtful; }
};

class StepModel {
 public:
  // Past `max_bytes`, it forgets the operators that it has not seen for longest.
  explicit StepModel(size_t max_bytes) : max_bytes_(max_bytes) {}

  void Learn(const StepWork& work);
  // The step may have been learnt already.
  Expectation Expect(const StepWork& work) const;
  Judgement Judge(const StepWork& work) const;

 private:
  template <typename T>
  struct Entry {
    T known;
    uint64_t last_step = 0;
  };
  template <typename T>
  using Table = CountedMap<uint64_t, Entry<T>>;

  template <typename T, typename... Arguments>
  const T& Add(Table<T>& table, uint64_t key, const Arguments&... arguments);
  std::optional<Estimate> FitAt(uint64_t key, const Fit::Sizes& sizes, double own_ns) const;
  Expectation::OfOperator ExpectOperator(const StepWork& work, const OperatorWork& op) const;
  bool ContinuesRequests(const StepWork& work) const;
  void Forget();

  size_t max_bytes_;
  size_t bytes_ = 0;
  uint64_t steps_ = 0;
  Table<Likes> likes_;  // The time of one call, by operator and shapes.
  Table<Fit> fits_;
  Likes sizes_;  // Of steps.
  double least_size_ = 0;
  double most_size_ = 0;
};

}  // namespace aclprof
