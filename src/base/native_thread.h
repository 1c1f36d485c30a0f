// Starts threads that take nothing from the thread that starts them: not its signals, its CPUs or
// its priority.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <functional>
#include <optional>

#include "absl/status/statusor.h"

namespace aclprof {

// Sets the CPUs of the threads that start from now on. Without any, they get those that the main
// thread had at the first call, which the library makes as it loads.
void PlaceThreads(const std::optional<cpu_set_t>& cpus);

// `name` is at most 15 characters, and `body` must not throw. The caller joins or detaches it.
absl::StatusOr<pthread_t> StartNativeThread(const char* name, std::function<void()> body);

}  // namespace aclprof
