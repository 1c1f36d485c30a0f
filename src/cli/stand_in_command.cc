#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/child_process.h"
#include "cli/commands.h"
#include "cli/installation.h"

namespace aclprof {
namespace {

constexpr const char* kStandInExamples =
    R"x(  aclprof stand-in -- vllm serve MODEL --profiler-config '{"profiler": "torch", ...}'
  aclprof stand-in --mspti -- python3 serve.py      # also serves msMonitor
  eval "$(aclprof stand-in)"                        # for the rest of this shell

Nothing is recorded until the program starts its profiler. The exit status is the program's.)x";

class StandInCommand final : public Command {
 public:
  Usage Describe() override {
    return {"stand-in",
            "Serve torch_npu's own profiler, in place of CANN's and of msprof",
            kStandInExamples,
            {{"PROGRAM", &program_, "...", "After --, the program. Without one, prints variables"},
             {"--mspti", &mspti_, "", "Also stand in for libmspti.so"}},
            /*ends_in_program=*/true};
  }

  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(ProgramEnvironment environment, ProgramEnvironment::Make());
    ASSIGN_OR_RETURN(const std::string root, environment.Find("aclprof"));
    if (root.find("tools") != std::string::npos) {
      return absl::FailedPreconditionError(absl::StrCat(
          "torch_npu accepts no msprof whose path has \"tools\" in it twice, so install aclprof "
          "elsewhere than ",
          root));
    }
    RETURN_IF_ERROR(environment.PreloadProfiler(mspti_));
    // Before 26.1, torch_npu takes its functions from CANN's libraries, whatever is preloaded.
    RETURN_IF_ERROR(environment.Preload("libaclprof_dlsym.so"));
    RETURN_IF_ERROR(environment.PutFirst("PATH", "aclprof/tools/profiler/bin"));
    if (!program_.empty()) {
      setenv("PATH", environment.Get("PATH").c_str(), 1);  // The program may be msprof itself.
      const absl::StatusOr<int> status = RunChild(program_, environment.variables());
      if (!status.ok()) Complain(Std(status.status().message()));
      return status.ok() ? static_cast<Exit>(*status) : Exit::kCannotRun;
    }
    for (const auto& [name, value] : environment.variables()) {
      absl::PrintF("export %s='%s'\n", name, absl::StrReplaceAll(value, {{"'", R"('\'')"}}));
    }
    return Exit::kSuccess;
  }

 private:
  std::vector<std::string> program_;
  bool mspti_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeStandInCommand() { return std::make_unique<StandInCommand>(); }

}  // namespace aclprof
