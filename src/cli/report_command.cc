#include <algorithm>
#include <cstdio>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "analysis/histogram.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "export/escape.h"
#include "export/exporter.h"
#include "export/findings.h"
#include "export/wording.h"

namespace aclprof {
namespace {

// Durations by name.
class Ranking {
 public:
  void Add(std::string_view name, double ns) {
    const bool full = by_name_.size() >= kMaxNames && !by_name_.contains(Absl(name));
    by_name_[full ? "(other names)" : Absl(name)].Add(ns);
  }

  void Print(const char* title, size_t top) const {
    if (by_name_.empty()) return;
    std::vector<const Map::value_type*> rows;
    for (const auto& row : by_name_) rows.push_back(&row);
    std::sort(rows.begin(), rows.end(), [](const auto* a, const auto* b) {
      return a->second.sum() != b->second.sum() ? a->second.sum() > b->second.sum()
                                                : a->first < b->first;
    });
    absl::PrintF("\n%10s %14s %12s %12s  %s\n", "count", "total (us)", "p50 (us)", "p99 (us)",
                 title);
    for (size_t i = 0; i < std::min(top, rows.size()); ++i) {
      const Histogram& ns = rows[i]->second;
      absl::PrintF("%10d %14.3f %12.3f %12.3f  %s\n", ns.count(), ns.sum() / 1e3,
                   ns.Quantile(0.5) / 1e3, ns.Quantile(0.99) / 1e3, Printable(rows[i]->first));
    }
    if (rows.size() > top) absl::PrintF("%51s  and %d more\n", "", rows.size() - top);
  }

 private:
  using Map = absl::flat_hash_map<std::string, Histogram>;
  static constexpr size_t kMaxNames = 100'000;  // Messages may never repeat.
  Map by_name_;
};

struct Rankings final : EventSink {
  void OnTask(const Task& task) override {
    if (IsSummarized(task)) {
      operators.Add(task.op->name, task.duration_ns);
    } else if (!task.communicates) {
      other_tasks.Add(task.name().empty() ? "(unnamed)" : task.name(), task.duration_ns);
    }
  }
  void OnCollective(const Collective& op) override {
    operators.Add(op.name, static_cast<double>(ElapsedNs(op.start_ns, op.end_ns)));
  }
  void OnUserRange(const UserRange& range) override {
    if (range.open) return;
    ranges.Add(range.label.message, static_cast<double>(ElapsedNs(range.start_ns, range.end_ns)));
  }

  Ranking operators;
  Ranking other_tasks;
  Ranking ranges;
};

class ReportCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage{"report",
                "Print the top operators, user ranges and losses",
                "  aclprof report ./profiles\n  aclprof report ./profiles --top 5 --steps 10-12",
                {{"DIR", &paths_, "...", "A PROF_* directory or its parent", {}, true},
                 {"--top", &top_, "N", "Rows in each table (20)"}}};
    window_.AddTo(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    if (top_ < 1) return absl::InvalidArgumentError("--top must be at least 1");
    ASSIGN_OR_RETURN(const std::vector<Input> inputs, OpenInputs(paths_));
    return ForEachInput(inputs, [&](const Input& input) { return Report(inputs, input); });
  }

 private:
  absl::Status Report(const std::vector<Input>& inputs, const Input& input) const {
    ASSIGN_OR_RETURN(const Selection selection, Select(window_, inputs, input));
    Rankings rankings;
    Findings findings;
    EventRouter sinks;
    sinks.Add(rankings);
    sinks.Add(findings);
    RETURN_IF_ERROR(Analyze(input, selection, {.ordered = true, .api_ranges = false}, sinks));

    absl::PrintF("%s%s\n", &input == &inputs.front() ? "" : "\n", Printable(input.name()));
    for (const std::string& note : findings.Notes()) absl::PrintF("  %s\n", note);
    rankings.operators.Print("operator", top_);
    rankings.other_tasks.Print("other task", top_);
    rankings.ranges.Print("user range", top_);
    absl::PrintF("\nLosses:%s\n", findings.Losses().empty() ? " none" : "");
    for (const std::string& loss : findings.Losses()) absl::PrintF("  %s\n", loss);
    return absl::OkStatus();
  }

  std::vector<std::string> paths_;
  int64_t top_ = 20;
  WindowFlags window_;
};

}  // namespace

std::unique_ptr<Command> MakeReportCommand() { return std::make_unique<ReportCommand>(); }

}  // namespace aclprof
