#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kExposedCommunicationRule{
    "exposed_communication", Rule::Topic::kCommunication, "Exposed communication",
    "Run the collectives on a stream of their own beside independent computation, or use fused "
    "operators such as MatmulAllReduce. For sends and receives in a pipeline, use more "
    "micro-batches.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        if (activity.kind != Activity::Kind::kCollective) return 0.0;
        return runs.ns_with_dispatch() - runs.ns * LateShare(subject, activity.group);
      });
      std::string evidence = subject.Describe(savings, "Collectives");
      const double computing_ns =
          subject.ShortenOperators([](const Shape&, double, const Runs& runs) { return runs.ns; })
              .runs.ns;
      if (computing_ns < savings.gain_ns) {
        absl::StrAppendFormat(
            &evidence,
            " Computation could hide at most %s of that, and the rest needs less data, "
            "faster links or less waiting.",
            Time(computing_ns));
      }
      if (savings.runs.blocked_ns > savings.runs.ns / 10) {
        absl::StrAppendFormat(&evidence, " They spent %s waiting for other ranks.",
                              Time(savings.runs.blocked_ns));
      }
      if (std::ranges::none_of(subject.groups, [](const auto& g) { return g.ranks.size() > 1; }))
        evidence += " A late rank looks the same: raw captures of all ranks tell it apart.";
      return {savings.gain_ns, evidence};
    }};

}  // namespace aclprof::report
