#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "export/exporter.h"
#include "export/symbolizer.h"
#include "export/timeline/lane_layout.h"
#include "export/timeline/trace_writer.h"

namespace aclprof {

// The vendor's groups of lanes, by their sort indexes.
enum class LaneGroup : uint8_t {
  kHostUsage = 5,
  kApplication = 6,
  kCann = 7,
  kCoreUsage = 13,
  kHardware = 14,
  kFrequency = 15,
  kCommunication = 16,
  kMemory = 17,
  kHbm = 19,
  kDdr = 20,
  kLlc = 21,
  kPcie = 22,
  kHccs = 23,
  kNic = 24,
  kRoce = 25,
  kOverlap = 31,
};

// One trace file, which any number of captures share in Unix time.
class TimelineFile {
 public:
  // With `several`, labels say which capture a group of lanes is from.
  TimelineFile(std::unique_ptr<TraceWriter> writer, bool several)
      : writer_(std::move(writer)), several_(several) {}

  // The result draws one capture. It and `target` must not outlive the timeline.
  std::unique_ptr<Exporter> Add(const ExportTarget& target);
  absl::Status Close() { return writer_->Close(); }

 private:
  friend class Canvas;

  std::unique_ptr<TraceWriter> writer_;
  bool several_;
  uint32_t captures_ = 0;
  absl::flat_hash_set<uint32_t> pids_;
  Symbolizer symbolizer_;
};

// One capture's share of a timeline: it makes processes and lanes as they are needed. Its times are
// host times, and a device is kNoDevice for the host.
class Canvas {
 public:
  struct Place {
    LaneGroup group;
    uint32_t device;
    uint32_t tid;
    // Whether the slices are known to nest. If not, those that do not go to further lanes.
    bool nested = false;
  };

  Canvas(TimelineFile& timeline, const CaptureInfo& capture);

  // `name` is asked once, for the first slice in a place.
  void Draw(const Place& place, absl::FunctionRef<std::string()> name, TraceSlice slice);
  void Count(LaneGroup group, uint32_t device, std::string_view name, int64_t host_ns,
             std::initializer_list<TraceValue> values);

  // Unique in the timeline for each `number` below 2^31.
  uint64_t FlowId(uint64_t number) const { return number << 32 | index_; }
  // A moment on a thread's lane of calls.
  TraceFlow::Origin OriginAt(uint32_t thread, int64_t host_ns);
  Symbolizer& symbolizer() { return timeline_.symbolizer_; }

 private:
  struct Lanes {
    std::vector<TraceLane> lanes;
    LaneLayout layout;
  };

  uint32_t Pid(LaneGroup group, uint32_t device);
  std::string Label(uint32_t device) const;

  TimelineFile& timeline_;
  TraceWriter& writer_;
  const CaptureInfo& capture_;
  uint32_t index_;
  uint32_t last_extra_tid_;
  absl::flat_hash_map<std::pair<LaneGroup, uint32_t>, uint32_t> pids_;
  // By whether they nest, and by group, device and tid.
  absl::node_hash_map<std::tuple<bool, LaneGroup, uint32_t, uint32_t>, Lanes> lanes_;
};

}  // namespace aclprof
