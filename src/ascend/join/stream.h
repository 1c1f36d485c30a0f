#pragma once

#include <memory>
#include <vector>

#include "ascend/join/destructions.h"
#include "ascend/join/device/counter_records.h"
#include "ascend/join/device/in_order.h"
#include "ascend/join/eager_tasks.h"
#include "ascend/join/graph_tasks.h"
#include "base/memory.h"

namespace aclprof {

// A task that the AI CPU made for a collective. The host knows nothing of it.
struct DeviceMadeTask {
  uint64_t group = 0;
  uint32_t ranks = kUnset;
  CollectiveTask task;
};

// Where the host's and the device's records of one stream meet.
struct Stream {
  static constexpr uint32_t kNoBacklog = UINT32_MAX;

  // Whether a captured graph had the stream at this time, or took it later.
  bool WasCaptured(int64_t host_ns) const {
    return !captured_graphs.empty() && host_ns < captured_graphs.Newest(0)->retired_ns;
  }
  std::optional<uint32_t> CapturedModelAt(int64_t host_ns, int64_t error_ns = 0) const {
    const GraphTasks::Version* version = captured_graphs.At(0, host_ns, error_ns);
    return version != nullptr ? std::optional(version->task.model) : std::nullopt;
  }
  void SetCapturedModel(uint32_t model, int64_t host_ns) {
    if (CapturedModelAt(host_ns) != model) captured_graphs.Add({.model = model}, host_ns);
  }

  uint32_t device = 0;
  uint32_t id = 0;

  // From the host.
  EagerTasks eager;
  GraphTasks graph;
  GraphTasks captured_operators;
  GraphTasks captured_graphs;   // One task for each, with the id 0 and nothing but its model.
  uint32_t unplaced_eager = 0;  // Tracks that have arrived, but are still in their Timeline.
  uint32_t unplaced_graph = 0;

  // From the device.
  Executions executions;
  CounterRecords counters;
  InOrder<CoreCounters> untimed_counters;
  InOrder<L2Counters> l2;
  InOrder<AicpuDetails> aicpu;
  InOrder<uint32_t> block_dims;
  InOrder<DeviceMadeTask> device_made;
  Queue<uint64_t> flips;  // The ticks of those that no execution has passed yet.
  uint32_t flips_passed = 0;
  uint32_t backlog = kNoBacklog;  // The least id left of work that was queued before the capture.

  Destructions destructions;

  // The task that was matched last. Its subtasks and the task itself share one match.
  struct Match {
    bool valid = false;
    bool pending = false;  // It is for the first of the ended executions.
    bool known = false;    // The host reported it.
    bool outside = false;  // If not: it was launched outside the capture.
    bool whole_seen = false;
    uint64_t end = 0;  // Of the latest execution that used it.
    HostTask task;
  } match;

  MemoryCharge charge{MemoryUse::kAnalysis, sizeof(Stream)};
  bool active = false;  // In its device's list of streams with executions.
};

// One device's streams, made on first use and kept for good.
class Streams {
 public:
  // Added to an id. The 910A logs AI CPU tasks on another channel than the rest of their stream and
  // in no order with it, so they are matched as a stream of their own.
  static constexpr uint32_t kAicpuLane = 1 << 16;

  explicit Streams(uint32_t device) : device_(device) {}

  Stream& operator[](uint32_t key) {
    if (key == recent_key_) return *recent_;
    std::unique_ptr<Stream>& stream = by_key_[key];
    if (stream == nullptr) {
      stream = std::make_unique<Stream>();
      stream->device = device_;
      stream->id = key % kAicpuLane;
    }
    recent_key_ = key;
    return *(recent_ = stream.get());
  }

  template <typename Visit>
  void ForEach(Visit visit) {
    for (auto& [key, stream] : by_key_) visit(*stream);
  }

 private:
  uint32_t device_;
  CountedMap<uint32_t, std::unique_ptr<Stream>> by_key_;
  uint32_t recent_key_ = UINT32_MAX;
  Stream* recent_ = nullptr;
};

}  // namespace aclprof
