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

std::vector<Advice> Advise(const Profile& profile, const Roofline& roofline) {
  constexpr double kLeastShare = 0.02;
  const std::vector<RankWaits::Group> groups = profile.rank_waits.Groups();
  std::vector<Advice> all;
  for (const Rule* rule : kRules) {
    std::optional<Advice> best;
    for (const DeviceLog& log : profile.device_logs) {
      Finding finding = rule->examine({profile, roofline, groups, log});
      if (log.active_ns <= 0 || finding.gain_ns < kLeastShare * log.active_ns) continue;
      const double gain_ns = std::min(finding.gain_ns, log.active_ns);
      Advice advice{rule,    std::move(finding.evidence), log.capture, log.device, log.steps,
                    gain_ns, gain_ns / log.active_ns};
      if (!best || advice.gain_ns() > best->gain_ns()) best = std::move(advice);
    }
    if (best) all.push_back(std::move(*best));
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
