// The streams of one clock, given to a sink up to a moment in host time.
#pragma once

#include <deque>

#include "absl/container/flat_hash_map.h"
#include "ascend/directory/layout.h"
#include "ascend/directory/timed_stream.h"
#include "ascend/directory/user_stamps.h"

namespace aclprof::vendor {

inline constexpr int64_t kNeverNs = INT64_MAX;

// Ticks to host time and back. Only for pacing: it saturates, so that even garbage keeps its order.
class Pace {
 public:
  explicit Pace(const ClockAnchor& anchor = {}) : anchor_(anchor) {}
  int64_t ToNs(uint64_t ticks) const;
  // At least every tick count whose time is `ns` or earlier.
  uint64_t ToTicks(int64_t ns) const;

 private:
  ClockAnchor anchor_;
};

// With `skim`, GiveUpTo passes over records that later ones do not depend on.
class HostFeed {
 public:
  explicit HostFeed(const ClockAnchor& anchor) : pace_(anchor) {}

  void Add(const HostFile& file, bool persistent, SliceReader slices);
  void AddUserRecords(SliceReader slices);
  void Start();

  bool gave_names() const { return gave_names_; }  // Of an operator or a kernel, as string ids.
  std::optional<int64_t> FirstLaunchNs() const;
  int64_t DueNs() const;
  void GiveUpTo(int64_t ns, bool skim, RecordSink& sink);
  uint64_t bytes_read() const;

 private:
  struct Stream {
    const HostFile* file;
    bool persistent;
    std::unique_ptr<TimedStream> records;
  };
  void Give(const Stream& stream, bool skim, RecordSink& sink);

  Pace pace_;
  std::vector<Stream> streams_;
  UserStamps stamps_;
  uint64_t stamp_bytes_ = 0;
  bool gave_names_ = false;
};

class DeviceFeed {
 public:
  explicit DeviceFeed(DeviceInfo device) : device_(std::move(device)) {}

  void Add(driver::Channel channel, SliceReader slices, const SampleOrigin& origin = {});
  uint64_t FirstTaskTicks() const;
  void Start(const ClockAnchor& anchor, const std::optional<ClockAnchor>& sample_anchor,
             const ClockAnchor& host_anchor);

  int64_t DueNs() const;
  void GiveUpTo(int64_t ns, bool skim, RecordSink& sink);
  uint64_t bytes_read() const;

 private:
  struct Stream {
    driver::Channel channel;
    TimedStream records;
    // For records without a time: where their task id is, and which tasks have ended.
    size_t task_offset = 0;
    absl::flat_hash_map<uint16_t, uint32_t> ended;
    Pace pace{};
  };
  void NoteTaskEnds(driver::Channel log, Bytes records);
  void GiveUntimed(Stream& stream, bool skim, RecordSink& sink);

  DeviceInfo device_;
  std::deque<Stream> timed_;
  std::deque<Stream> untimed_;
};

}  // namespace aclprof::vendor
