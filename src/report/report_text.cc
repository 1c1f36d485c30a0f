#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "export/findings.h"
#include "report/layout.h"
#include "report/report.h"
#include "report/requests/request_output.h"
#include "report/roofline/roofline_output.h"
#include "report/steps/step_text.h"

namespace aclprof::report {
namespace {

class ReportPrinter {
 public:
  ReportPrinter(const Report& report, size_t top)
      : report_(report), profile_(report.profile), top_(top) {}

  std::string Print() {
    if (profile_.simulated()) out_.append(kSimulatedWarning).append("\n");
    const size_t captures = profile_.captures.size();
    const bool captures_first = captures <= kMaxCapturesFirst;
    if (captures_first) {
      Captures(captures);
    } else {
      absl::StrAppend(&out_, captures, " captures, which are listed at the end\n");
    }
    out_ += '\n';
    for (const std::string& sentence : report_.summary) out_ += Wrap(sentence, "* ", "  ");
    report_.of_one_request ? AppendRequest(out_, report_, top_) : Tables();
    if (!captures_first) {
      out_ += "\nCaptures\n";
      Captures(top_);
    }
    Losses();
    return std::move(out_);
  }

 private:
  static constexpr size_t kMaxCapturesFirst = 4;

  void Tables() {
    AppendAdvice(out_, profile_, First(report_.advice, top_));
    AppendSteps(out_, report_, top_);
    AppendRequests(out_, report_, top_);
    Devices();
    IdleCauses();
    Durations("Operators", CostKind::kOperator);
    AppendRoofline(out_, profile_, report_.roofline, top_);
    Scopes();
    Durations("Collectives", CostKind::kCollective);
    Ranks();
    Durations("User ranges", CostKind::kRange);
    Durations("Other tasks", CostKind::kTask);
    SampledMemory();
    Memory();
    Stacks();
  }

  std::string DeviceName(uint32_t capture, uint32_t device) const {
    return report::DeviceName(profile_, capture, device);
  }

  // The first `count`, and any others that have a note or a step in the table of slow ones.
  void Captures(size_t count) {
    size_t left_out = 0;
    for (size_t i = 0; i < profile_.captures.size(); ++i) {
      const Profile::Capture& capture = profile_.captures[i];
      const auto is_here = [=](const Outlier& outlier) { return outlier.period.capture == i; };
      if (i >= count && capture.notes.empty() &&
          std::ranges::none_of(First(report_.outliers.steps, top_), is_here)) {
        ++left_out;
        continue;
      }
      const CaptureInfo& info = capture.info;
      std::vector<std::string> facts;
      if (!info.program.empty()) facts.push_back(info.program);
      if (info.pid != 0) facts.push_back(absl::StrCat("pid ", info.pid));
      if (!info.host.empty()) facts.push_back("host " + info.host);
      if (info.rank >= 0) facts.push_back(absl::StrCat("rank ", info.rank));
      if (!capture.chips.empty()) {
        const std::string& chip = capture.chips.begin()->second;
        facts.push_back(absl::StrCat(capture.chips.size(), " x ", chip.empty() ? "device" : chip));
      }
      facts.push_back(Time(capture.ns()));
      if (capture.form != Form::kRaw)
        facts.push_back(absl::StrCat("read from a ", FormName(capture.form)));
      const std::string number = profile_.captures.size() > 1 ? absl::StrCat(i, ": ") : "";
      out_ += Wrap(capture.name, number, "  ") + Wrap(absl::StrJoin(facts, ", "), "  ", "  ");
      for (const std::string& note : capture.notes) out_ += Wrap(note, "  Note: ", "        ");
    }
    if (left_out != 0) absl::StrAppend(&out_, "and ", left_out, " more\n");
  }

  void Devices() {
    TextTable table("Where the time went",
                    {"total", "compute", "", "exposed comm", "", "idle", "", "device"});
    const bool communicates = profile_.Total().exposed_ns > 0;
    constexpr size_t kLeastShown = 16;
    size_t count = 0;
    for (uint32_t i = 0; i < profile_.captures.size(); ++i) {
      for (const auto& [device, time] : profile_.captures[i].devices) {
        if (++count > std::max(top_, kLeastShown)) continue;
        table.Add({Time(time.total_ns), Time(time.computing_ns()),
                   Percent(time.computing_ns(), time.total_ns),
                   communicates ? Time(time.exposed_ns) : "",
                   communicates ? Percent(time.exposed_ns, time.total_ns) : "", Time(time.idle_ns),
                   Percent(time.idle_ns, time.total_ns), DeviceName(i, device)});
      }
    }
    table.AppendTo(out_, count);
  }

  void IdleCauses() {
    const std::vector<Amount> causes = profile_.Ranked(CostKind::kIdleInRange, CostKind::kIdle);
    const double idle_ns = profile_.Total().idle_ns;
    TextTable table("Why the device was idle", {"gaps", "total", "share", "longest", "cause"});
    for (const Amount& cause : First(causes, top_)) {
      const Histogram& ns = profile_.tallies[cause.cost].ns;
      table.Add({absl::StrCat(ns.count()), Time(cause.ns), Percent(cause.ns, idle_ns),
                 Time(ns.max()), profile_.costs[cause.cost].Phrase()});
    }
    table.AppendTo(out_, causes.size());
  }

