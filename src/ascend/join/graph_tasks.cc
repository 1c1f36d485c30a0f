#include "ascend/join/graph_tasks.h"

namespace aclprof {

bool GraphTasks::Has(uint32_t id, int64_t reported_ns) const {
  const auto found = versions_.find(id);
  if (found == versions_.end()) return false;
  return std::any_of(found->second.begin(), found->second.end(), [=](const Version& version) {
    return version.reported_ns == reported_ns && version.task.launched;
  });
}

void GraphTasks::Add(HostTask&& task, int64_t reported_ns) {
  auto& versions = versions_[static_cast<uint32_t>(task.number)];
  auto place = std::partition_point(versions.begin(), versions.end(),
                                    [=](const Version& v) { return v.reported_ns < reported_ns; });
  if (place != versions.end() && place->reported_ns == reported_ns) {
    place->task = std::move(task);
    return;
  }
  place = versions.insert(place, {std::move(task), reported_ns});
  if (reported_ns < retired_ns_) {
    place->retired_ns = retired_ns_;
    place->retired_at = retired_at_;
  } else {
    oldest_live_ns_ = std::min(oldest_live_ns_, reported_ns);
  }
  if (versions.size() > kMaxVersions) versions.erase(versions.begin());
}

void GraphTasks::Sweep(int64_t host_ns, const WaitClock& waits) {
  oldest_live_ns_ = kNever;
  const auto is_recent = [&](const Version& version) {
    return version.retired_ns == kNever ||
           waits.now() - version.retired_at <= WaitClock::kDeviceLag;
  };
  for (auto& [id, versions] : versions_) {
    versions.erase(versions.begin(), std::find_if(versions.begin(), versions.end(), is_recent));
    for (Version& version : versions) {
      if (version.retired_ns != kNever) continue;
      if (version.reported_ns < host_ns) {
        version.retired_ns = host_ns;
        version.retired_at = waits.now();
      } else {
        oldest_live_ns_ = std::min(oldest_live_ns_, version.reported_ns);
      }
    }
  }
  std::erase_if(versions_, [](const auto& entry) { return entry.second.empty(); });
}

const GraphTasks::Version* GraphTasks::At(uint32_t id, int64_t host_ns, int64_t error_ns) const {
  const auto found = versions_.find(id);
  if (found == versions_.end()) return nullptr;
  const auto& versions = found->second;
  // Nothing runs before it is reported, so the oldest version also stands for all earlier times.
  auto version = versions.end() - 1;
  while (version != versions.begin() && version->reported_ns > host_ns + error_ns) {
    --version;
  }
  return host_ns < version->retired_ns ? &*version : nullptr;
}

const GraphTasks::Version* GraphTasks::Newest(uint32_t id) const {
  const auto found = versions_.find(id);
  return found == versions_.end() ? nullptr : &found->second.back();
}

const GraphTasks::Version* GraphTasks::LastRetired(uint32_t id) const {
  const auto found = versions_.find(id);
  if (found == versions_.end()) return nullptr;
  const auto& versions = found->second;
  const auto version = std::find_if(versions.rbegin(), versions.rend(),
                                    [](const Version& v) { return v.retired_ns != kNever; });
  return version == versions.rend() ? nullptr : &*version;
}

}  // namespace aclprof
