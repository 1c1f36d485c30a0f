#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "ascend/layout/reporter.h"
#include "base/bytes.h"

namespace aclprof {

// HCCL reports the ranges of a graph's collectives during STOP, so they lie at the end of a
// capture. This takes them in a first pass, and gives each ahead of its first task track in the
// second.
class LateRanges {
 public:
  // For each persistent report of the first pass, and after the last.
  void Collect(reporter::Call call, Bytes record);
  void EndCollecting();

  // For each persistent report of the second pass: the ranges that should precede it.
  std::vector<reporter::Api> TakeUpTo(reporter::Call call, Bytes record);

 private:
  using Key = std::tuple<uint32_t, uint64_t, uint16_t>;  // Thread, beginning and level.

  std::map<Key, reporter::Api> ranges_;
  std::vector<reporter::Api> launches_;  // Until it is known which are a collective's.
};

}  // namespace aclprof
