#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kExposedCommunicationRule{
    "exposed_communication", "Exposed communication",
    "Run the collectives on a stream of their own beside independent computation, or use fused "
    "operators such as MatmulAllReduce. For sends and receives in a pipeline, use more "
    "micro-batches.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        if (activity.kind != Activity::Kind::kCollective) return 0.0;
        return runs.ns_with_dispatch() - runs.ns * LateShare(subject, activity.group);
      });
      std::string evidence = subject.Describe(savings, "Collectives");
      const bool has_peers = std::ranges::any_of(
          subject.groups, [](const RankWaits::Group& group) { return group.ranks.size() > 1; });
      if (!has_peers) {
        if (savings.runs.blocked_ns > savings.runs.ns / 10)
          absl::StrAppendFormat(&evidence, " They only wait for %s.",
                                Time(savings.runs.blocked_ns));
        evidence +=
            " Any wait for a late rank is included: raw captures of all ranks tell it apart.";
      }
      return {savings.gain_ns, evidence};
    }};

}  // namespace aclprof::report
