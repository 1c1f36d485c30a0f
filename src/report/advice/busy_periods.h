// How much sooner a device would finish if some of its work were shorter.
//
// A busy period is a stretch in which the device never rests. Where lanes have overlapped, it also
// takes in what the last of them runs next, since nothing shows that this waited for the others.
// Dependencies are not recorded, so periods are taken to follow one another, and the lanes within
// one to be independent. A period can then shrink by no more than what is saved in it, and never
// below the work that is left on its busiest lane. Only those lanes count which end it, or which
// another lane may have waited for. What another lane hides therefore gains nothing.
//
// Periods of one kind are added together, which bounds the memory and can only raise the result.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"

namespace aclprof::report {

// The caller's number for what ran. They are dense, from 0.
using ActivityId = uint32_t;

// Sums over some runs of one activity.
struct Runs {
  double count = 0;
  double ns = 0;
  double dispatch_ns = 0;  // The short gaps before them, which go if they go.
  double fusable_ns = 0;   // What fusing them with their small neighbours would save.
  double excess_ns = 0;    // Of those that were slow, over what is usual.
  double blocked_ns = 0;   // In which a collective only waited.

  double ns_with_dispatch() const { return ns + dispatch_ns; }
  double mean_ns() const { return ns / count; }
  Runs& operator+=(const Runs& other) {
    count += other.count;
    ns += other.ns;
    dispatch_ns += other.dispatch_ns;
    fusable_ns += other.fusable_ns;
    excess_ns += other.excess_ns;
    blocked_ns += other.blocked_ns;
    return *this;
  }
};

class BusyPeriods {
 public:
  // How much shorter these runs would be. It must be linear in them.
  using Saving = absl::FunctionRef<double(ActivityId, const Runs&)>;

  // Runs come in order of start. Those of one lane do not overlap.
  void Add(ActivityId activity, uint64_t lane, int64_t start_ns, int64_t end_ns, Runs run);
  void Finish() { Close(); }

  const std::vector<Runs>& totals() const { return totals_; }  // By activity.
  double Gain(Saving saving) const;

 private:
  static constexpr size_t kMaxEntries = 1 << 18;

  struct Entry {
    uint64_t lane;
    ActivityId activity;
    Runs runs;
  };
  // Periods with several lanes, which are numbered from the busiest.
  struct Kind {
    double ns = 0;
    // By lane, by whether the lane was on the way to the end, and by activity.
    std::map<std::tuple<uint32_t, bool, ActivityId>, Runs> runs;
  };
  struct OpenLane {
    uint64_t id;
    int64_t end_ns;
    bool awaited = false;
  };

  void FollowLanes(uint64_t lane, int64_t start_ns, int64_t end_ns);
  void Compact();
  void Close();

  std::vector<Runs> totals_;
  std::vector<Runs> alone_;  // By activity: the periods of one run.
  // By the longest activities of their two busiest lanes.
  std::map<std::pair<ActivityId, ActivityId>, Kind> kinds_;
  size_t entries_ = 0;

  std::vector<Entry> open_;
  std::vector<OpenLane> open_lanes_;
  size_t compact_at_ = 1024;
  int64_t start_ns_ = 0;
  int64_t end_ns_ = INT64_MIN;
  uint64_t last_lane_ = 0;  // The one that ends then.
};

}  // namespace aclprof::report
