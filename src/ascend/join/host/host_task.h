// What the host has said about a task, by the time its device records are matched to it.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "analysis/operator_table.h"
#include "ascend/layout/reporter.h"

namespace aclprof {

// The meaning of a task track's type.
struct TrackType {
  // Those from kControl on are never part of a launch.
  enum class Role : uint8_t { kOther, kKernel, kFfts, kCopy, kControl, kFlip, kMark };
  std::string_view name;
  Role role = Role::kOther;
  reporter::NodeKind kind = reporter::NodeKind::kInvalid;  // Of a kernel.
};

// A collective as it was launched. One in a graph runs many times.
struct HostCollective {
  Collective description;  // Without times and tasks.
  uint32_t tracks = 0;
  uint32_t main_tracks = 0;
  uint32_t executions = 0;
};

// For the few tasks that hold several operators, or belong to a collective.
struct TaskParts {
  struct Subtask {
    uint32_t context;
    OperatorRef op;
  };
  std::vector<Subtask> operators;  // By context. If empty, every subtask is the task's operator.

  std::shared_ptr<HostCollective> collective;
  uint32_t track = 0;                   // This task's number in the collective.
  CollectiveTask plain;                 // Stands for any context that `details` lacks.
  std::vector<CollectiveTask> details;  // By context.
};

template <typename Part>
const Part* FindContext(const std::vector<Part>& parts, uint32_t context) {
  const auto found = std::partition_point(parts.begin(), parts.end(),
                                          [=](const Part& part) { return part.context < context; });
  return found != parts.end() && found->context == context ? &*found : nullptr;
}

struct HostTask {
  // The id, with the number of times that the stream's ids have started over above its 16 bits.
  // On a chip with serial numbers it is Serials::Number, or in a graph the serial itself.
  int64_t number = 0;
  const TrackType* type = nullptr;  // Null if only a captured graph's operator record is known.
  OperatorRef op;
  std::string_view kernel;
  Launch launch;
  uint32_t model = kNoModel;
  bool launched = false;  // Named by a launch, and not only by its kernel.
  std::optional<Copy> copy;
  std::shared_ptr<const TaskParts> parts;

  uint16_t id() const { return static_cast<uint16_t>(number); }
  int64_t batch() const { return number >> 16; }
};

}  // namespace aclprof
