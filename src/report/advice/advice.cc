#include "report/advice/advice.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

std::string Advice::Gain() const {
  return absl::StrFormat("up to %s%s (%s)", Time(gain_ns()), steps != 0 ? " a step" : "",
                         Percent(share, 1));
}

namespace {

// In the order of kRules.
std::vector<Advice> AdviseOne(const Subject& subject) {
  constexpr double kLeastShare = 0.02;
  const DeviceLog& log = subject.log;
  // A rank that waits for another would only wait longer.
  const bool waits =
      !log.is_stage && kLateRankRule.examine(subject).gain_ns >= kLeastShare * log.active_ns;
  std::vector<Advice> all;
  for (const Rule* rule : kRules) {
    if (waits && rule->topic != Rule::Topic::kCommunication) continue;
    auto [gain_ns, evidence] = rule->examine(subject);
    if (log.active_ns <= 0 || gain_ns < kLeastShare * log.active_ns) continue;
    if (rule->topic == Rule::Topic::kKernels &&
        std::ranges::count(all, &kLaunchBoundRule, &Advice::rule) != 0) {
      evidence += " Where the device waits for launches, this gains only once that is fixed.";
    }
    gain_ns = std::min(gain_ns, log.active_ns);
    all.push_back({rule, std::move(evidence), log.capture, log.device, log.steps, gain_ns,
                   gain_ns / log.active_ns});
  }
  return all;
}

// One device that sends or receives. Both are shares of its time.
struct Stage {
  double gain;
  double own;  // Not spent in communication.
};

double OwnShare(const Subject& subject) {
  const Savings communication = subject.Shorten([](const Activity& activity, const Runs& runs) {
    using enum Activity::Kind;
    return activity.kind == kCollective || activity.kind == kSmallCollective ? runs.ns : 0;
  });
  return 1 - communication.gain_ns / subject.log.active_ns;
}

// The stages of a pipeline can run in turn, and then their gains add up. A capture does not say
// which devices are replicas of one stage, but only as many can run in turn as fit in the step.
double GainInTurn(std::vector<Stage> stages) {
  std::ranges::sort(stages, std::greater(), [](const Stage& s) { return s.gain / s.own; });
  double gain = 0;
  double room = 1;
  for (const Stage& stage : stages) {
    const double part = std::min(room / stage.own, 1.0);
    gain += part * stage.gain;
    room -= part * stage.own;
  }
  return gain;
}

}  // namespace

std::vector<Advice> Advise(const Profile& profile, const Roofline& roofline) {
  const std::vector<RankWaits::Group> groups = profile.rank_waits.Groups();
  std::vector<Advice> all;
  std::map<const Rule*, std::vector<Stage>> stages;
  for (const DeviceLog& log : profile.device_logs) {
    const Subject subject{profile, roofline, groups, log};
    const double own = log.is_stage ? OwnShare(subject) : 1;
    for (Advice& advice : AdviseOne(subject)) {
      if (log.is_stage && advice.rule->topic != Rule::Topic::kCommunication)
        stages[advice.rule].push_back({advice.share, std::max(own, advice.share)});
      const auto known = std::ranges::find(all, advice.rule, &Advice::rule);
      if (known == all.end()) {
        all.push_back(std::move(advice));
      } else if (advice.gain_ns() > known->gain_ns()) {
        *known = std::move(advice);
      }
    }
  }
  for (Advice& advice : all) {
    const double share = GainInTurn(stages[advice.rule]);
    if (stages[advice.rule].size() < 2 || share <= advice.share) continue;
    absl::StrAppend(&advice.evidence, " This device alone gains ", Time(advice.gain_ns()),
                    ". The rest is that of other stages of the pipeline, if they run in turn.");
    advice.total_gain_ns *= share / std::exchange(advice.share, share);
  }
  std::ranges::stable_sort(all, std::greater(), &Advice::gain_ns);
  return all;
}

void AppendAdvice(std::string& out, const Profile& profile, std::span<const Advice> advice) {
  if (!advice.empty()) out += "\nAdvice. Each gain is an upper bound, and they do not add up.\n";
  for (size_t i = 0; i < advice.size(); ++i) {
    const Advice& item = advice[i];
    std::string heading = absl::StrCat(item.rule->title, ": ", item.Gain());
    if (profile.device_logs.size() > 1)
      absl::StrAppend(&heading, ", on device ", DeviceName(profile, item.capture, item.device));
    out += Wrap(heading, absl::StrFormat("%3d. ", i + 1), "     ");
    out += Wrap(item.evidence, "     ", "     ");
    out += Wrap(item.rule->remedy, "     Try: ", "     ");
  }
}

void WriteAdvice(Json& json, std::span<const Advice> advice) {
  json.List("advice", advice, [&](const Advice& item) {
    json.Fields("rule", item.rule->key, "gain_ns", Json::Ns{item.gain_ns()}, "total_gain_ns",
                Json::Ns{item.total_gain_ns}, "share", item.share, "steps", item.steps);
    json.Fields("capture", item.capture, "device", item.device);
    json.Fields("title", item.rule->title, "evidence", item.evidence, "remedy", item.rule->remedy);
  });
}

}  // namespace aclprof::report
