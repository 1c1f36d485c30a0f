#include "collector/device_collection.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"

namespace aclprof {
namespace {

using reporter::CommandType;

constexpr int64_t kRelistNs = 100 * kMillisecond;

std::vector<uint32_t> IdsIn(DeviceSet devices) {
  std::vector<uint32_t> ids;
  for (; devices != 0; devices &= devices - 1) ids.push_back(std::countr_zero(devices));
  return ids;
}

}  // namespace

DeviceCollection::DeviceCollection(const Cann& cann, Collector& collector)
    : cann_(cann), collector_(collector), poller_(cann.symbols(), collector) {
  ticker_.emplace("aclprof-anchor", [this] { return Tick(); });
}

DeviceCollection::~DeviceCollection() {
  ticker_.reset();
  Apply({}).IgnoreError();
  if (initialised_) cann_.Send(CommandType::kFinalize, 0, 0, 0).IgnoreError();
}

absl::Status DeviceCollection::Apply(const DeviceRequest& request) {
  const std::lock_guard lock(mutex_);
  request_ = request;
  RETURN_IF_ERROR(CheckNotDeaf());
  return Reconcile();
}

void DeviceCollection::FollowDevices() {
  const std::lock_guard lock(mutex_);
  const absl::Status status = Reconcile();
  if (status.ok() || status == error_) return;
  error_ = status;
  Warn(Std(status.message()));
  collector_.Publish([&](RecordSink& sink) { sink.OnNote(Std(status.message())); });
}

absl::Status DeviceCollection::TakeError() {
  const std::lock_guard lock(mutex_);
  return std::exchange(error_, absl::OkStatus());
}

absl::Status DeviceCollection::Flush() {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, running] : running_) {
    for (const ChannelSetup& setup : running.started) running.device.Flush(setup.channel);
  }
  return poller_.ReadAll();
}

absl::StatusOr<DevicePlan> DeviceCollection::Plan(uint32_t id) const {
  const DriverDevice device(cann_.symbols(), id);
  ASSIGN_OR_RETURN(DeviceInfo info, device.Describe());
  ASSIGN_OR_RETURN(const ChannelSet listed, device.ListChannels());
  return PlanDevice(std::move(info), listed, request_.flags, request_.metrics);
}

// CANN 8.5 tells a profiler that came after aclInit nothing at all. Only the driver can show that:
// it lets a channel start just on a device that is open.
absl::Status DeviceCollection::CheckNotDeaf() const {
  if (!cann_.may_be_deaf()) return absl::OkStatus();
  for (const uint32_t id : IdsIn(request_.devices & ~cann_.open_devices())) {
    const DriverDevice device(cann_.symbols(), id);
    const absl::StatusOr<DeviceInfo> info = device.Describe();
    if (!info.ok()) continue;
    const ChannelSetup probe =
        PlanDevice(*info, {}, reporter::kSwitchTrainingTrace, {})->required.front();
    if (!device.Start(probe).ok()) continue;
    device.Stop(probe.channel);
    return absl::FailedPreconditionError(
        "libaclprof.so was loaded after aclInit, and CANN 8.5 accepts no profiler then; link it "
        "into the program, or preload it with LD_PRELOAD");
  }
  return absl::OkStatus();
}

// Goes on past an error, so that one bad device does not take the others with it.
absl::Status DeviceCollection::Reconcile() {
  absl::Status status;
  std::map<uint32_t, DevicePlan> plans;
  const DeviceSet open = cann_.open_devices();
  for (const uint32_t id : IdsIn(request_.devices & open)) {
    absl::StatusOr<DevicePlan> plan = Plan(id);
    status.Update(plan.status());
    if (plan.ok()) plans[id] = *std::move(plan);
  }

  // Most producers keep one set of switches for all devices, so any change restarts them all.
  const bool changed = absl::c_any_of(running_, [&](const auto& entry) {
    const auto plan = plans.find(entry.first);
    if (plan == plans.end()) return plans.empty() || (open & DeviceBit(entry.first)) != 0;
    return plan->second.switches != entry.second.plan.switches;
  });
  if (changed) StopProducers();
  for (auto& [id, running] : running_) {
    const auto plan = plans.find(id);
    status.Update(StopChannels(running, plan == plans.end() ? DevicePlan{} : plan->second));
  }
  std::erase_if(running_, [&](const auto& entry) { return !plans.contains(entry.first); });

  for (auto& [id, plan] : plans) {
    Running& running = running_.try_emplace(id, Running{{cann_.symbols(), id}}).first->second;
    running.plan = std::move(plan);
    if (const absl::Status started = Start(running); !started.ok()) {
      status.Update(started);
      StopChannels(running, {}).IgnoreError();
      if (!running.commanded) running_.erase(id);
    }
  }
  if (ticker_) ticker_->Wake();
  return status;
}

