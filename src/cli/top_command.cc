#include <sys/stat.h>
#include <unistd.h>

#include <deque>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/clock.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/screen.h"
#include "cli/top_view.h"
#include "report/layout.h"
#include "runtime/features/control/socket/control_socket.h"
#include "runtime/features/control/socket/snapshot_text.h"

namespace aclprof {
namespace {

constexpr const char* kTopExamples = R"(  ACLPROF_STATS=on ACLPROF_CONTROL=on ./server &
  aclprof top                # your processes, and the first that answers
  aclprof top 4242 | less    # once

In a terminal, n shows the next process, and q quits.)";

// A process that is stopped must not freeze the screen.
constexpr int64_t kAnswerNs = 2 * kSecond;

struct RunningProcess {
  pid_t pid;
  std::string command;
  absl::StatusOr<LiveSnapshot> snapshot = LiveSnapshot();
};

RunningProcess AskForSnapshot(pid_t pid) {
  RunningProcess process{pid};
  std::ifstream words(absl::StrCat("/proc/", pid, "/cmdline"));
  for (std::string word; std::getline(words, word, '\0');) {
    if (process.command.empty()) word.erase(0, word.rfind('/') + 1);
    absl::StrAppend(&process.command, process.command.empty() ? "" : " ", word);
  }
  const absl::StatusOr<std::string> reply = AskProcess(pid, {"top"}, kAnswerNs);
  reply.ok() ? process.snapshot = DecodeSnapshot(*reply) : process.snapshot = reply.status();
  return process;
}

// This user's processes that have loaded the library, in order of id.
std::vector<RunningProcess> FindProcesses() {
  std::vector<pid_t> pids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    pid_t pid = 0;
    struct stat owner {};
    if (!absl::SimpleAtoi(entry->path().filename().native(), &pid) || pid == getpid() ||
        stat(entry->path().c_str(), &owner) != 0 || owner.st_uid != geteuid()) {
      continue;
    }
    std::ifstream maps(entry->path() / "maps");
    std::string line;
    while (std::getline(maps, line) && !absl::StrContains(line, "/libaclprof.so")) continue;
    if (maps) pids.push_back(pid);
  }
  std::ranges::sort(pids);
  std::vector<RunningProcess> processes;
  std::ranges::transform(pids, std::back_inserter(processes), AskForSnapshot);
  std::stable_partition(processes.begin(), processes.end(),
                        [](const auto& one) { return one.snapshot.ok(); });
  return processes;
}

const char* StateOf(const absl::Status& status) {
  if (status.ok()) return "ready";
  if (absl::StrContains(status.message(), "ACLPROF_CONTROL")) return "needs ACLPROF_CONTROL=on";
  return absl::StrContains(status.message(), "ACLPROF_STATS") ? "needs ACLPROF_STATS=on"
                                                              : "no answer";
}

class TopCommand final : public Command {
 public:
  Usage Describe() override {
    return {"top",
            "Watch the steps, operators and idle time of your running processes",
            kTopExamples,
            {{"PID", &asked_, "",
              "Only this process. It needs ACLPROF_STATS=on and ACLPROF_CONTROL=on"},
             {"--seconds", &seconds_, "N", "How far back the figures reach (5; 2 if piped)"}}};
  }

  absl::StatusOr<Exit> Run() override {
    if (asked_ < 0 || asked_ > INT32_MAX) return absl::InvalidArgumentError("PID is no process id");
    if (seconds_ < 1 || seconds_ > 600)
      return absl::InvalidArgumentError("--seconds is from 1 to 600");
    Refresh();
    if (asked_ != 0) RETURN_IF_ERROR(processes_[0].snapshot.status());
    isatty(STDOUT_FILENO) != 0 ? Watch() : PrintOnce();
    if (asked_ != 0) RETURN_IF_ERROR(processes_[0].snapshot.status());
    return Exit::kSuccess;
  }

 private:
  void PrintOnce() {
    if (!history_.empty()) {
      SleepNs(seconds_ * kSecond);
      Refresh();
    }
    absl::PrintF("%s", Text(/*rows=*/20));
  }

  void Watch() {
    Screen screen;
    while (asked_ == 0 || processes_[0].snapshot.ok()) {
      size_t rows = 20;
      std::string text = Text(rows);
      while (rows > 1 && std::ranges::count(text, '\n') >= static_cast<int>(screen.lines()))
        text = Text(--rows);
      screen.Show(text);
      const char key = screen.AwaitKey(/*timeout_ms=*/1000);
      if (key == Screen::kQuit) return;
      if (key == 'n' || key == '\t') ShowNext();
      Refresh();
    }
  }

  void ShowNext() {
    const auto shown = std::ranges::find(processes_, shown_, &RunningProcess::pid);
    const bool is_last = processes_.end() - shown <= 1 || !shown[1].snapshot.ok();
    shown_ = is_last ? 0 : shown[1].pid;
    history_.clear();
  }

  void Refresh() {
    processes_ =
        asked_ != 0 ? std::vector{AskForSnapshot(static_cast<pid_t>(asked_))} : FindProcesses();
    auto shown = std::ranges::find(processes_, shown_, &RunningProcess::pid);
    if (shown == processes_.end() || !shown->snapshot.ok()) {
      history_.clear();
      shown = processes_.begin();
    }
    shown_ = shown != processes_.end() && shown->snapshot.ok() ? shown->pid : 0;
    if (shown_ == 0) return;
    history_.push_back(*shown->snapshot);
    while (history_.size() > 2 &&
           history_.back().host_ns - history_[1].host_ns >= seconds_ * kSecond) {
      history_.pop_front();
    }
  }

  std::string Text(size_t rows) const {
    if (processes_.empty()) {
      return "None of your processes has loaded aclprof. Start one with ACLPROF_STATS=on and "
             "ACLPROF_CONTROL=on.\n";
    }
    std::string text;
    report::TextTable table("Processes", {"pid", "rank", "state", "command"});
    for (const RunningProcess& process : processes_) {
      const bool shown = process.pid == shown_;
      if (!shown && static_cast<size_t>(&process - processes_.data()) >= rows) continue;
      const bool has_rank = process.snapshot.ok() && process.snapshot->rank >= 0;
      table.Add({absl::StrCat(process.pid), has_rank ? absl::StrCat(process.snapshot->rank) : "",
                 shown ? "shown" : StateOf(process.snapshot.status()), process.command});
    }
    table.AppendTo(text, processes_.size());
    text.erase(0, text.find_first_not_of('\n'));
    if (history_.size() > 1)
      absl::StrAppend(&text, "\n", TopView(history_.front(), history_.back(), rows));
    return text;
  }

  int64_t asked_ = 0;
  int64_t seconds_ = isatty(STDOUT_FILENO) != 0 ? 5 : 2;
  std::vector<RunningProcess> processes_;  // Those that answer come first.
  pid_t shown_ = 0;
  std::deque<LiveSnapshot> history_;  // Of the one that is shown.
};

}  // namespace

std::unique_ptr<Command> MakeTopCommand() { return std::make_unique<TopCommand>(); }

}  // namespace aclprof
