#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kSynchronizationRule{
    "synchronization", Rule::Topic::kHost, "Needless synchronisation",
    "Remove .item(), .cpu(), printing and explicit waits from the middle of the step, or wait once "
    "at its end. Check that ASCEND_LAUNCH_BLOCKING is not set.",
    [](const Subject& subject) -> Finding {
      // Without steps, only waits this frequent cannot be those that end a request.
      constexpr uint64_t kMostLaunchesPerSync = 10;
      const DeviceLog& log = subject.log;
      HostWaits::Sum syncs = log.waits.syncs_in_steps;
      if (log.waits.other_syncs.count * kMostLaunchesPerSync >= log.launches) {
        syncs.count += log.waits.other_syncs.count;
        syncs.ns += log.waits.other_syncs.ns;
      }
      return {syncs.ns,
              absl::StrFormat("In %d launches, the host waited %d time(s) for the device to run "
                              "dry before it launched more. That left the device idle for %s.",
                              log.launches, syncs.count, Time(syncs.ns))};
    }};

}  // namespace aclprof::report
