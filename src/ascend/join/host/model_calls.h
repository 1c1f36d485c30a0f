#pragma once

#include <optional>

#include "ascend/join/host/timeline.h"

namespace aclprof {

// One thread's executions, or its loads, of models. Each is reported as two equal events, and
// nothing says which of the two is the beginning.
class ModelCalls {
 public:
  // Returns the call that this event ends, if it ends one. Otherwise it begins one.
  std::optional<Range> Add(const reporter::Event& event) {
    if (!open_ || open_->item != event.item || request_ != event.request) {
      open_ = Range{.begin = event.time, .end = UINT64_MAX, .item = event.item};
      request_ = event.request;
      return std::nullopt;
    }
    const uint64_t other = open_->begin;
    const Range call{std::min(other, event.time), std::max(other, event.time), event.item};
    open_.reset();
    ended_.Push(call);
    ended_.Sort();
    return call;
  }

  const Range* EndedAround(uint64_t time) { return Enclosing(ended_, time); }

  uint32_t ModelAt(uint64_t time) {
    const Range* call = ended_.empty() ? nullptr : EndedAround(time);
    if (call == nullptr && open_ && open_->Contains(time)) call = &*open_;
    return call != nullptr ? static_cast<uint32_t>(call->item) : kNoModel;
  }

  void Trim(uint64_t time) { ended_.PopBelow(time); }
  bool open() const { return open_.has_value(); }
  size_t size() const { return ended_.size(); }

 private:
  std::optional<Range> open_;
  uint32_t request_ = 0;
  Ranges ended_;
};

}  // namespace aclprof
