#pragma once

#include <memory>
#include <span>

#include "base/thread.h"
#include "runtime/features/subscriptions/op_record.h"

namespace aclprof {

// Writes whole records to a subscriber's descriptor, from a thread of its own. Whatever the reader
// does, nobody waits for it without a limit, and what it does not get is counted.
class PipeWriter {
 public:
  static constexpr size_t kMaxBacklog = 200'000;

  explicit PipeWriter(int fd);
  PipeWriter(const PipeWriter&) = delete;
  // Leaves the descriptor open, unless Close was called.
  ~PipeWriter();

  absl::Status Start();
  // Never blocks.
  void Write(std::span<const OpRecord> records) noexcept;

  // Goes on writing for as long as the reader keeps up, then closes the descriptor. Returns how
  // many records were lost in all.
  uint64_t Close();

 private:
  struct State;
  std::shared_ptr<State> state_;
  Thread thread_;
};

}  // namespace aclprof
