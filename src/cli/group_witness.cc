#include "cli/group_witness.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/clock.h"

namespace aclprof {
namespace {

constexpr int64_t kWitnessWaitNs = 200 * kMillisecond;

struct Sighting {
  int64_t number;
  int64_t host_ns;
};

// Under another name, or `pkill aclprof` would look like a signal to the group.
[[noreturn]] void Witness(const sigset_t& signals, pid_t parent, int reports) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "signal-witness");
  std::ostringstream arguments;
  arguments << std::ifstream("/proc/self/cmdline").rdbuf();
  std::memset(program_invocation_name, 0, arguments.str().size());
  while (getppid() == parent) {
    const Sighting sighting{sigwaitinfo(&signals, nullptr), HostNs()};
    if (sighting.number > 0 && write(reports, &sighting, sizeof(sighting)) < 0) break;
  }
  _exit(0);
}

}  // namespace

GroupWitness::GroupWitness(const sigset_t& signals) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  reports_ = UniqueFd(ends[0]);
  const UniqueFd write_end(ends[1]);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) Witness(signals, parent, write_end.get());
}

GroupWitness::~GroupWitness() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool GroupWitness::AlsoGot(int number) {
  const int64_t asked_ns = HostNs();
  while (std::exchange(got_ns_[number], 0) < asked_ns - 5 * kWitnessWaitNs) {
    const int64_t left_ns = asked_ns + kWitnessWaitNs - HostNs();
    pollfd wait{reports_.get(), POLLIN};
    Sighting sighting{};
    if (left_ns <= 0 || poll(&wait, 1, static_cast<int>(left_ns / kMillisecond)) != 1 ||
        read(reports_.get(), &sighting, sizeof(sighting)) != sizeof(sighting)) {
      return false;
    }
    got_ns_[sighting.number] = sighting.host_ns;
  }
  return true;
}

}  // namespace aclprof
