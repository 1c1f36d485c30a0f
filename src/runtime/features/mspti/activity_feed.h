#pragma once

#include <array>
#include <mutex>
#include <set>
#include <string>

#include "base/memory.h"
#include "runtime/engine/listener.h"
#include "runtime/features/mspti/activity_records.h"

namespace aclprof::mspti {

using RecordBuffer = CountedVector<uint8_t, MemoryUse::kBacklog>;

// Makes mspti's records of the live events. The names that they point to last as long as this does.
class ActivityFeed final : public Listener {
 public:
  ActivityFeed() : Listener({.ranges = true, .calls = true, .counts_losses = true}) {}

  // These two need the collector's lock.
  void SetKinds(Kinds kinds);
  void SetDomain(std::string name, bool enabled);

  // What has gathered. Any thread.
  RecordBuffer Take();

 private:
  using IdHistory = CountedVector<std::pair<int64_t, std::optional<uint64_t>>>;

  void OnDevice(const DeviceInfo& device) override;
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnApiRange(const ApiRange& call) override;
  void OnUserRange(const UserRange& range) override;
  void OnExternalId(const ExternalId& change) override;
  void OnPass(int64_t read_ns, const LossCounts& losses) override;

  bool Wants(Kind kind) const { return (kinds_ & KindBit(kind)) != 0; }
  uint64_t UnixNs(int64_t host_ns) const { return host_ns + epoch_ns_; }
  const char* Keep(std::string_view text, bool may_never_repeat = false);
  void Add(const auto& record);
  void AddExternalIds(const Launch& launch);

  Kinds kinds_ = 0;
  uint32_t pid_ = 0;
  int64_t epoch_ns_ = 0;
  std::set<std::string, std::less<>> disabled_domains_;
  std::array<uint32_t, kMaxDevices> user_ids_{};  // By the driver's id.
  uint64_t markers_ = 0;
  CountedMap<uint64_t, std::string, MemoryUse::kDescriptions> texts_;  // By hash.
  MemoryCharge text_bytes_{MemoryUse::kDescriptions};
  CountedMap<uint32_t, std::array<IdHistory, kExternalIdKinds>> external_ids_;  // By thread.
  size_t id_changes_ = 0;
  uint64_t last_correlated_ = 0;

  std::mutex mutex_;  // For this alone.
  RecordBuffer pending_;
};

}  // namespace aclprof::mspti
