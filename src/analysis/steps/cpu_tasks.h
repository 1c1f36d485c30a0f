#pragma once

#include <functional>
#include <optional>

#include "analysis/operator_table.h"

namespace aclprof {

// Makes tasks of the operators that a framework ran on the CPU.
//
// Operators call each other, but the tasks of a stream must not overlap. So each task lasts for its
// operator's own time, and those of one outermost operator follow each other from its start, in the
// order in which they ended. A task's stream is its thread.
class CpuTasks {
 public:
  CpuTasks(Context& context, OperatorTable& operators, std::function<void(const Task&)> give)
      : context_(context), operators_(operators), give_(std::move(give)) {}

  // The edges of each operator, properly nested on its thread.
  void Begin(const UserRange& range);
  void End(const UserRange& range);

  bool any() const { return next_id_ != 0; }
  // No further task will start before this, if every stamp before `progress_ns` has come.
  int64_t SettledNs(int64_t progress_ns) const;

 private:
  struct Run {
    OperatorRef op;  // Null if it is no task.
    int64_t ns = 0;
  };
  struct Frame {
    uint64_t name;
    int64_t inner_ns = 0;
    uint32_t calls = 0;
    // An operator whose only call is to one of its own name just picks an overload. Like PyTorch's
    // profiler we count the two as one, so such a first call waits here.
    std::optional<Run> namesake;
  };
  struct Stack {
    CountedVector<Frame> frames;
    int64_t laid_ns = 0;  // Where the next task starts.
  };

  const Operator* Describe(uint64_t name, const UserRange& range);
  void Lay(uint32_t thread, Stack& stack, const Run& run);

  Context& context_;
  OperatorTable& operators_;
  std::function<void(const Task&)> give_;
  CountedMap<uint32_t, Stack> stacks_;  // By thread.
  CountedVector<Tensor> tensors_;
  uint64_t next_id_ = 0;
};

}  // namespace aclprof
