#pragma once

#include <tuple>
#include <vector>

#include "analysis/operator_table.h"
#include "ascend/join/host/timeline.h"
#include "base/memory.h"

namespace aclprof {

// Says what a task is, from the reports around its track.
class Describer {
 public:
  Describer(Context& context, OperatorTable& operators)
      : context_(context), operators_(operators) {}

  // Whether it is unlikely that more details of this launch are on their way.
  bool LooksComplete(const Track& track, const Nest& nest, Timeline& timeline, bool in_graph);

  // `task` comes with its number, its model and the thread of its launch.
  void Describe(const Track& track, const Nest& nest, Timeline& timeline, HostTask& task);

  // The next index for a collective of this name in its group. Each rank counts for itself.
  uint32_t CountCollective(const Collective& collective);

 private:
  // Over all devices. Past it, collectives are numbered from 0 again, with a note.
  static constexpr size_t kMaxGroups = 1 << 16;

  // Leaves the operator's tensors in `tensors_`.
  OperatorTable::Description Gather(const Track& track, const Nest& nest, uint64_t name,
                                    bool in_graph);
  void GatherTensors(const Nest& nest, uint64_t name);
  void DescribeSubtasks(const Track& track, const Nest& nest, HostTask& task);
  void DescribeCollectiveTask(const Track& track, const Nest& nest, Timeline& timeline,
                              HostTask& task);
  Collective DescribeCollective(const Track& track, const Nest& nest, Timeline& timeline,
                                const HostTask& task);

  Context& context_;
  OperatorTable& operators_;
  std::vector<Tensor> tensors_;
  // By device, by group, and by whether an AI CPU runs it.
  CountedMap<std::tuple<uint32_t, uint64_t, bool>, uint32_t> collective_counts_;
};

// Fills in what an operator record says about a collective.
void ApplyOpInfo(const reporter::HcclOpInfo& info, Dictionary& names, Collective& collective);

}  // namespace aclprof
