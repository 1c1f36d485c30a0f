#pragma once

#include <pthread.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace aclprof {

// A process whose main thread calls pthread_exit ends with its last thread, and ours must not
// count. So while any of ours runs, one more watches for the moment when only ours are left. It
// then calls exit(0), as the C library would have done.
class ExitWatch {
 public:
  // Each of our threads holds the watch, and the last to let go ends it.
  static absl::StatusOr<std::shared_ptr<ExitWatch>> Get();
  ~ExitWatch();

  // Counts the calling thread as ours while `body` runs, and then lets go of `watch`.
  static void RunCounted(std::shared_ptr<ExitWatch> watch, absl::FunctionRef<void()> body);

 private:
  void Watch(const std::weak_ptr<ExitWatch>& self);

  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  size_t threads_ = 0;  // Each is certainly alive.
  std::optional<pthread_t> watcher_;
};

}  // namespace aclprof
