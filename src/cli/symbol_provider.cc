#include "cli/symbol_provider.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace aclprof {
namespace {

absl::StatusOr<MappedFile> TraceBindings(const std::string& program) {
  if (access(program.c_str(), R_OK) != 0) {
    return absl::FailedPreconditionError(FileError("read", program).message());
  }
  const UniqueFd log(memfd_create("bindings", MFD_CLOEXEC));
  if (!log) return FileError("create", "a file in memory");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, log.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log.get(), STDERR_FILENO);
  const char* words[] = {"env", "LD_DEBUG=bindings", "ldd", "-r", "--", program.c_str(), nullptr};
  pid_t child = 0;
  errno = posix_spawnp(&child, words[0], &actions, nullptr, const_cast<char**>(words), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (errno != 0 || waitpid(child, &status, 0) < 0) return FileError("run", "ldd");
  if (status != 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("ldd cannot trace ", program, "; is it a dynamically linked program?"));
  }
  return MappedFile::Open(absl::StrCat("/proc/self/fd/", log.get()));
}

}  // namespace

absl::StatusOr<std::string> FindProvider(const std::string& program, const std::string& symbol) {
  ASSIGN_OR_RETURN(const MappedFile log, TraceBindings(program));
  // "binding file ./app [0] to /lib/libx.so [0]: normal symbol `name'"
  const std::string bound = absl::StrCat("]: normal symbol `", symbol, "'");
  const std::string unbound = absl::StrCat("undefined symbol: ", symbol, "\t");
  for (const absl::string_view line : absl::StrSplit(Absl(log.text()), '\n')) {
    if (absl::StrContains(line, unbound)) {
      return absl::FailedPreconditionError(
          absl::StrCat("no library that the loader finds for ", program, " has it"));
    }
    const size_t end = line.find(bound), to = line.find("] to ");
    if (end == line.npos || to == line.npos) continue;
    return std::string(line.substr(to + 5, line.rfind(" [", end) - to - 5));
  }
  return absl::NotFoundError(absl::StrCat(program, " does not refer to it, unless through dlopen"));
}

}  // namespace aclprof
