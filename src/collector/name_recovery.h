#pragma once

#include "absl/container/flat_hash_set.h"
#include "format/forwarding_sink.h"
#include "hal/symbols.h"

namespace aclprof {

// For a library that was loaded late: asks CANN for the strings behind ids that we never saw
// hashed, and gives them to the next sink ahead of the records that use them.
class NameRecovery : public ForwardingSink {
 public:
  NameRecovery(const Symbols& symbols, RecordSink& next) : symbols_(symbols) { Add(next); }

  void OnReport(reporter::Call call, bool persistent, Bytes record) override;

 private:
  void Recover(std::initializer_list<uint64_t> ids);

  const Symbols& symbols_;
  absl::flat_hash_set<uint64_t> asked_;
};

}  // namespace aclprof