  void Durations(const char* title, CostKind kind) {
    const std::vector<Amount> ranked = profile_.Ranked(kind);
    TextTable table(title,
                    {"count", "total", "p50", "p99", "max", "wait", "transit", "bound by", "name"});
    for (const Amount& amount : First(ranked, top_)) {
      const Tally& tally = profile_.tallies[amount.cost];
      const auto bound = profile_.BoundOf(amount.cost);
      const bool has_planes = tally.wait_ns + tally.transit_ns > 0;
      table.Add({absl::StrCat(tally.ns.count()), Time(amount.ns), Time(tally.ns.Quantile(0.5)),
                 Time(tally.ns.Quantile(0.99)), Time(tally.ns.max()),
                 has_planes ? Time(tally.wait_ns) : "", has_planes ? Time(tally.transit_ns) : "",
                 bound ? absl::StrFormat("%s %2.0f%%", bound->pipe, 100 * bound->ratio) : "",
                 profile_.costs[amount.cost].name});
    }
    table.AppendTo(out_, ranked.size());
  }

  // It gets more rows than other tables, since most of them only lead to the others.
  void Scopes() {
    constexpr size_t kRowsPerTop = 3;
    const ScopeTree& tree = profile_.scopes;
    const std::vector<ScopeId> shown = tree.Heaviest(std::min(top_, tree.size()) * kRowsPerTop);
    const bool on_device = tree.has_device_time();
    if (!on_device && std::ranges::none_of(shown, [&](ScopeId id) { return tree[id].depth > 1; })) {
      return;  // The table of ranges says it all.
    }
    const auto of_device = [&](double ns) { return on_device ? Time(ns) : ""; };
    TextTable table("Time by scope", {"count", "host", "self", "device", "self", "scope"});
    for (const ScopeId id : shown) {
      const Scope& scope = tree[id];
      table.Add({absl::StrCat(scope.count), Time(scope.host_ns), Time(scope.host_self_ns),
                 of_device(scope.device_ns), of_device(scope.device_self_ns),
                 std::string(scope.depth - 1, ' ') + scope.name});
    }
    const double outside_ns = tree[ScopeTree::kRoot].device_self_ns;
    const bool has_outside = on_device && outside_ns > 0;
    if (has_outside) {
      table.Add({"", "", "", Time(outside_ns), Time(outside_ns), "(outside every scope)"});
    }
    table.AppendTo(out_, tree.Heaviest(tree.size()).size() + (has_outside ? 1 : 0));
  }

  void Ranks() {
    for (const RankWaits::Group& group : profile_.rank_waits.Groups()) {
      if (group.ranks.size() < 2) continue;
      TextTable table("Ranks of group " + Fit(GroupName(group), kColumns / 2),
                      {"rank", "device", "count", "total", "wait", "transit", ""});
      for (const RankWaits::Rank& rank : group.ranks) {
        table.Add({absl::StrCat(rank.rank), absl::StrCat(rank.device),
                   absl::StrCat(rank.collectives), Time(rank.elapsed_ns), Time(rank.blocked_ns),
                   Time(rank.moving_ns),
                   rank.rank == group.slow_rank ? "<- slow: the others wait for it" : ""});
      }
      table.AppendTo(out_);
    }
  }

  void SampledMemory() {
    const auto size = [](std::optional<uint64_t> bytes) { return bytes ? ByteSize(*bytes) : ""; };
    const auto rate = [](std::optional<double> bytes) {
      return bytes ? absl::StrFormat("%.1f GiB/s", *bytes / (1 << 30)) : "";
    };
    TextTable table("Device memory, sampled", {"peak of program", "peak of device", "mean HBM read",
                                               "mean HBM write", "device"});
    for (const auto& [place, memory] : profile_.device_memory) {
      table.Add({size(memory.application_peak_bytes()), size(memory.device_peak_bytes()),
                 rate(memory.HbmRate(Series::kHbmRead)), rate(memory.HbmRate(Series::kHbmWrite)),
                 DeviceName(place.first, place.second)});
    }
    table.AppendTo(out_);
  }

  void Memory() {
    for (const Profile::Peak& peak : profile_.peaks) {
      TextTable table(absl::StrFormat("Operator memory on device %s peaked at %s",
                                      DeviceName(peak.capture, peak.device), ByteSize(peak.bytes)),
                      {"size", "share", "held by"});
      for (const auto& [name, bytes] : First(peak.holders, top_)) {
        table.Add({ByteSize(bytes),
                   Percent(static_cast<double>(bytes), static_cast<double>(peak.bytes)), name});
      }
      table.AppendTo(out_, peak.holders.size());
    }
  }

  void Stacks() {
    constexpr size_t kFramesShown = 6;
    TextTable table("Call stacks", {"count", "total", "innermost frame first"});
    for (const Report::Stack& stack : report_.stacks) {
      table.Add({absl::StrCat(stack.site.count), Time(stack.site.ns),
                 profile_.costs[stack.cost].Phrase()});
      for (const std::string& frame : First(stack.frames, kFramesShown)) {
        table.Add({"", "", "  " + frame});
      }
      if (stack.frames.size() > kFramesShown) table.Add({"", "", "  ..."});
    }
    table.AppendTo(out_);
  }

  void Losses() {
    out_ += profile_.has_losses()     ? "\nLosses:\n"
            : profile_.knows_losses() ? "\nLosses: none\n"
                                      : "\nLosses: unknown, because only raw data shows them\n";
    for (const std::string& loss : DescribeLosses(profile_.losses))
      out_ += Wrap(loss, "  ", "    ");
  }

  const Report& report_;
  const Profile& profile_;
  size_t top_;
  std::string out_;
};

}  // namespace

std::string ReportText(const Report& report, size_t top) {
  return ReportPrinter(report, top).Print();
}

}  // namespace aclprof::report
