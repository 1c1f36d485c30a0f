#pragma once

#include <array>
#include <compare>
#include <map>
#include <vector>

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
  void Unroute(const Topic& topic) noexcept;

 private:
  struct Outlet {
    std::vector<Topic> topics;
    std::vector<OpRecord> records;  // Of this pass.
  };

  struct KnownOperator {
    uint32_t id;
    uint32_t stream;
    OpKey key;
  };

  void OnDevice(const DeviceInfo& device) override;
  void OnGraphOfModel(uint32_t model, uint32_t graph) override {
    graph_of_model_.Set(model, graph);
  }
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnIteration(const Iteration& iteration) override;
  void OnRestart() noexcept override { known_.fill({}); }
  void OnPass(int64_t read_ns, const LossCounts& losses) override;

  // Gives `record` its key from `describe`, but only if somebody wants it.
  void Offer(uint32_t device, OpRecord record, absl::FunctionRef<void(OpRecord&)> describe);
  void Describe(const Task& task, OpRecord& record);

  std::map<PipeWriter*, Outlet> outlets_;
  GraphsOfModels graph_of_model_;
  std::array<KnownOperator, 1 << 14> known_{};  // Direct-mapped.
  std::array<const MetricEvaluator*, kMaxDevices> evaluators_{};
  std::array<uint32_t, kMaxDevices> user_ids_{};  // By the driver's id.
};

}  // namespace aclprof
