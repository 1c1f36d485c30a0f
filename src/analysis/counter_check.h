#pragma once

#include "analysis/context.h"

namespace aclprof {

// Marks counters that cannot be right. The vendor's tables have no column for that, so notes say
// which operators are meant.
class CounterCheck {
 public:
  explicit CounterCheck(Context& context) : context_(context) {}

  void Apply(const DeviceInfo& device, Task& task);

 private:
  void Note(std::string_view name, std::string_view fault);

  Context& context_;
  CountedSet<std::string_view> named_;
};

}  // namespace aclprof
