#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/diff/diff.h"
#include "report/json.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

std::string VerdictKey(Verdict verdict) {
  constexpr const char* kKeys[] = {"changed", "untested", "noise", "small"};
  return kKeys[static_cast<size_t>(verdict)];
}

std::string Growth(double before_ns, double after_ns) {
  if (before_ns < 0.5) return "new";
  if (after_ns < 0.5) return "gone";
  if (after_ns >= 10 * before_ns) return absl::StrFormat("x%.0f", after_ns / before_ns);
  return absl::StrFormat("%+.1f%%", 100 * (after_ns / before_ns - 1));
}

std::string Conclusion(const Diff& diff) {
  const std::string times = absl::StrFormat(
      "%s went from %s to %s (%s)",
      !diff.per_step       ? "Time for the same work"
      : diff.like_for_like ? "For the same mix of work, time per step"
                           : "Time per step",
      Time(diff.before_ns), Time(diff.after_ns), Growth(diff.before_ns, diff.after_ns));
  if (!diff.changed())
    return "No change. " + times + ", and no part of that stands out from noise.";
  if (diff.changes.empty() || !diff.changes[0].counts()) {
    return times + ". Steps changed, but no one operator or stall did.";
  }
  const Change& first = diff.changes[0];
  std::string text =
      absl::StrFormat("%s. The largest change is %s: %s", times, Fit(first.Phrase(), kColumns - 10),
                      SignedTime(first.delta_ns()));
  if (first.its_steps_ns > 0 && first.its_steps_ns < 0.9 * diff.before_ns) {
    absl::StrAppend(&text, ", which is ", Percent(std::abs(first.delta_ns()), first.its_steps_ns),
                    " of the steps that run it");
  }
  // The host's noise can move the total more than the changes do, and even the other way.
  const double net_ns = diff.NetShare() * diff.before_ns;
  if (std::abs(diff.after_ns - diff.before_ns - net_ns) > std::abs(net_ns) / 2) {
    absl::StrAppendFormat(&text, ". Without noise, the difference is %+.1f%%",
                          100 * diff.NetShare());
  }
  return text + ".";
}

void AppendSide(std::string& out, const char* side, const Profile& profile) {
  std::string text = profile.captures[0].name;
  if (profile.captures.size() > 1)
    absl::StrAppend(&text, " and ", profile.captures.size() - 1, " more");
  absl::StrAppend(&text, ", ", profile.steps.durations().count(), " step(s)");
  if (profile.simulated()) text += ", simulated";
  out += Wrap(text, side, "   ");
  for (const Profile::Capture& capture : profile.captures) {
    for (const std::string& note : capture.notes) out += Wrap(note, "   Note: ", "         ");
  }
  if (profile.has_losses()) out += "   Note: records were lost; aclprof report says which.\n";
}

void AppendChanges(std::string& out, const char* title, std::span<const Change> changes,
                   size_t top) {
  TextTable table(title, {"share", "A", "B", "change", "", "", "what"});
  for (const Change& change : First(changes, top)) {
    table.Add({change.counts() ? Percent(change.share, 1) : "", Time(change.before_ns),
               Time(change.after_ns), SignedTime(change.delta_ns()),
               Growth(change.before_ns, change.after_ns),
               change.verdict == Verdict::kUntested ? "untested" : "", change.Phrase()});
  }
  table.AppendTo(out, changes.size());
}

void WriteChange(Json& json, const Change& change) {
  json.Fields("before_ns", Json::Ns{change.before_ns}, "after_ns", Json::Ns{change.after_ns});
  json.Fields("verdict", VerdictKey(change.verdict), "p_value", change.p_value);
}

// Those that count, and the noise.
std::pair<std::span<const Change>, std::span<const Change>> Split(const Diff& diff) {
  const auto noise = std::find_if(diff.changes.begin(), diff.changes.end(),
                                  [](const Change& change) { return !change.counts(); });
  return {{diff.changes.begin(), noise}, {noise, diff.changes.end()}};
}

}  // namespace

std::string DiffText(const Diff& diff, size_t top) {
  constexpr size_t kNoiseShown = 3;
  std::string out;
  if (diff.before.simulated() || diff.after.simulated()) out.append(kSimulatedWarning).append("\n");
  AppendSide(out, "A: ", diff.before);
  AppendSide(out, "B: ", diff.after);
  out.append("\n").append(Wrap(Conclusion(diff), "", ""));
  const auto [real, noise] = Split(diff);
  AppendChanges(out, diff.per_step ? "Changes, per step" : "Changes", real, top);
  TextTable steps("Steps",
                  {"", "A", "B", "change", "", "verdict", diff.like_for_like ? "kind" : ""});
  for (const Change& step : diff.steps) {
    steps.Add({step.cost.name, Time(step.before_ns), Time(step.after_ns),
               SignedTime(step.delta_ns()), Growth(step.before_ns, step.after_ns),
               VerdictKey(step.verdict), step.step_kind});
  }
  steps.AppendTo(out);
  AppendChanges(out, "Within the noise", noise, std::min(top, kNoiseShown));
  if (!diff.per_step && !diff.like_for_like) {
    out += "\nWithout 4 like steps in each run, only operators with 3 or more calls are tested.\n";
  }
  return out;
}

std::string DiffJson(const Diff& diff, size_t top) {
  Json json;
  const auto side = [&](const char* key, const Profile& profile, double ns) {
    json.Fields(key, [&] {
      json.Object([&] {
        json.Fields("time_ns", Json::Ns{ns}, "steps", profile.steps.durations().count());
        WriteOrigin(json, profile);
      });
    });
  };
  const auto list = [&](const char* key, std::span<const Change> changes) {
    json.List(key, First(changes, top), [&](const Change& change) {
      json.CostFields(change.cost);
      WriteChange(json, change);
      json.Fields("share", change.share, "shapes", change.shapes, "step_kind", change.step_kind);
    });
  };
  json.Object([&] {
    json.Fields("schema", 1, "summary", Conclusion(diff), "changed", diff.changed());
    json.Fields("regression", diff.Regression(), "per_step", diff.per_step, "like_for_like",
                diff.like_for_like);
    side("before", diff.before, diff.before_ns);
    side("after", diff.after, diff.after_ns);
    list("changes", Split(diff).first);
    list("noise", Split(diff).second);
    json.List("steps", diff.steps, [&](const Change& step) {
      json.Fields("quantile", step.cost.name, "step_kind", step.step_kind);
      WriteChange(json, step);
    });
  });
  return json.text() + "\n";
}

}  // namespace aclprof::report
