#include <cstdio>

#include "base/status_macros.h"
#include "cli/capture_flags.h"
#include "cli/commands.h"
#include "runtime/features/control/socket/control_socket.h"

namespace aclprof {
namespace {

constexpr const char* kCtlExamples = R"(  ACLPROF_CONTROL=on ./server &
  aclprof ctl 4242 start --output ./profiles     # prints the capture's directory
  aclprof ctl 4242 stop
  aclprof ctl 4242 start --record-steps 20       # stops by itself
  aclprof ctl 4242 save                          # needs ACLPROF_FLIGHT_OUTPUT
  aclprof ctl 4242 stats                         # needs ACLPROF_STATS=on)";

class CtlCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage{"ctl",
                "Start or stop a capture in a running process, or read its live data",
                kCtlExamples,
                {{"PID", &pid_, "", "A process of yours that has ACLPROF_CONTROL=on", {}, true},
                 {"ACTION",
                  &action_,
                  "",
                  "start, stop, save or stats; the options are for start",
                  {"start", "stop", "save", "stats"},
                  true}}};
    capture_.AddTo(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    if (pid_ < 1 || pid_ > INT32_MAX) return absl::InvalidArgumentError("PID is no process id");
    ASSIGN_OR_RETURN(const CaptureFlags::Settings settings, capture_.Read());
    if (!settings.empty() && action_ != "start") {
      return absl::InvalidArgumentError("only start takes options");
    }
    std::vector<std::string> words = {action_};
    for (const auto& [name, value] : settings) words.insert(words.end(), {name, value});
    ASSIGN_OR_RETURN(const std::string reply, AskProcess(static_cast<pid_t>(pid_), words));
    std::fwrite(reply.data(), 1, reply.size(), stdout);
    return Exit::kSuccess;
  }

 private:
  int64_t pid_ = 0;
  std::string action_;
  CaptureFlags capture_;
};

}  // namespace

std::unique_ptr<Command> MakeCtlCommand() { return std::make_unique<CtlCommand>(); }

}  // namespace aclprof
