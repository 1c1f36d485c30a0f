#include "base/native_thread.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/fork.h"

namespace aclprof {
namespace {

struct Placement {
  cpu_set_t cpus;
  int nice;
};

constinit std::mutex g_placement_mutex;
const LockedDuringFork kPlacementDuringFork(g_placement_mutex);
constinit std::optional<Placement> g_placement_at_load;
constinit std::optional<cpu_set_t> g_chosen_cpus;

// Needs the lock.
const Placement& PlacementAtLoad() {
  if (!g_placement_at_load) {
    g_placement_at_load = Placement{.nice = getpriority(PRIO_PROCESS, getpid())};
    sched_getaffinity(getpid(), sizeof(cpu_set_t), &g_placement_at_load->cpus);
  }
  return *g_placement_at_load;
}

Placement CurrentPlacement() {
  const std::lock_guard lock(g_placement_mutex);
  const Placement& at_load = PlacementAtLoad();
  return {g_chosen_cpus.value_or(at_load.cpus), at_load.nice};
}

struct ThreadLaunch {
  const char* name;
  std::function<void()> body;
  Placement placement;
};

void* RunLaunch(void* argument) {
  const std::unique_ptr<ThreadLaunch> launch(static_cast<ThreadLaunch*>(argument));
  pthread_setname_np(pthread_self(), launch->name);
  setpriority(PRIO_PROCESS, gettid(), launch->placement.nice);
  launch->body();
  return nullptr;
}

// Through attributes, because behind a busy real-time thread it would never run to move itself.
int CreateThread(pthread_t& thread, ThreadLaunch& launch, bool set_policy, bool set_cpus) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (set_policy) {
    const sched_param ordinary{};
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
    pthread_attr_setschedparam(&attributes, &ordinary);
  }
  int error =
      set_cpus ? pthread_attr_setaffinity_np(&attributes, sizeof(cpu_set_t), &launch.placement.cpus)
               : 0;
  if (error == 0) error = pthread_create(&thread, &attributes, RunLaunch, &launch);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace

void PlaceThreads(const std::optional<cpu_set_t>& cpus) {
  const std::lock_guard lock(g_placement_mutex);
  PlacementAtLoad();
  g_chosen_cpus = cpus;
}

absl::StatusOr<pthread_t> StartNativeThread(const char* name, std::function<void()> body) {
  auto launch =
      std::make_unique<ThreadLaunch>(ThreadLaunch{name, std::move(body), CurrentPlacement()});
  // A new thread inherits the mask. Blocking SIGPIPE and SIGXFSZ also turns them into plain errors.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  int error = CreateThread(thread, *launch, true, true);
  // The process can have lost those CPUs, and a sandbox can forbid either setting.
  if (error != 0 && error != EAGAIN) error = CreateThread(thread, *launch, true, false);
  if (error != 0 && error != EAGAIN) error = CreateThread(thread, *launch, false, false);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot start the thread ", name, ": ", std::strerror(error)));
  }
  static_cast<void>(launch.release());  // The thread owns it now.
  return thread;
}

}  // namespace aclprof
