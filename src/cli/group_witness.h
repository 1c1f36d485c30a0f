#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstdint>

#include "base/descriptor.h"

namespace aclprof {

// Nothing in a signal says whether it was sent to one process, or to its whole group or service. So
// a second process waits beside this one, and tells of the signals that it gets too.
class GroupWitness {
 public:
  // `signals` must be blocked. If it cannot start, it sees nothing.
  explicit GroupWitness(const sigset_t& signals);
  GroupWitness(const GroupWitness&) = delete;
  ~GroupWitness();

  // Whether it has had this signal about now. It waits a moment for that.
  bool AlsoGot(int number);

 private:
  pid_t pid_ = -1;
  UniqueFd reports_;
  std::array<int64_t, NSIG> got_ns_{};  // By signal, until it is asked about.
};

}  // namespace aclprof
