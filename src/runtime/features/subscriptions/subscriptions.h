#pragma once

#include <map>
#include <memory>

#include "runtime/engine/engine.h"
#include "runtime/features/subscriptions/subscription_feed.h"

namespace aclprof {

struct SubscribeConfig {
  bool task_time;
  uint32_t metrics;  // As aclprofAicoreMetrics.
  int* fd;
};

// The live subscriptions, and the descriptors that they share.
class Subscriptions {
 public:
  // What is left to do once a subscription has gone. It can take as long as the reader does, so
  // it is done without any lock.
  struct PendingClose {
    absl::Status status;
    std::shared_ptr<PipeWriter> pipe;  // Null if another subscription still uses it.
    int* fd = nullptr;

    absl::Status Complete() const;
  };

  explicit Subscriptions(Engine& engine) : engine_(engine) {}

  bool empty() const { return entries_.empty(); }
  bool Has(const Topic& topic) const { return entries_.contains(topic); }

  absl::Status Add(const Topic& topic, const SubscribeConfig& config);
  PendingClose Remove(const Topic& topic);

 private:
  struct Entry {
    SubscribeConfig config;
    int descriptor;
    std::shared_ptr<PipeWriter> pipe;
  };

  DeviceRequest Request() const;
  absl::Status Connect();

  Engine& engine_;
  std::map<Topic, Entry> entries_;
  std::unique_ptr<SubscriptionFeed> feed_;
  Registration registration_;
};

}  // namespace aclprof
