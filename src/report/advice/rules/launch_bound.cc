#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kLaunchBoundRule{
    "launch_bound", Rule::Topic::kHost, "A launch-bound host",
    "Capture the step as one graph (ACL graph, or torch.compile with torchair), so that one call "
    "launches it. Fused operators and larger batches also mean fewer launches for the same work.",
    [](const Subject& subject) -> Finding {
      // A few gaps are the edges of steps that were not marked.
      constexpr uint64_t kMostLaunchesPerGap = 20;
      const DeviceLog& log = subject.log;
      const HostWaits::Sum& waits = log.waits.launches;
      if (waits.count * kMostLaunchesPerGap < log.launches) return {};
      return {waits.ns + log.waits.short_edges_ns,
              absl::StrFormat("The device waited for %d of %d launches, %s each on average.%s",
                              waits.count, log.launches,
                              Time(waits.ns / static_cast<double>(waits.count)),
                              log.knows_launches ? ""
                                                 : " This input records no launches, so every gap "
                                                   "of over 5 us is taken for such a wait.")};
    }};

}  // namespace aclprof::report
