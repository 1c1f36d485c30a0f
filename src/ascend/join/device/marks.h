#pragma once

#include <map>

#include "analysis/steps/user_ranges.h"
#include "ascend/layout/wire.h"

namespace aclprof {

// Reads the marks that one device's streams reached: step edges, the phases of an iteration, and
// the user's own.
class Marks {
 public:
  Marks(uint32_t device, Context& context, Steps& steps, UserRanges& user_ranges)
      : device_(device), context_(context), steps_(steps), user_ranges_(user_ranges) {}

  void Add(const wire::TrackMark& mark, uint32_t stream);

 private:
  static constexpr size_t kMaxOpen = 256;
  static constexpr size_t kMaxModels = 4096;  // Past this, the lowest id is forgotten.
  static constexpr size_t kMaxSpans = 4096;   // In one iteration.

  struct Open {
    Steps::Key key;
    Iteration iteration;
    bool given = false;  // By an iteration-end mark, and nothing has been marked since.
  };

  void Begin(const Steps::Key& key, uint32_t stream, int64_t ns);
  void End(const Steps::Key& key, int64_t ns);
  void AddPhase(Open& open, uint16_t tag, uint32_t stream, int64_t ns);
  void Give(Iteration& iteration, int64_t ns);

  uint32_t device_;
  Context& context_;
  Steps& steps_;
  UserRanges& user_ranges_;
  std::vector<Open> open_;
  std::map<uint32_t, int64_t> previous_end_ns_;               // By model.
  std::map<std::pair<uint32_t, bool>, int64_t> span_starts_;  // By stream, and if it is a fetch.
};

}  // namespace aclprof
