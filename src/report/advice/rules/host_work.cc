#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kHostWorkRule{
    "host_work", Rule::Topic::kHost, "Host work that the device waits for",
    "Do that work on another thread, or for the next step while the device runs this one.",
    [](const Subject& subject) -> Finding {
      const Profile& profile = subject.profile;
      const HostWaits::Sum& waits = subject.log.waits.long_gaps;
      // A stall that few steps have is an outlier, and is explained as one.
      if (waits.count < 2 || 2.0 * waits.count < subject.log.steps) return {};
      std::string evidence = absl::StrFormat(
          "Within steps, the device waited %d times for the host, %s each on average.", waits.count,
          Time(waits.ns / static_cast<double>(waits.count)));
      const std::vector<Amount> causes =
          profile.Ranked(CostKind::kIdleInRange, CostKind::kIdleInCall);
      if (!causes.empty() && causes[0].ns >= waits.ns / 2) {
        absl::StrAppend(&evidence, " The host was mostly ",
                        Fit(profile.costs[causes[0].cost].Place(), kColumns), ".");
      }
      if (!subject.log.knows_launches)
        evidence += " This input records no launches, so rows that it leaves out look the same.";
      return {waits.ns, evidence};
    }};

}  // namespace aclprof::report
