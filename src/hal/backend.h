// All that the runtime knows about a vendor's devices. A backend gives its records to the
// collector: as its own bytes, for its Decoder, or as finished tasks. What has a default is
// optional.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "analysis/decoder.h"
#include "collector/collector.h"
#include "hal/request.h"

namespace aclprof {

// Keeps the devices in line with a request. The engine calls it from one thread at a time.
class DeviceCollection {
 public:
  virtual ~DeviceCollection() = default;

  // Describes each device to the collector ahead of its records. On return, the collector has the
  // records of what has stopped. After an error, apply a request that did work.
  virtual absl::Status Apply(const DeviceRequest& request) = 0;
  // Returns once the collector has the records of all finished tasks.
  virtual absl::Status Flush() = 0;

  // A device has opened or closed. An error is noted in the records, and kept for TakeError.
  virtual void FollowDevices() {}
  virtual absl::Status TakeError() { return absl::OkStatus(); }
  // Runs `action`, which does not throw, while no device records are on their way into the rings.
  virtual void BetweenReads(absl::FunctionRef<void()> action) { action(); }
};

enum class StreamMark : uint8_t { kStepStart, kStepEnd, kMark, kRangeEdge };

// Any thread, but calls of Attach, Prepare and Collect do not overlap.
class Backend {
 public:
  // Finds the devices, if that has not succeeded yet. NotFound means that this machine has none.
  // `on_devices_changed` is called whenever one opens or closes, on the thread that did that.
  virtual absl::Status Attach(void (*on_devices_changed)()) = 0;

  // ---- At any time ----

  // kNone until Attach has succeeded.
  virtual BackendKind kind() const = 0;
  virtual DeviceSet open_devices() const = 0;
  // An error that names it, if another profiler is at work in this process.
  virtual absl::Status CheckNoOtherProfiler() const { return absl::OkStatus(); }
  // Whether both can be served at once, as two spellings of one group can.
  virtual bool SameCounters(const MetricRequest&, const MetricRequest&) const { return true; }
  virtual ReportSource Reports() const { return {}; }
  // Null if all its tasks come finished.
  virtual MakeDecoder decoder() const { return nullptr; }
  // Whether the starts and ends of tasks come on this channel.
  virtual bool LogsTasks(ChannelId) const { return false; }
  // Before and after the runtime stops collecting at exit, when the vendor's libraries may be gone.
  virtual void BeginExit() {}
  virtual void EndExit() {}

  // ---- Once attached ----

  // The user's ids count from 0 without a gap.
  virtual absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id) const = 0;
  // With `metrics`, as the device would be while it counts those.
  virtual absl::StatusOr<DeviceInfo> Describe(uint32_t device,
                                              const MetricRequest* metrics) const = 0;
  virtual std::vector<std::string> MetricGroups(const DeviceInfo&) const { return {}; }
  virtual bool HasModel(uint32_t /*model*/) const { return false; }
  // Queues a mark, which the device reports with `index` when the stream reaches it.
  virtual absl::Status MarkStream(uint64_t /*index*/, StreamMark, void* /*stream*/) const {
    return absl::UnimplementedError("this backend cannot mark a stream");
  }

  // Before each new or changed request for devices.
  virtual absl::Status Prepare() { return absl::OkStatus(); }
  // At most one exists at a time.
  virtual absl::StatusOr<std::unique_ptr<DeviceCollection>> Collect(Collector& collector) = 0;

 protected:
  ~Backend() = default;  // Trivial, so that a backend can outlive every static destructor.
};

// The backend that the runtime is linked with defines this.
Backend& GetBackend();

}  // namespace aclprof
