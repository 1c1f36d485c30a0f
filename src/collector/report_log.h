#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "records/record_sink.h"

namespace aclprof {

// Persistent reports in their order, compressed. A copy shares all but the latest few.
class ReportLog {
 public:
  struct Entry {
    uint64_t serial;  // Grows with each entry.
    uint64_t key;
    ReportKind kind;
    Bytes record;
  };

  // After an exception, nothing has changed.
  void Append(const Entry& entry);
  // Those with serials in [from, to).
  void ForEach(uint64_t from, uint64_t to, absl::FunctionRef<void(const Entry&)> visit) const;

  uint64_t end() const { return end_; }  // One above the last serial.
  size_t raw_bytes() const { return raw_bytes_; }
  size_t stored_bytes() const { return block_bytes_ + open_.capacity(); }

 private:
  struct Block {
    uint64_t end;
    size_t raw_bytes;
    std::string stored;
  };

  void Compress();

  std::vector<std::shared_ptr<const Block>> blocks_;
  std::string open_;
  uint64_t end_ = 0;
  size_t raw_bytes_ = 0;
  size_t block_bytes_ = 0;
};

}  // namespace aclprof
