#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "cli/capture_flags.h"
#include "cli/child_process.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "runtime/options/options.h"

namespace aclprof {
namespace {

using Variables = ProgramEnvironment::Variables;

constexpr const char* kRunExamples = R"(  aclprof run -o ./profiles -- ./server --port 8000
  aclprof run -o ./profiles -- python3 infer.py     # PyTorch, on an NPU or the CPU
  aclprof run --delay 60 --duration 10 --aic-metrics Memory -- python3 serve.py
  aclprof run --skip-steps 10 --record-steps 5 --export=on -- ./bench
  ACLPROF_STATS_LISTEN=9464 aclprof run --no-capture -- ./server

The exit status is the program's.)";

// The rest of msprof's flags. Scripts that give them still run.
constexpr const char* kUnservedFlags[] = {
    "--parse",          "--query",     "--analyze",      "--rule",       "--reports", "--clear",
    "--summary-format", "--model-id",  "--iteration-id", "--task-block", "--dynamic", "--pid",
    "--sys-devices",    "--sys-period"};

absl::StatusOr<Variables> ParseEnvironment(const std::string& list) {
  Variables variables;
  for (const absl::string_view entry : absl::StrSplit(list, ';', absl::SkipWhitespace())) {
    const size_t equals = entry.find('=');
    const std::string name(absl::StripAsciiWhitespace(entry.substr(0, equals)));
    if (equals == entry.npos || name.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--environment must be a list such as A=1;B=2, not \"", list, "\""));
    }
    variables[name] = std::string(entry.substr(equals + 1));
  }
  return variables;
}

// A long run must not end with nothing to show.
absl::Status PrepareOutput(const std::filesystem::path& output) {
  RETURN_IF_ERROR(CreateDirectories(output));
  return access(output.c_str(), W_OK | X_OK) == 0 ? absl::OkStatus()
                                                  : FileError("write to", output);
}

std::set<std::string> CapturesUnder(const std::filesystem::path& output) {
  std::set<std::string> captures;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(output, error), end; entry != end;
       entry.increment(error)) {
    if (IsCapture(entry->path())) captures.insert(entry->path());
  }
  return captures;
}

class RunProgramCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage{"run",
                "Profile a program that makes no profiling calls, and its children",
                kRunExamples,
                {{"PROGRAM", &program_, "...", "After --, the program and its arguments"},
                 {"--delay", &delay_, "TIME", "Start this long after each process does"}}};
    usage.ends_in_program = true;
    capture_.AddTo(usage.flags);
    usage.flags.insert(
        usage.flags.end(),
        {{"--torch", &torch_, "on|off", "PyTorch's modules and operators (on)", {"on", "off"}},
         {"--mspti", &mspti_, "", "Also stand in for libmspti.so"},
         {"--no-capture", &no_capture_, "", "Run only what ACLPROF_* variables switch on"},
         {"--export", &export_, "on|off", "Export the captures afterwards (off)", {"on", "off"}},
         {"--type",
          &type_,
          "TYPE",
          "text for CSV, JSON and db, or db alone (text)",
          {"text", "db"}},
         {"--mstx-domain-include", &domain_include_, "LIST", "Record only these domains"},
         {"--mstx-domain-exclude", &domain_exclude_, "LIST", "Record all but these"},
         {"--application", &application_, "COMMAND", "In place of PROGRAM; split at spaces"},
         {"--environment", &environment_, "A=1;B=2", "Variables for the program"}});
    for (const char* flag : kUnservedFlags) {
      usage.flags.push_back({flag, &unserved_[flag], "", nullptr});
    }
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    if (!program_.empty() && !application_.empty()) {
      return absl::InvalidArgumentError("give either --application, or a program after --");
    }
    if (program_.empty()) program_ = absl::StrSplit(application_, ' ', absl::SkipEmpty());
    if (program_.empty()) return absl::InvalidArgumentError("give the program to run, after --");
    ASSIGN_OR_RETURN(const Variables variables, MakeVariables());
    for (const auto& [flag, value] : unserved_) {
      if (!value.empty() && value != "off") Complain(absl::StrCat(flag, " is not served"));
    }
    const std::filesystem::path output = variables.at("ACLPROF_OUTPUT");
    if (!no_capture_) RETURN_IF_ERROR(PrepareOutput(output));
    const std::set<std::string> earlier = CapturesUnder(output);
    const absl::StatusOr<int> status = RunChild(program_, variables);
    if (!status.ok()) {
      Complain(Std(status.status().message()));
      return Exit::kCannotRun;
    }
    if (no_capture_) return static_cast<Exit>(*status);
    std::set<std::string> captures = CapturesUnder(output);
    std::erase_if(captures, [&](const std::string& capture) { return earlier.contains(capture); });
    ASSIGN_OR_RETURN(const int exported, Conclude(captures));
    return static_cast<Exit>(*status != 0 ? *status : exported);
  }

 private:
  // A flag overrides its variable, and the other variables pass through.
  absl::StatusOr<Variables> MakeVariables() const {
    ASSIGN_OR_RETURN(Variables given, ParseEnvironment(environment_));
    ASSIGN_OR_RETURN(ProgramEnvironment environment, ProgramEnvironment::Make(std::move(given)));
    ASSIGN_OR_RETURN(const CaptureFlags::Settings settings, capture_.Read());
    for (const auto& [name, value] : settings) environment.Set("ACLPROF_" + name, value);
    Options options;
    if (!delay_.empty()) RETURN_IF_ERROR(SetFromFlag(options, "--delay", "DELAY", delay_));
    for (const auto& [name, value] :
         {std::pair("ACLPROF_DELAY", delay_), std::pair("ACLPROF_TORCH", torch_),
          std::pair("ACLPROF_DOMAIN_INCLUDE", domain_include_),
          std::pair("ACLPROF_DOMAIN_EXCLUDE", domain_exclude_)}) {
      if (!value.empty()) environment.Set(name, value);
    }
    std::filesystem::path output = environment.Get("ACLPROF_OUTPUT");
    if (!no_capture_) {
      output = output.empty() ? std::filesystem::current_path() : std::filesystem::absolute(output);
    } else if (!output.empty() || export_ == "on") {
      return absl::InvalidArgumentError(
          "--no-capture goes with neither --output, ACLPROF_OUTPUT nor --export");
    }
    environment.Set("ACLPROF_OUTPUT", output);

    RETURN_IF_ERROR(environment.PreloadProfiler(mspti_));
    // Without this or our libmspti.so, torch_npu drops its annotations.
    if (!mspti_) environment.Preload("libaclprof_mstx.so").IgnoreError();
    // The program reports a bad value.
    options.Set("TORCH", environment.Get("ACLPROF_TORCH")).IgnoreError();
    environment.PutFirst("PYTHONPATH", "aclprof/python").IgnoreError();
    if (options.torch) environment.PutFirst("PYTHONPATH", "aclprof/python/startup").IgnoreError();
    return environment.variables();
  }

  // Gives the export's exit status.
  absl::StatusOr<int> Conclude(const std::set<std::string>& captures) const {
    if (captures.empty()) {
      Complain(
          absl::StrCat("nothing was captured: no process opened a device or made a stamp, or an "
                       "error above prevented it",
                       delay_.empty() ? "" : ", or none outlived --delay"));
    }
    for (const std::string& capture : captures) Complain("captured " + capture);
    if (captures.empty() || export_ != "on") return 0;
    std::vector<std::string> arguments = {kOwnProgram, "export", "--format",
                                          type_ == "db" ? "db" : "csv,json,db"};
    arguments.insert(arguments.end(), captures.begin(), captures.end());
    return RunChild(arguments);
  }

  std::vector<std::string> program_;
  std::string delay_;
  CaptureFlags capture_;
  std::string torch_;
  bool mspti_ = false;
  bool no_capture_ = false;
  std::string export_;
  std::string type_;
  std::string domain_include_;
  std::string domain_exclude_;
  std::string application_;
  std::string environment_;
  std::map<std::string, std::string> unserved_;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunProgramCommand>(); }

}  // namespace aclprof
