#include "hal/ascend/device_collection.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "ascend/chips.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/gates.h"
#include "collector/process_dictionary.h"
#include "hal/exit_handler.h"

namespace aclprof {
namespace {

using reporter::CommandType;

constexpr int64_t kRelistNs = 100 * kMillisecond;

std::atomic<bool> g_producers_started = false;  // Relaxed: it publishes nothing.

std::vector<uint32_t> IdsIn(DeviceSet devices) {
  std::vector<uint32_t> ids;
  for (; devices != 0; devices &= devices - 1) ids.push_back(std::countr_zero(devices));
  return ids;
}

}  // namespace

AscendCollection::AscendCollection(const Cann& cann, Collector& collector)
    : cann_(cann), collector_(collector), poller_(cann.symbols(), collector) {}

absl::Status AscendCollection::StartThreads() {
  RETURN_IF_ERROR(poller_.Start());
  return ticker_.Start("aclprof-anchor", [this] { return Tick(); });
}

AscendCollection::~AscendCollection() {
  ticker_.Stop();
  Guarded([&] { return Apply({}); }).IgnoreError();
  // Even without memory, the driver and the producers must be left free for the next start.
  StopProducers();
  for (auto& [id, running] : running_) StopChannels(running, {}).IgnoreError();
  if (initialised_)
    Guarded([&] { return cann_.Send(CommandType::kFinalize, 0, 0, 0); }).IgnoreError();
}

absl::Status AscendCollection::Apply(const DeviceRequest& request) {
  const std::lock_guard lock(mutex_);
  request_ = request;
  RETURN_IF_ERROR(CheckHooksAccepted());
  return Reconcile();
}

void AscendCollection::FollowDevices() {
  const std::lock_guard lock(mutex_);
  const absl::Status status = Reconcile();
  if (status.ok()) return;
  error_ = status;
  WarnOnce(Std(status.message()));
}

absl::Status AscendCollection::TakeError() {
  const std::lock_guard lock(mutex_);
  // If CANN ignores our hooks, a device can have opened since the start without our knowing.
  error_.Update(CheckHooksAccepted());
  WarnIfHooksTaken();
  return std::exchange(error_, absl::OkStatus());
}

bool AscendCollection::HasStartedProducers() {
  return g_producers_started.load(std::memory_order_relaxed);
}

absl::Status AscendCollection::Flush() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, running] : running_) {
    StartListedChannels(running);
    for (const ChannelSetup& setup : running.started) running.device.Flush(setup.channel);
  }
  return poller_.ReadAll();
}

absl::StatusOr<DevicePlan> AscendCollection::Plan(uint32_t id) const {
  const DriverDevice device(cann_.symbols(), id);
  ASSIGN_OR_RETURN(DeviceInfo info, device.Describe());
  info.user_id = cann_.ToUserId(id);
  ASSIGN_OR_RETURN(const DriverOffer offer, device.ListChannels());
  ASSIGN_OR_RETURN(DevicePlan plan,
                   PlanDevice(std::move(info), offer, request_.flags, request_.metrics));
  PlanSamples(request_.samples, offer, cann_.ReportsInTicks(), plan);
  return plan;
}

// CANN 8.5 tells a profiler that came after aclInit nothing at all. Only the driver can show that:
// it lets a channel start just on a device that is open.
absl::Status AscendCollection::CheckHooksAccepted() const {
  if (!cann_.hooks_unconfirmed()) return absl::OkStatus();
  for (const uint32_t id : IdsIn(request_.devices & ~cann_.open_devices())) {
    const DriverDevice device(cann_.symbols(), id);
    const absl::StatusOr<DeviceInfo> info = device.Describe();
    if (!info.ok()) continue;
    const ChannelSetup probe = MarkChannel(info->chip, /*with_tasks=*/false);
    if (!device.Start(probe).ok()) continue;
    device.Stop(probe.channel);
    return absl::FailedPreconditionError(
        "libaclprof.so was loaded after aclInit, and CANN 8.5 accepts no profiler then; link it "
        "into the program, or preload it with LD_PRELOAD");
  }
  return absl::OkStatus();
}

// For lack of memory or a thread it can stop half way, with some records not being collected.
absl::Status AscendCollection::Reconcile() {
  absl::Status status = Guarded([&] { return TryReconcile(); });
  const bool was_interrupted = std::exchange(interrupted_, absl::IsResourceExhausted(status));
  if (interrupted_ && !was_interrupted) CountLossAt(g_gates.channels, Loss::kDeviceFaults);
  if (!interrupted_ || !was_interrupted) ticker_.Wake();
  return status;
}

