#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "report/costs.h"
#include "report/steps/step_log.h"

namespace aclprof::report {

// One device's part of a step that was slow for its work, before its causes are known.
struct Suspect {
  Period period;  // With its gap, if that has an excess. `expected_ns` is then of both.
  double excess_ns = 0;
  // These three add up to the excess.
  std::vector<Amount> known;  // Operators, and the like.
  double exposed_ns = 0;
  double host_ns = 0;
  double gap_excess_ns = 0;  // A part of `host_ns`.
  bool doubtful = false;     // As in a Judgement.
  bool open = false;         // It had not ended.
  std::optional<Rendezvous> rendezvous;

  bool has_gap() const { return gap_excess_ns > 0; }
};

// Those with the largest excess. Doubtful ones have their own room, as an idle server has many.
class Suspects {
 public:
  static constexpr size_t kMaxCertain = 4096;  // Those with the largest excess are kept.
  static constexpr size_t kMaxDoubtful = 1024;

  void Add(Suspect suspect) {
    const bool doubtful = suspect.doubtful;
    std::vector<Suspect>& heap = doubtful ? doubtful_ : certain_;
    heap.push_back(std::move(suspect));
    std::ranges::push_heap(heap, std::greater(), &Suspect::excess_ns);
    if (heap.size() <= (doubtful ? kMaxDoubtful : kMaxCertain)) return;
    std::ranges::pop_heap(heap, std::greater(), &Suspect::excess_ns);
    heap.pop_back();
    if (!doubtful) ++left_out_;
  }

  // Largest excess first.
  std::vector<Suspect> Sorted() const {
    std::vector<Suspect> all = certain_;
    all.insert(all.end(), doubtful_.begin(), doubtful_.end());
    std::ranges::stable_sort(all, std::greater(), &Suspect::excess_ns);
    return all;
  }
  uint64_t left_out() const { return left_out_; }

 private:
  std::vector<Suspect> certain_;
  std::vector<Suspect> doubtful_;
  uint64_t left_out_ = 0;
};

}  // namespace aclprof::report
