// What torch_npu's profiler leaves in an *_ascend_pt directory, beside the capture.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace aclprof::torch_npu {

// What the user asked the profiler for.
struct Settings {
  int level = 0;  // -1 is "Level_none".
  bool l2_cache = false;
  bool network = false;
  bool interconnect = false;
  bool before_cann_9 = false;  // Its tables have other headers.
};

// Times are host times. Text is as it was recorded, and a null view stands for none.
struct Framework {
  struct Span {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    uint32_t pid = 0;
    uint32_t thread = 0;
    std::string_view name;
  };
  struct Op : Span {
    // The number after "ProfilerStep#", as text.
    std::optional<std::string_view> step() const;

    int64_t sequence = 0;
    uint64_t forward_thread = 0;
    bool of_user = false;  // A record_function block.
    std::string_view input_types;
    std::string_view input_shapes;
    std::string_view call_stack;
    std::string_view modules;
    std::string_view flops;
  };
  struct QueueSpan : Span {
    uint64_t id = 0;  // An enqueue and its dequeue share it.
  };
  struct PythonCall : Span {
    uint32_t id = 0;  // On its thread.
    uint32_t parent = 0;
    std::optional<uint32_t> instance;  // If `name` is a module's class: which of its objects.
  };
  struct MemoryEvent {
    enum class Kind : uint8_t { kAllocation, kRelease, kBlockRelease };
    int64_t address = 0;
    int64_t host_ns = 0;
    int64_t bytes = 0;
    int64_t allocated = 0;  // These three are totals.
    int64_t reserved = 0;
    int64_t active = 0;
    int64_t stream = 0;
    int device = 0;
    Kind kind = Kind::kAllocation;
    bool of_workspace = false;
    bool of_own_allocator = false;
    uint32_t thread = 0;
  };

  Settings settings;
  std::vector<Op> ops;              // In order of start.
  std::vector<QueueSpan> enqueues;  // These two are in order of end.
  std::vector<QueueSpan> dequeues;
  std::vector<PythonCall> python_calls;
  std::vector<Span> collections;    // Of Python's garbage.
  std::vector<MemoryEvent> memory;  // Of NPUs, in order of time.
  std::vector<std::string> notes;   // What could not be read.
  uint64_t damaged_bytes = 0;

  std::deque<MappedFile> files;  // They hold the text.
};

// `capture` is the PROF_* directory in `folder`. A file that is missing is empty, and damage costs
// only the rest of its file.
Framework ReadFramework(const std::filesystem::path& folder, const std::filesystem::path& capture);

}  // namespace aclprof::torch_npu
