#include "cli/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "cli/group_witness.h"

namespace aclprof {
namespace {

std::vector<char*> AsCStrings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

absl::StatusOr<pid_t> Spawn(std::vector<std::string> arguments,
                            std::vector<std::string> environment, const sigset_t& mask) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front().c_str(), nullptr, &attributes,
                                 AsCStrings(arguments).data(), AsCStrings(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return child;
  errno = error;
  return FileError("run", arguments.front());
}

}  // namespace

absl::StatusOr<int> RunChild(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& variables) {
  std::signal(SIGCHLD, SIG_DFL);  // While it is ignored, a child leaves no status.
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&awaited, number);
  }
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const absl::Cleanup restore = [&] { sigprocmask(SIG_SETMASK, &before, nullptr); };

  ASSIGN_OR_RETURN(const pid_t child, Spawn(arguments, EnvironmentWith(variables), before));
  // After the child, so that it has had no signal that the child has not.
  GroupWitness witness(awaited);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int number = sigwaitinfo(&awaited, nullptr);
    if (number <= 0 || number == SIGCHLD) continue;
    // A signal to the group has reached the child already, and twice often means "at once".
    if (!witness.AlsoGot(number) || getpgid(child) != getpgrp()) kill(child, number);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace aclprof
