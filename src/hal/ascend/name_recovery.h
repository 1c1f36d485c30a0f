// Loading libmspti.so replaces the hooks for names, so every start, and the first unknown id during
// a capture, puts ours back. CANN 9.1 and later also give the strings that were missed. On 8.5 and
// 9.0, names first hashed in the 10 ms after such a load, or between a load and a later start, stay
// numbers unless a producer hashes them again.
#pragma once

#include <array>

#include "hal/ascend/cann.h"
#include "records/record_sink.h"

namespace aclprof {

// Watches for ids that we never saw hashed, because we were loaded late or another library has
// replaced our hook. It puts the hook back. From 9.1 it also asks CANN for their strings, and gives
// those to the next sink ahead of the records that use them.
class NameRecovery {
 public:
  NameRecovery(const Cann& cann, RecordSink& next) : cann_(cann), next_(next) {}

  void Watch(reporter::Call call, Bytes record);

 private:
  void Recover(std::initializer_list<uint64_t> ids);

  const Cann& cann_;
  RecordSink& next_;
  // Every record passes here, so an id seen lately must cost no more than one comparison.
  std::array<uint64_t, 1 << 14> recent_{};
};

}  // namespace aclprof
