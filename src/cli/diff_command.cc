#include <cmath>
#include <cstdio>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/report_flags.h"
#include "report/diff/diff.h"

namespace aclprof {
namespace {

class DiffCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage{"diff",
                "Rank the operators, host stalls and steps that changed between two runs",
                "  aclprof diff ./before ./after\n"
                "  aclprof diff ./before ./after --step-range request --fail-above 5%\n"
                "  aclprof diff old/rank0 old/rank1 --vs new/rank0 new/rank1\n"
                "  aclprof diff old/op_summary.csv new/kernel_details.csv --json",
                {{"A",
                  &before_,
                  "... [B]",
                  "Each run: a capture, a database, a CSV, or a folder of them",
                  {},
                  true},
                 {"--vs", &after_, "B...", "The paths of the later run, if either run has several"},
                 {"--fail-above", &limit_, "N%", "Exit with 3 if B is slower by more than this"}}};
    flags_.AddTo(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(const double limit, LimitPercent());
    if (after_.empty()) {
      if (before_.size() != 2)
        return absl::InvalidArgumentError(
            "give two paths, or put --vs between those of the two runs");
      after_ = {before_.back()};
      before_.pop_back();
    }
    ASSIGN_OR_RETURN(const auto before, flags_.Open(before_));
    ASSIGN_OR_RETURN(const auto after, flags_.Open(after_));
    ASSIGN_OR_RETURN(const report::Diff diff, report::MakeDiff(before, after));
    std::fputs((flags_.json ? report::DiffJson : report::DiffText)(diff, flags_.rows()).c_str(),
               stdout);
    const double percent = 100 * diff.Regression();
    if (percent <= limit) return Exit::kSuccess;
    std::fflush(stdout);
    Complain(absl::StrFormat("at its worst, B is %.1f%% slower, which is above the limit of %s",
                             percent, limit_));
    return Exit::kFinding;
  }

 private:
  absl::StatusOr<double> LimitPercent() const {
    if (limit_.empty()) return INFINITY;
    // The sign is required: 0.05 could mean either 5% or a twentieth of 1%.
    absl::string_view number = limit_;
    double percent = 0;
    if (absl::ConsumeSuffix(&number, "%") && absl::SimpleAtod(number, &percent) && percent >= 0) {
      return percent;
    }
    return absl::InvalidArgumentError(
        absl::StrFormat("--fail-above takes a percentage such as 5%%, not \"%s\"", limit_));
  }

  std::vector<std::string> before_;
  std::vector<std::string> after_;
  std::string limit_;
  ReportFlags flags_;
};

}  // namespace

std::unique_ptr<Command> MakeDiffCommand() { return std::make_unique<DiffCommand>(); }

}  // namespace aclprof