// Goes on past an error, so that one bad device does not take the others with it.
absl::Status AscendCollection::TryReconcile() {
  absl::Status status;
  std::map<uint32_t, DevicePlan> plans;
  const DeviceSet open = cann_.open_devices();
  for (const uint32_t id : IdsIn(request_.devices & open)) {
    absl::StatusOr<DevicePlan> plan = Plan(id);
    status.Update(plan.status());
    if (plan.ok()) plans[id] = *std::move(plan);
  }

  for (auto& [id, running] : running_) {
    if (plans.contains(id) || (open & DeviceBit(id)) == 0) continue;
    StartListedChannels(running);  // A short run can end before the next look at the list.
    Anchor(running);
  }

  // Most producers keep one set of switches for all devices, so any change restarts them all.
  const bool changed = absl::c_any_of(running_, [&](const auto& entry) {
    const auto plan = plans.find(entry.first);
    if (plan == plans.end()) return (open & DeviceBit(entry.first)) != 0;
    return plan->second.switches != entry.second.plan.switches;
  });
  if (changed || plans.empty()) StopProducers();
  for (auto& [id, running] : running_) {
    const auto plan = plans.find(id);
    status.Update(StopChannels(running, plan == plans.end() ? DevicePlan{} : plan->second));
  }
  std::erase_if(running_, [&](const auto& entry) { return !plans.contains(entry.first); });

  for (auto& [id, plan] : plans) {
    Running& running = running_.try_emplace(id, Running{{cann_.symbols(), id}}).first->second;
    const absl::Status started = Start(running, std::move(plan));
    status.Update(started);
    // What a device was collecting already goes on, for those who had asked for it.
    if (started.ok() || running.commanded || absl::IsResourceExhausted(started)) continue;
    StopChannels(running, {}).IgnoreError();
    running_.erase(id);
  }
  // Producers build their statics at their first INIT, and our STOP at exit needs those.
  if (initialised_ && !g_producers_started.exchange(true, std::memory_order_relaxed)) {
    RenewExitHandler();
  }
  return status;
}

absl::Status AscendCollection::Start(Running& running, DevicePlan next) {
  const DevicePlan before = std::exchange(running.plan, std::move(next));
  const DevicePlan& plan = running.plan;
  // A description makes the analysis start over with the device, so none is sent without need.
  if (plan.required != before.required || plan.switches != before.switches)
    running.described = false;
  if (!running.described) Describe(plan.info);
  running.described = true;
  if (!plan.unserved.empty()) WarnOnce(plan.unserved);
  for (const std::string& note : plan.notes) {
    collector_.Publish([&](RecordSink& sink) { sink.OnNote(note); });
  }
  const bool begins_sampling = plan.has_samples() && !before.has_samples();
  if ((running.schedule.due_ns() == 0 || begins_sampling) && !Anchor(running)) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot read the clock of device ", plan.info.id));
  }
  for (const ChannelSetup& setup : plan.required) RETURN_IF_ERROR(StartChannel(running, setup));
  StartListedChannels(running);
  if (running.commanded) return absl::OkStatus();

  const DeviceSet device = DeviceBit(plan.info.id);
  initialised_ = true;
  RETURN_IF_ERROR(cann_.Send(CommandType::kInit, 0, 0, device));
  commanded_ |= device;
  switches_ |= plan.switches;
  switches_hi_ |= plan.switches_hi;
  absl::Status status = cann_.Send(CommandType::kStart, plan.switches, plan.switches_hi, device);
  running.commanded = !absl::IsResourceExhausted(status);
  StartListedChannels(running);  // The AI CPU's are listed only now.
  return status;
}

void AscendCollection::Describe(const DeviceInfo& info) {
  // Drained first: records of channels that have just stopped belong to the old description.
  collector_.Drain([] {});
  collector_.Publish([&](RecordSink& sink) {
    sink.OnDevice(info);
    // What a model's tracks mean depends on the chip, and models that were reported in an earlier
    // session have been given without it.
    const ChipFacts& chip = FactsOf(info.chip);
    if (chip.aicpu_tasks_in_track || chip.has_serials())
      ProcessDictionary::Get().ReplayUpTo(ProcessDictionary::kEnd, sink);
  });
}

