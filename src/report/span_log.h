#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/descriptor.h"
#include "report/span.h"

namespace aclprof::report {

// Every span of the captures, in about six bytes each. Which steps deserve a closer look is known
// only at the end, and reading these back costs a small part of analysing the capture again.
//
// Past some megabytes it moves to a temporary file. If none can be written, it stays in memory.
class SpanLog {
 public:
  // Captures come one after another.
  void StartCapture(uint32_t capture);
  void Add(const Span& span);
  void Add(const ThreadSpan& span);
  void Finish() { EndBlock(); }

  // Gives, in their order, all that lie in stretches which are `wanted`, and some others.
  absl::Status Replay(uint32_t capture, absl::FunctionRef<bool(int64_t, int64_t)> wanted,
                      absl::FunctionRef<void(const Span&)> give,
                      absl::FunctionRef<void(const ThreadSpan&)> give_of_thread) const;

 private:
  static constexpr size_t kBlockBytes = 32 << 10;
  static constexpr size_t kMostInMemory = 4 << 20;

  struct Block {
    uint32_t capture = 0;
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = INT64_MIN;
    std::string bytes;  // Empty if it is in the file.
    uint64_t offset = 0;
    size_t size = 0;
  };
  // Where a cost was last seen in a block. It is stored only when it changes.
  struct Place {
    size_t block = SIZE_MAX;
    uint32_t device = 0;
    uint32_t lane = 0;
  };

  uint8_t* Begin();
  void End(uint8_t* at, int64_t start_ns, int64_t end_ns);
  void EndBlock();
  bool Spill(Block& block);

  std::vector<Block> blocks_;
  Block open_;
  int64_t previous_ns_ = 0;
  std::vector<Place> places_;  // By cost.
  size_t bytes_in_memory_ = 0;
  UniqueFd file_;
  uint64_t file_bytes_ = 0;
};

}  // namespace aclprof::report
