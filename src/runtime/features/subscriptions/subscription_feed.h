#pragma once

#include <array>
#include <compare>
#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analysis/analysis.h"
#include "collector/consumer.h"
#include "runtime/features/subscriptions/op_catalog.h"
#include "runtime/features/subscriptions/pipe_writer.h"

namespace aclprof {

// Which operators a subscription gets.
struct Topic {
  enum class Kind : uint8_t { kModel, kGraph, kDevice };
  Kind kind;
  uint32_t id;          // A device by the driver's id.
  uint32_t thread = 0;  // If not 0, only what that thread launched.

  auto operator<=>(const Topic&) const = default;
};

// The consumer that serves every subscription: it joins records as they come, and hands each
// operator to the descriptors that asked for it. Every call needs the collector's lock.
class SubscriptionFeed : public Consumer {
 public:
  SubscriptionFeed();

  void Route(const Topic& topic, PipeWriter& pipe);
  // First sends every operator that has ended.
  void Unroute(const Topic& topic);
  // Counts what never completed. The last call.
  void Finish();

  void OnReport(ReportKind call, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override;
  int64_t OnPass(int64_t now_ns) override;
  bool is_urgent() const override { return true; }

 private:
  struct Outlet {
    std::vector<Topic> topics;
    std::vector<OpRecord> records;  // Of this pass.
  };

  struct Events : EventSink {
    explicit Events(SubscriptionFeed& owner) : feed(owner) {}
    void OnDevice(const DeviceInfo& device) override;
    void OnTask(const Task& task) override;
    void OnCollective(const Collective& collective) override;
    void OnIteration(const Iteration& iteration) override;
    SubscriptionFeed& feed;
  };

  // Gives `record` its key from `describe`, but only if somebody wants it.
  void Offer(uint32_t device, OpRecord record, absl::FunctionRef<uint64_t()> describe);
  uint64_t KeyOf(const Task& task);
  void Send();

  Events events_{*this};
  Analysis analysis_;
  std::map<PipeWriter*, Outlet> outlets_;
  absl::flat_hash_map<uint32_t, uint32_t> graph_of_model_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t>
      descriptions_;  // By operator, stream.
  std::array<const MetricEvaluator*, kMaxDevices> evaluators_{};
  std::array<uint32_t, kMaxDevices> user_ids_{};  // By the driver's id.
  LossCounts counted_;
  bool heard_device_ = false;
  int64_t heard_ns_ = 0;
};

}  // namespace aclprof