absl::Status AscendCollection::StartChannel(Running& running, const ChannelSetup& setup) {
  if (absl::c_linear_search(running.started, setup)) return absl::OkStatus();
  SampleOrigin origin;
  if (FindSampleChannel(setup.channel) != nullptr) {
    origin.device_ns = running.device.ReadMonotonicNs().value_or(0);
  }
  ChannelSetup kept = setup;
  running.started.reserve(running.started.size() + 1);
  return poller_.Add(running.plan.info, setup.channel, origin, [&] {
    RETURN_IF_ERROR(running.device.Start(setup));
    running.started.push_back(std::move(kept));
    return absl::OkStatus();
  });
}

void AscendCollection::StartListedChannels(Running& running) {
  if (!running.awaits_channels()) return;
  // This first runs before START. It is repeated because the AI CPU's process can come up late.
  if (absl::c_any_of(running.plan.optional, [](const ChannelSetup& setup) {
        return setup.channel == driver::Channel::kAicpu;
      })) {
    const absl::Status status = cann_.MakeAicpuGroups(running.plan.info.id);
    if (!status.ok() && running.plan.asks_for_aicpu) WarnOnce(Std(status.message()));
  }
  const DriverOffer offer = running.device.ListChannels().value_or(DriverOffer());
  std::vector<ChannelSetup>& optional = running.plan.optional;
  for (auto setup = optional.begin(); setup != optional.end();) {
    const absl::Status status =
        offer.lists(setup->channel) ? StartChannel(running, *setup) : absl::OkStatus();
    if (!status.ok()) WarnOnce(Std(status.message()));
    setup = status.ok() ? setup + 1 : optional.erase(setup);
  }
}

// Stops the channels that `next` does not have, with or without memory.
absl::Status AscendCollection::StopChannels(Running& running, const DevicePlan& next) {
  const auto leaving =
      std::stable_partition(running.started.begin(), running.started.end(), [&](const auto& setup) {
        return absl::c_linear_search(next.required, setup) ||
               absl::c_linear_search(next.optional, setup);
      });
  if (leaving == running.started.end()) return absl::OkStatus();
  const std::span channels(leaving, running.started.end());

  for (const ChannelSetup& setup : channels) running.device.Flush(setup.channel);
  absl::Status status = Guarded([&] { return poller_.ReadAll(); });
  for (const ChannelSetup& setup : channels) {
    running.device.Stop(setup.channel);
    status.Update(Guarded([&] { return poller_.Remove(running.plan.info.id, setup.channel); }));
  }
  running.started.erase(leaving, running.started.end());
  return status;
}

void AscendCollection::StopProducers() {
  for (auto& [id, running] : running_) running.commanded = false;
  const DeviceSet devices = std::exchange(commanded_, 0);
  if (devices == 0) return;
  // Producers clear only the switches that a stop names.
  Guarded([&] {
    return cann_.Send(CommandType::kStop, std::exchange(switches_, 0),
                      std::exchange(switches_hi_, 0), devices);
  }).IgnoreError();
}

void AscendCollection::WarnOnce(std::string_view problem) {
  if (!warned_.emplace(problem).second) return;
  Warn(problem);
  collector_.Publish([&](RecordSink& sink) { sink.OnNote(problem); });
}

bool AscendCollection::Anchor(Running& running) {
  const DeviceInfo& info = running.plan.info;
  const auto anchor =
      TakeAnchor(info.id, info.counter_hz, HostNs, [&] { return running.device.ReadCounter(); });
  running.schedule.Taken(HostNs());
  if (anchor) collector_.Publish([&](RecordSink& sink) { sink.OnAnchor(*anchor); });
  if (running.plan.has_samples()) {
    const auto monotonic = TakeAnchor(MonotonicClock(info.id), 1e9, HostNs,
                                      [&] { return running.device.ReadMonotonicNs(); });
    if (monotonic) collector_.Publish([&](RecordSink& sink) { sink.OnAnchor(*monotonic); });
  }
  return anchor.has_value();
}

void AscendCollection::WarnIfHooksTaken() {
  if (!cann_.hooks_taken()) return;
  WarnOnce(
      "mspti was started in this process and has taken CANN's records, so operators are missing "
      "or unnamed from then on");
}

int64_t AscendCollection::Tick() {
  const std::lock_guard lock(mutex_);
  WarnIfHooksTaken();
  if (interrupted_) Reconcile().IgnoreError();
  int64_t delay = interrupted_ ? kRelistNs : Ticker::kUntilWoken;
  for (auto& [id, running] : running_) {
    if (HostNs() >= running.schedule.due_ns()) Anchor(running);
    StartListedChannels(running);
    delay = std::min({delay, running.schedule.due_ns() - HostNs(),
                      running.awaits_channels() ? kRelistNs : delay});
  }
  return delay;
}

}  // namespace aclprof
