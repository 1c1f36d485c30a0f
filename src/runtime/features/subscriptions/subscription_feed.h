#pragma once

#include <array>
#include <compare>
#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "runtime/engine/listener.h"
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

// The listener that serves every subscription: it hands each
// operator to the descriptors that asked for it. Every call needs the collector's lock.
class SubscriptionFeed : public Listener {
 public:
  SubscriptionFeed() : Listener({.urgent = true, .counts_losses = true}) {}

  void Route(const Topic& topic, PipeWriter& pipe);
  void Unroute(const Topic& topic);

 private:
  struct Outlet {
    std::vector<Topic> topics;
    std::vector<OpRecord> records;  // Of this pass.
  };

  void OnDevice(const DeviceInfo& device) override;
  void OnGraphOfModel(uint32_t model, uint32_t graph) override { graph_of_model_[model] = graph; }
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnIteration(const Iteration& iteration) override;
  void OnPass(int64_t now_ns, const LossCounts& losses) override;

  // Gives `record` its key from `describe`, but only if somebody wants it.
  void Offer(uint32_t device, OpRecord record, absl::FunctionRef<uint64_t()> describe);
  uint64_t KeyOf(const Task& task);

  std::map<PipeWriter*, Outlet> outlets_;
  absl::flat_hash_map<uint32_t, uint32_t> graph_of_model_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t>
      descriptions_;  // By operator, stream.
  std::array<const MetricEvaluator*, kMaxDevices> evaluators_{};
  std::array<uint32_t, kMaxDevices> user_ids_{};  // By the driver's id.
};

}  // namespace aclprof
