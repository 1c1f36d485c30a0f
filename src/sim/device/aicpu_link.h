// The handshake by which an AI CPU learns that a profiler listens. Results are the driver's.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "ascend/layout/driver.h"

namespace aclprof::sim {

// It lasts until the device closes.
//
// The AI CPU's channels are listed after a START with switch 0x8 or high bit 48, once the device
// has been open for 20 ms or an AI CPU task has run. It reports only if the event group
// prof_aicpu_grp was made and subscribed before that START. Until its channel is started, the
// device holds 1 MiB of its records, and unlike a real device that includes HCCL's.
class AicpuLink {
 public:
  int Attach() {
    attached_ = true;
    return driver::kOk;
  }

  int CreateGroup(const driver::EventGroup& group, uint32_t& id) {
    const std::string name(group.name, strnlen(group.name, sizeof group.name));
    if (group.type != driver::kControlCpuGroup || group.threads == 0) return driver::kInvalidValue;
    if (!attached_ || Find(name) != groups_.end()) return driver::kWrongState;
    id = groups_.size();
    groups_.push_back({name});
    return driver::kOk;
  }

  int Subscribe(uint32_t group, uint32_t thread, uint64_t events) {
    if (group >= groups_.size() || thread != 0) return driver::kInvalidValue;
    groups_[group].events = events;
    return driver::kOk;
  }

  // A START has asked for the AI CPU's reports. It registers its channels, and looks for the group.
  void Start() {
    const auto group = Find(driver::kAicpuGroup.name);
    registered_ = true;
    reporting_ = group != groups_.end() && (group->events & driver::kChannelRegisteredEvent) != 0;
  }

  bool registered() const { return registered_; }
  bool reporting() const { return reporting_; }

 private:
  struct Group {
    std::string name;
    uint64_t events = 0;
  };

  std::vector<Group>::const_iterator Find(const std::string& name) const {
    return std::ranges::find(groups_, name, &Group::name);
  }

  bool attached_ = false;
  bool registered_ = false;
  bool reporting_ = false;
  std::vector<Group> groups_;
};

}  // namespace aclprof::sim
