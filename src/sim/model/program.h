// Turns model files into what the host launches. Only this folder sees protobuf.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/settings.h"
#include "sim/task.h"

namespace aclprof::sim {

inline constexpr size_t kMaxModelBytes = 256 << 20;
inline constexpr size_t kMaxSteps = 1'000'000;  // In one execution.
inline constexpr size_t kMaxLanes = 256;

// One run of a task. No branch depends on data, so loops are unrolled when a model is loaded.
struct Step {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t task;  // None for a step that only waits.
  uint32_t lane;
  uint32_t after = kNone;  // An earlier step, which must end first.
};

// A lane is one of the model's streams, numbered from 0.
struct Program {
  struct Entry {
    TaskRef task;  // Null if nothing runs.
    uint32_t lane;
  };
  std::string name;
  bool dynamic = false;
  uint32_t lanes = 1;
  std::vector<Entry> tasks;
  std::vector<Step> steps;
  std::vector<size_t> input_bytes;
  std::vector<size_t> output_bytes;
};

struct Target {
  const Settings& settings;
  uint32_t device;  // Driver id.
};

// `text` is a model in protobuf's text format, or a table of operators to replay.
absl::StatusOr<Program> ReadProgram(std::string_view text, const Target& target);

// A task for eager launches, from the text of one `Task` message.
absl::StatusOr<TaskRef> ReadTask(std::string_view text, const Target& target);

absl::StatusOr<TaskRef> MakeKernel(const char* name, const char* type, reporter::NodeKind kind,
                                   uint32_t blocks, uint64_t duration_ns, const Target& target);

}  // namespace aclprof::sim