absl::Status DeviceCollection::Start(Running& running) {
  const DevicePlan& plan = running.plan;
  // Drained first: records of channels that have just stopped belong to the old description.
  collector_.Drain([] {});
  collector_.Publish([&](RecordSink& sink) { sink.OnDevice(plan.info); });
  if (running.schedule.due_ns() == 0 && !Anchor(running)) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot read the clock of device ", plan.info.id));
  }
  for (const ChannelSetup& setup : plan.required) RETURN_IF_ERROR(StartChannel(running, setup));
  StartListedChannels(running);
  if (running.commanded) return absl::OkStatus();

  const DeviceSet device = DeviceBit(plan.info.id);
  RETURN_IF_ERROR(cann_.Send(CommandType::kInit, 0, 0, device));
  initialised_ = running.commanded = true;
  switches_ |= plan.switches;
  switches_hi_ |= plan.switches_hi;
  return cann_.Send(CommandType::kStart, plan.switches, plan.switches_hi, device);
}

absl::Status DeviceCollection::StartChannel(Running& running, const ChannelSetup& setup) {
  if (absl::c_linear_search(running.started, setup)) return absl::OkStatus();
  RETURN_IF_ERROR(running.device.Start(setup));
  running.started.push_back(setup);
  // Only now, or we could take the records of another profiler in this process. The driver's
  // buffer holds what arrives meanwhile.
  return poller_.Add(running.plan.info, setup.channel);
}

void DeviceCollection::StartListedChannels(Running& running) {
  if (running.started.size() == running.plan.required.size() + running.plan.optional.size()) return;
  const ChannelSet listed = running.device.ListChannels().value_or(ChannelSet());
  std::erase_if(running.plan.optional, [&](const ChannelSetup& setup) {
    if (!listed[static_cast<size_t>(setup.channel)]) return false;
    const absl::Status status = StartChannel(running, setup);
    if (status.ok()) return false;
    Warn(Std(status.message()));
    collector_.Publish([&](RecordSink& sink) { sink.OnNote(Std(status.message())); });
    return true;
  });
}

// Stops the channels that `next` does not have.
absl::Status DeviceCollection::StopChannels(Running& running, const DevicePlan& next) {
  const auto leaving =
      std::stable_partition(running.started.begin(), running.started.end(), [&](const auto& setup) {
        return absl::c_linear_search(next.required, setup) ||
               absl::c_linear_search(next.optional, setup);
      });
  if (leaving == running.started.end()) return absl::OkStatus();
  const std::vector<ChannelSetup> channels(leaving, running.started.end());
  running.started.erase(leaving, running.started.end());

  for (const ChannelSetup& setup : channels) running.device.Flush(setup.channel);
  absl::Status status = poller_.ReadAll();
  for (const ChannelSetup& setup : channels) {
    running.device.Stop(setup.channel);
    status.Update(poller_.Remove(running.plan.info.id, setup.channel));
  }
  return status;
}

void DeviceCollection::StopProducers() {
  DeviceSet devices = 0;
  for (auto& [id, running] : running_) {
    if (std::exchange(running.commanded, false)) devices |= DeviceBit(id);
  }
  if (devices == 0) return;
  // Producers clear only the switches that a stop names.
  cann_
      .Send(CommandType::kStop, std::exchange(switches_, 0), std::exchange(switches_hi_, 0),
            devices)
      .IgnoreError();
}

bool DeviceCollection::Anchor(Running& running) {
  const DeviceInfo& info = running.plan.info;
  const auto anchor =
      TakeAnchor(info.id, info.counter_hz, HostNs, [&] { return running.device.ReadCounter(); });
  running.schedule.Taken(HostNs());
  if (anchor) collector_.Publish([&](RecordSink& sink) { sink.OnAnchor(*anchor); });
  return anchor.has_value();
}

int64_t DeviceCollection::Tick() {
  const std::lock_guard lock(mutex_);
  int64_t delay = Ticker::kUntilWoken;
  for (auto& [id, running] : running_) {
    if (HostNs() >= running.schedule.due_ns()) Anchor(running);
    StartListedChannels(running);
    delay = std::min({delay, running.schedule.due_ns() - HostNs(),
                      running.plan.optional.empty() ? delay : kRelistNs});
  }
  return delay;
}

}  // namespace aclprof
