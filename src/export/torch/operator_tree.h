// Ties kernels to PyTorch's operators and steps, by the rules of torch_npu's own analysis.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "export/timeline/trace_writer.h"
#include "input/torch/framework.h"
#include "records/ids.h"

namespace aclprof::torch_npu {

// Anything on a device that an arrow from the host ends at. Its times are host times.
struct Kernel {
  int64_t launch_ns;
  int64_t start_ns;
  int64_t end_ns;
  TraceLane lane;
  bool on_ai_core;
  uint32_t op = kUnset;  // The one that launched it, as an index into Framework::ops.
};

// The device time in which a step's kernels ran.
struct StepWindow {
  std::string_view id;
  int64_t host_start_ns;
  int64_t start_ns;
  int64_t end_ns;  // Not part of it.
};

// One tree for all threads, in which an operator's parent is the latest that has not ended.
class OperatorTree {
 public:
  struct DeviceTime {
    int64_t ns = 0;
    int64_t ai_core_ns = 0;
  };
  struct Node {
    uint32_t parent = kUnset;
    int64_t host_self_ns = 0;
    DeviceTime self;
    DeviceTime total;
  };

  // It sorts the kernels by launch, and sets their operators.
  OperatorTree(const Framework& framework, std::span<Kernel> kernels);

  // As Framework::ops.
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<StepWindow>& steps() const { return steps_; }
  // The first whose window has the time.
  const StepWindow* StepAt(int64_t ns) const;

 private:
  // The kernels of one dequeue, or without a task queue of one launch.
  struct Batch {
    int64_t id;
    uint32_t op;
    std::span<Kernel> kernels;
  };

  std::vector<Batch> LinkOperators();
  void FillFromQueue(std::vector<Batch>& batches, std::span<Kernel> kernels) const;
  std::vector<Batch> BatchesOfLaunches(std::span<Kernel> kernels) const;
  void SumDeviceTime(std::span<const Batch> batches);
  void FindSteps(std::span<const Batch> batches);

  const Framework& framework_;
  std::vector<Node> nodes_;
  std::vector<StepWindow> steps_;
  std::vector<int64_t> reach_ns_;  // The latest end of the steps up to each.
};

}  // namespace aclprof::torch_npu
