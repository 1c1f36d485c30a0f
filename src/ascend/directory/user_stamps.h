#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ascend/directory/layout.h"
#include "ascend/directory/timed_stream.h"
#include "records/record_sink.h"

namespace aclprof::vendor {

// Turns the vendor's finished ranges back into the stamps that made them. A range is written when
// it ends, after those inside it, so all must be read before the first can be given.
class UserStamps {
 public:
  // Takes every record of `stream`.
  void Read(TimedStream& stream);
  // Call once, after the last Read.
  void Order();

  uint64_t due_ticks() const {
    return next_ < stamps_.size() ? stamps_[next_].stamp.ticks : TimedStream::kNever;
  }
  void GiveUpTo(uint64_t ticks, RecordSink& sink);

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    uint64_t payload;
    uint64_t domain;
    uint32_t message;  // Index into messages_.
    uint32_t thread;
    uint32_t category;
    uint32_t event;
    uint32_t id;
    int32_t payload_type;
  };
  struct RangeStamp {
    Stamp stamp;
    uint32_t range;  // An index into ranges_.
  };

  void Add(const UserRecord& record, std::string message);
  void Emit(uint32_t range, StampKind kind, uint32_t id);

  std::vector<Range> ranges_;
  std::vector<std::string> messages_;
  absl::flat_hash_map<std::string, uint32_t> message_numbers_;
  std::vector<RangeStamp> stamps_;
  size_t next_ = 0;
};

}  // namespace aclprof::vendor
