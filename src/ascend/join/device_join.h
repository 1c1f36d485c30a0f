#pragma once

#include "analysis/counter_check.h"
#include "ascend/join/device.h"

namespace aclprof {

// Makes a Task of each execution, once its host task and its counters have come or been waited for.
class DeviceJoin {
 public:
  DeviceJoin(Context& context, OperatorTable& operators, CounterCheck& counter_check)
      : context_(context), operators_(operators), counter_check_(counter_check) {}

  void Run(Device& device);
  // After a last Run while flushing: counts what is left over.
  void Finish(Device& device);

 private:
  // Returns whether it stopped with more that it could join.
  bool Drain(Device& device, Stream& stream);
  bool DetailsHaveCome(const Device& device, Stream& stream, const Operator* op) const;
  void Emit(Device& device, Stream& stream, const Operator* op);
  void SetTimes(const Device& device, Stream& stream, Task& task);
  void AttachDetails(Device& device, Stream& stream, Task& task);
  void AttachCollective(Device& device, Stream& stream, Task& task);
  void GiveUnfinishedCollective(Device& device);
  void Release(Device& device, uint64_t pending_ticks, bool all);

  Context& context_;
  OperatorTable& operators_;
  CounterCheck& counter_check_;
};

}  // namespace aclprof
