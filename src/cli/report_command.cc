#include <cstdio>

#include "base/file.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/report_flags.h"
#include "report/report.h"

namespace aclprof {
namespace {

class ReportCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage{
        "report",
        "Say what to fix first, and which steps and requests were slow and why",
        "  aclprof report ./profiles\n"
        "  aclprof report ./profiles --step-range request --html report.html\n"
        "  aclprof report ./profiles --request chat-1742\n"
        "  aclprof report ./rank0 ./rank1 --steps 10-12 --json",
        {{"DIR", &paths_, "...", "A capture, a database, a CSV, or a folder of them", {}, true},
         {"--html", &html_, "FILE", "Also write a page that works offline"},
         {"--request", &request_, "ID", "Show one request, with the device's work for it"},
         {"--peak-tflops", &peaks_.teraflops, "N", "The chip's peak at 16 bits, for the roofline"},
         {"--bandwidth", &peaks_.gigabytes_per_second, "GB/S", "Its memory bandwidth, likewise"}}};
    flags_.AddTo(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    for (const double peak : {peaks_.teraflops, peaks_.gigabytes_per_second}) {
      if (!(peak == 0 || (peak >= 0.001 && peak <= 1e6)))
        return absl::InvalidArgumentError(
            "--peak-tflops and --bandwidth are from 0.001 to 1000000");
    }
    ASSIGN_OR_RETURN(const auto sources, flags_.Open(paths_));
    const size_t rows = flags_.rows();
    ASSIGN_OR_RETURN(const report::Report result,
                     report::MakeReport(sources, {rows, !html_.empty(), request_, peaks_}));
    if (!html_.empty()) RETURN_IF_ERROR(WriteFile(html_, report::ReportPage(result)));
    std::fputs((flags_.json ? report::ReportJson : report::ReportText)(result, rows).c_str(),
               stdout);
    return Exit::kSuccess;
  }

 private:
  std::vector<std::string> paths_;
  std::string html_;
  std::string request_;
  report::GivenPeaks peaks_;
  ReportFlags flags_;
};

}  // namespace

std::unique_ptr<Command> MakeReportCommand() { return std::make_unique<ReportCommand>(); }

}  // namespace aclprof
