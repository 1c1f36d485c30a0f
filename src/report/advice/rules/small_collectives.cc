#include "absl/strings/str_cat.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kSmallCollectivesRule{
    "small_collectives", Rule::Topic::kCommunication, "Small collectives",
    "Send fewer and larger messages: bucket the tensors, or raise the batch. Where each is needed "
    "at once, HCCL_OP_EXPANSION_MODE=AIV lowers their latency.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        if (activity.kind != Activity::Kind::kSmallCollective) return 0.0;
        return runs.ns_with_dispatch() - runs.ns * LateShare(subject, activity.group);
      });
      const std::string what =
          absl::StrCat("Collectives of at most ", ByteSize(Activity::kSmallCollectiveBytes));
      return {savings.gain_ns, subject.Describe(savings, what.c_str())};
    }};

}  // namespace aclprof::report
