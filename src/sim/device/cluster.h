// Lets the collectives of several processes meet. Each appends its arrivals to one file, and reads
// those of the others, so a process can join late.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "base/descriptor.h"
#include "sim/task.h"

namespace aclprof::sim {

// A rank has reached a collective. All that its peers need to know of it.
struct Announcement {
  uint64_t group;    // A hash of its name.
  uint64_t devices;  // As bits.
  uint64_t count;
  Nanos start;
  uint32_t command;
  uint32_t device;
};

class Cluster {
 public:
  // `on_news` is called on a thread of its own whenever the file has grown. It is never destroyed.
  static absl::StatusOr<Cluster*> Join(const std::string& path, std::function<void()> on_news);

  void Announce(const Announcement& announcement);
  // What other processes have announced since the last call.
  std::vector<Announcement> TakeNews();

 private:
  explicit Cluster(UniqueFd file) : file_(std::move(file)) {}

  UniqueFd file_;
  off_t read_ = 0;
};

}  // namespace aclprof::sim
