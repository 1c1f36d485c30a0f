#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/analysis.h"
#include "base/clock.h"
#include "collector/consumer.h"
#include "hal/backend.h"
#include "records/clock_map.h"
#include "runtime/engine/listener.h"

namespace aclprof {

// The process's one analysis, which exists while there are listeners. Every call needs the
// collector's lock.
class LiveAnalysis : public Consumer {
 public:
  explicit LiveAnalysis(const Backend& backend);

  // What was launched before `asked_ns`, when the listener asked to join, is the others' work.
  void Join(Listener& listener, int64_t asked_ns);
  void Leave(Listener& listener) noexcept;
  bool HasOthersThan(const Listener& listener) const;

  // Grows whenever tasks start or end.
  uint64_t task_logs() const { return task_logs_; }

  // These three need Fanout::Call.

  // Gives out every task that has ended, without waiting for more about it.
  void Flush();
  // Tells the listeners that they have all there is for now.
  void EndBatch();
  // Gives out the rest. No record may follow.
  void Finish();

  const char* name() const override { return "the live analysis"; }
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnReport(ReportKind kind, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override;
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override;
  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  int64_t OnPass(int64_t now_ns) override;
  bool is_urgent() const override;

  void Suspend() noexcept override;
  void OnMissed(uint64_t stamps, uint64_t records) noexcept override;
  void Resume() override;

 private:
  // A listener, and how far the analysis had come when it joined.
  struct Member {
    Listener* listener;
    int64_t asked_ns;
    int64_t first_stamp_ns;
    uint64_t last_step_before;
    LossCounts losses_before;

    bool Missed(const Launch& launch) const {
      return launch.thread != 0 && !launch.in_graph && launch.host_ns < asked_ns;
    }
  };

  struct Events : EventSink {
    explicit Events(LiveAnalysis& owner) : live(owner) {}
    void OnDevice(const DeviceInfo& device) override;
    void OnFrequency(const FrequencyChange& change) override;
    void OnGraphOfModel(uint32_t model, uint32_t graph) override;
    void OnTask(const Task& task) override;
    void OnCollective(const Collective& collective) override;
    void OnIteration(const Iteration& iteration) override;
    void OnCoreSample(const CoreSample& sample) override;
    void OnStep(const Step& step) override;
    void OnApiRange(const ApiRange& call) override;
    void OnExternalId(const ExternalId& change) override;
    void OnScopeEnd(const UserRange& range) override;
    void OnUserRange(const UserRange& range) override;
    void OnRequest(const RequestEvent& event) override;
    void OnThreadSpan(const ThreadSpan& span) override;
    LiveAnalysis& live;
  };

  // The best source of the steps that have begun since it joined.
  Step::Source StepSourceFor(const Member& member) const;
  bool IsStepFor(const Member& member, const Step& step) const;
  bool IsStepFor(const Member& member, const UserRange& range) const;
  void FollowNeeds() noexcept;
  void GiveOpenSteps();
  LossCounts LossesSince(const LossCounts& before) const;
  void CheckMemory(int64_t now_ns);

  const Backend& backend_;
  Events events_{*this};
  std::optional<Analysis> analysis_;  // Empty while it is suspended.
  std::vector<Member> members_;
  // For those who join later.
  std::map<uint32_t, DeviceInfo> devices_;
  std::map<uint32_t, FrequencyChange> frequencies_;
  GraphsOfModels graph_of_model_;
  ClockMap stamp_clock_;
  // Set by the first listener that counts losses, and kept, since those of its work can show late.
  std::optional<LossCounts> counted_;
  uint64_t task_logs_ = 0;
  bool has_cpu_ = false;  // Then the tasks are stamps.
  bool channel_in_pass_ = false;
  int64_t read_ns_ = HostNs();  // When the last whole pass began.
  int64_t last_channel_ns_ = 0;
  int64_t open_steps_given_ns_ = 0;
  size_t unrun_bytes_ = 0;
  std::optional<int64_t> over_limit_since_ns_;
};

}  // namespace aclprof
