#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "collector/anchoring.h"
#include "hal/ascend/cann.h"
#include "hal/ascend/channel_poller.h"
#include "hal/ascend/device_plan.h"
#include "hal/backend.h"

namespace aclprof {

// Keeps channels and producers in line with a request, as devices open and close. Any thread.
class AscendCollection final : public DeviceCollection {
 public:
  AscendCollection(const Cann& cann, Collector& collector);
  AscendCollection(const AscendCollection&) = delete;
  ~AscendCollection() override;

  absl::Status StartThreads();
  // Whether this process has ever sent producers an INIT.
  static bool HasStartedProducers();

  absl::Status Apply(const DeviceRequest& request) override;
  absl::Status Flush() override;
  void FollowDevices() override;
  absl::Status TakeError() override;
  void BetweenReads(absl::FunctionRef<void()> action) override { poller_.BetweenReads(action); }

 private:
  struct Running {
    DriverDevice device;
    DevicePlan plan;
    std::vector<ChannelSetup> started;
    AnchorSchedule schedule;
    bool described = false;
    bool commanded = false;

    bool awaits_channels() const {
      return started.size() < plan.required.size() + plan.optional.size();
    }
  };

  absl::Status Reconcile();
  absl::Status TryReconcile();
  absl::StatusOr<DevicePlan> Plan(uint32_t id) const;
  absl::Status CheckHooksAccepted() const;
  absl::Status Start(Running& running, DevicePlan next);
  void Describe(const DeviceInfo& info);
  absl::Status StartChannel(Running& running, const ChannelSetup& setup);
  void StartListedChannels(Running& running);
  absl::Status StopChannels(Running& running, const DevicePlan& next);
  void StopProducers();
  void WarnOnce(std::string_view problem);
  void WarnIfHooksTaken();
  bool Anchor(Running& running);
  int64_t Tick();

  const Cann& cann_;
  Collector& collector_;
  std::mutex mutex_;
  DeviceRequest request_;
  std::map<uint32_t, Running> running_;
  // What producers were told since the last STOP. It includes devices that have closed since.
  DeviceSet commanded_ = 0;
  uint64_t switches_ = 0;
  uint64_t switches_hi_ = 0;
  bool initialised_ = false;
  bool interrupted_ = false;  // The last Reconcile must be repeated.
  absl::Status error_;
  std::set<std::string> warned_;
  ChannelPoller poller_;
  Ticker ticker_;
};

}  // namespace aclprof
