#pragma once

#include <map>

#include "analysis/context.h"
#include "ascend/layout/reporter.h"
#include "base/memory.h"

namespace aclprof {

// Pairs operators' allocations with their releases, and remembers each device's peak.
class MemoryLedger {
 public:
  // Past this many on a device, a new allocation is given at once, without its release.
  static constexpr size_t kMaxLive = 1 << 18;

  explicit MemoryLedger(Context& context) : context_(context) {}

  void Add(const reporter::OperatorMemory& record, int64_t host_ns);
  void Finish();

 private:
  // Copying every holder at each new peak would be quadratic. Instead each keeps what it held at
  // the latest peak that came before its own last change.
  struct Holder {
    uint64_t bytes = 0;
    uint64_t bytes_at_peak = 0;
    uint64_t peaks_seen = 0;
  };
  struct Device {
    std::map<uint64_t, Allocation> live;  // By address.
    std::map<std::string_view, Holder> holders;
    uint64_t bytes = 0;
    uint64_t peaks = 0;
    MemoryPeak peak;
  };

  static Holder& UpToDate(const Device& device, Holder& holder);
  void Release(Device& device, const Allocation& allocation);

  Context& context_;
  std::map<uint32_t, Device> devices_;
};

}  // namespace aclprof
