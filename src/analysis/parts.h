#pragma once

#include <map>

#include "analysis/counter_check.h"
#include "analysis/operator_table.h"
#include "analysis/steps/device_output.h"
#include "analysis/steps/user_ranges.h"

namespace aclprof {

// The insides of an Analysis, which its Decoder feeds.
struct AnalysisParts {
  AnalysisParts(EventSink& sink, const AnalysisOptions& options) : context(sink, options) {}

  DeviceOutput& OutputOf(uint32_t device) {
    return outputs.try_emplace(device, device, context, steps).first->second;
  }

  Context context;
  OperatorTable operators{context};
  CounterCheck counter_check{context};
  Steps steps{context};
  CpuTasks cpu_tasks{context, operators,
                     [this](const Task& task) { OutputOf(task.device).Add(task); }};
  UserRanges user_ranges{context, steps, cpu_tasks};
  std::map<uint32_t, DeviceOutput> outputs;
};

}  // namespace aclprof
