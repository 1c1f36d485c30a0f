#include "runtime/engine/engine.h"

#include "absl/algorithm/container.h"
#include "acl/acl_prof.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "collector/gates.h"
#include "hal/exit_handler.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/vendor_settings.h"

namespace aclprof {

absl::Status Registration::Change(const DeviceRequest& request) {
  return engine_->Change(id_, request);
}

absl::Status Registration::End() noexcept {
  Engine* engine = std::exchange(engine_, nullptr);
  return engine != nullptr && !engine->is_inherited() ? engine->Remove(id_) : absl::OkStatus();
}

absl::StatusOr<Backend*> Engine::Attach() {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(AttachLocked());
  return &backend_;
}

absl::StatusOr<uint32_t> Engine::ToDriverId(uint32_t user_id) {
  const absl::Status attached = Attach().status();
  if (user_id == kCpuDevice && CpuIsDevice()) return kCpuDevice;
  RETURN_IF_ERROR(attached);
  return backend_.ToDriverId(user_id);
}

absl::Status Engine::UseCpuAsDevice() {
  const std::lock_guard lock(mutex_);
  if (!absl::IsNotFound(AttachLocked())) return absl::OkStatus();
  wants_cpu_.store(true, std::memory_order_relaxed);
  return clients_.empty() ? absl::OkStatus() : Reconfigure();
}

absl::Status Engine::Prepare(const DeviceRequest& request) {
  // If attaching fails, Reconfigure decides whether that matters.
  return request.devices != 0 && AttachLocked().ok() ? backend_.Prepare() : absl::OkStatus();
}

Options Engine::options() {
  const std::lock_guard lock(mutex_);
  return options_;
}

absl::Status Engine::SetOption(absl::string_view name, absl::string_view value) {
  const std::lock_guard lock(mutex_);
  return options_.Set(name, value);
}

absl::StatusOr<DeviceRequest> Engine::RequestFor(const Options& options, uint64_t flags) {
  DeviceRequest request{.flags = ServedMask(EffectiveMask(flags))};
  if (has_parents_devices_) return request;
  if (options.devices.empty()) request.devices = kEveryDevice;
  for (const uint32_t user_id : options.devices) {
    ASSIGN_OR_RETURN(const uint32_t id, ToDriverId(user_id));
    request.devices |= DeviceBit(id);
  }
  if ((request.flags & ACL_PROF_AICORE_METRICS) != 0) {
    request.metrics = {.name = options.aic_metrics,
                       .sample_period_ms = options.aic_sampled ? 1000 / options.aic_hz : 0};
  }
  request.samples = options.Samples();
  return request;
}

std::filesystem::path Engine::capture_path() {
  const std::lock_guard lock(mutex_);
  return capture_path_;
}

void Engine::set_capture_path(std::filesystem::path path) {
  const std::lock_guard lock(mutex_);
  capture_path_ = std::move(path);
}

// The rings can have half of the limit, while the other parts leave them that much.
PagePool::Options Engine::PoolOptionsLocked() const {
  return {.bytes = (options_.memory_limit != 0 ? options_.memory_limit : kDefaultMemoryLimit) / 2,
          .lossless = options_.lossless};
}

absl::StatusOr<PoolRef> Engine::MakeSharedPool(const CaptureInfo& capture,
                                               const std::filesystem::path& directory) {
  const std::lock_guard lock(mutex_);
  return PagePool::Shared(PoolOptionsLocked(), capture, directory);
}

absl::StatusOr<PoolRef> Engine::MakeMemoryPool() {
  const std::lock_guard lock(mutex_);
  return PagePool::InMemory(PoolOptionsLocked());
}

void Engine::UnmapUnusedPools() {
  const std::lock_guard lock(mutex_);
  PagePool::UnmapUnused();
}

absl::StatusOr<Registration> Engine::Add(Client client, const DeviceRequest& request) {
  const int64_t asked_ns = HostNs();
  const std::lock_guard lock(mutex_);
  const bool brings_pool = static_cast<bool>(client.pool);
  if (brings_pool && absl::c_any_of(clients_, [](const auto& c) { return c.second.owns_pool; })) {
    return AclError(ACL_ERROR_PROF_ALREADY_RUN, "another capture is running");
  }
  RETURN_IF_ERROR(Prepare(request));
  // Work that has finished must reach the present clients, and not the new one.
  RETURN_IF_ERROR(client.listener != nullptr ? FlushEventsLocked(false, [] {}) : FlushDevices());

  const bool first = clients_.empty();
  const uint64_t id = ++last_id_;
  clients_.emplace(id,
                   Entry{client.consumer, client.listener, false, request, client.samples_threads});
  absl::Status status = Guarded([&] { return Admit(client, first, asked_ns); });
  if (!status.ok()) {
    Leave(id).IgnoreError();  // Here, so that nobody else meets a request that cannot be served.
    return status;
  }
  Registration registration;
  registration.engine_ = this;
  registration.id_ = id;
  return registration;
}

// Leave undoes any part of this.
absl::Status Engine::Admit(Client& client, bool first, int64_t asked_ns) {
  if (!client.pool && !common_pool_) {
    ASSIGN_OR_RETURN(common_pool_, PagePool::InMemory(PoolOptionsLocked()));
  }
  clients_.at(last_id_).owns_pool = static_cast<bool>(client.pool);
  if (first) {
    RETURN_IF_ERROR(collector_.Start(client.pool ? client.pool : common_pool_,
                                     AttachLocked().ok() ? backend_.Reports() : ReportSource()));
    cpu_described_ = false;
    ArmExitHandler();
  } else if (client.pool) {
    SwitchPool(client.pool);
  }
  if (client.consumer != nullptr) collector_.Add(*client.consumer);
  if (client.listener != nullptr) AddListener(*client.listener, asked_ns);
  if (client.samples_threads && thread_sampler_ == nullptr && options_.thread_hz != 0) {
    thread_sampler_ = std::make_unique<ThreadSampler>(collector_.fanout(), options_.thread_hz);
    RETURN_IF_ERROR(thread_sampler_->Start());
    collector_.Add(*thread_sampler_);
  }
  return Reconfigure();
}

absl::Status Engine::Change(uint64_t id, const DeviceRequest& request) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(Prepare(request));
  DeviceRequest other = request;
  std::swap(clients_.at(id).request, other);
  absl::Status status = Guarded([&] { return Reconfigure(); });
  if (!status.ok()) {
    std::swap(clients_.at(id).request, other);
    Guarded([&] { return Reconfigure(); }).IgnoreError();
  }
  return status;
}

absl::Status Engine::Remove(uint64_t id) noexcept {
  const std::lock_guard lock(mutex_);
  absl::Status status;
  if (devices_ != nullptr) status = Guarded([&] { return devices_->TakeError(); });
  status.Update(Leave(id));
  return status;
}

// No step depends on the one before, since the client's objects are about to be destroyed.
absl::Status Engine::Leave(uint64_t id) noexcept {
  const Entry client = std::move(clients_.extract(id).mapped());
  absl::Status status = Guarded([&] { return Reconfigure(); });
  status.Update(client.listener != nullptr ? RemoveListener(*client.listener) : FlushDevices());

  if (thread_sampler_ != nullptr &&
      absl::c_none_of(clients_, [](const auto& c) { return c.second.samples_threads; })) {
    collector_.Remove(*thread_sampler_);
    thread_sampler_.reset();
  }
  if (clients_.empty()) devices_.reset();
  if (client.owns_pool && !clients_.empty()) {
    // It must see the last of its own pool, and nothing of the next.
    SwitchPool(common_pool_, client.consumer);
  } else if (client.consumer != nullptr) {
    collector_.Remove(*client.consumer);
  }
  if (clients_.empty()) collector_.Stop();
  if (common_pool_ && absl::c_all_of(clients_, [](const auto& c) { return c.second.owns_pool; })) {
    std::exchange(common_pool_, {})->Retire();
  }
  PagePool::UnmapUnused();
  return status;
}

void Engine::AddListener(Listener& listener, int64_t asked_ns) {
  if (live_ != nullptr) return collector_.Drain([&] { live_->Join(listener, asked_ns); });
  live_ = std::make_unique<LiveAnalysis>(backend_);
  live_->Join(listener, asked_ns);
  collector_.Add(*live_);
}

absl::Status Engine::RemoveListener(Listener& listener) noexcept {
  if (live_ == nullptr) return absl::OkStatus();
  if (live_->HasOthersThan(listener)) {
    return FlushEventsLocked(true, [&] {
      collector_.fanout().Call(*live_, [&] { live_->EndBatch(); });
      live_->Leave(listener);
    });
  }
  absl::Status status = FlushDevices();
  collector_.Drain([&] {
    collector_.fanout().Call(*live_, [&] { live_->Finish(); });
    collector_.fanout().Remove(*live_);
  });
  live_.reset();
  return status;
}

// Between two reads of the driver, so that no batch of device records falls into the old pool late.
void Engine::SwitchPool(PoolRef pool, Consumer* leaving) noexcept {
  const auto switch_pool = [&] { collector_.SwitchPool(std::move(pool), leaving); };
  devices_ != nullptr ? devices_->BetweenReads(switch_pool) : switch_pool();
}

absl::Status Engine::Flush(absl::FunctionRef<void()> then) {
  const std::lock_guard lock(mutex_);
  absl::Status status = FlushDevices();
  collector_.Drain(then);
  return status;
}

absl::Status Engine::FlushDevices() noexcept {
  if (devices_ == nullptr) return absl::OkStatus();
  absl::Status status = Guarded([&] { return devices_->Flush(); });
  if (!status.ok()) CountLossAt(g_gates.channels, Loss::kDeviceFaults);
  return status;
}

absl::Status Engine::FlushEvents(bool force, absl::FunctionRef<void()> then) {
  const std::lock_guard lock(mutex_);
  return FlushEventsLocked(force, then);
}

// A task's counters come on another channel than its end, so they are certain to be there only once
// a whole flush has passed in which no task started or ended.
absl::Status Engine::FlushEventsLocked(bool force, absl::FunctionRef<void()> then) {
  const int most_flushes = force ? 4 : 2;
  absl::Status status;
  std::optional<uint64_t> logs;
  bool done = false;
  for (int flushes = 1; !done; ++flushes) {
    status.Update(FlushDevices());
    collector_.Drain([&] {
      if (live_ != nullptr) {
        const bool quiet = std::exchange(logs, live_->task_logs()) == live_->task_logs();
        if (!quiet && flushes < most_flushes && status.ok()) return;
        if (quiet || force) collector_.fanout().Call(*live_, [&] { live_->Flush(); });
      }
      then();
      done = true;
    });
  }
  return status;
}

void Engine::PauseStamps(bool paused) {
  const std::lock_guard lock(mutex_);
  stamps_paused_ = paused;
  collector_.SetStampsOpen(stamps_ && !paused);
}

void Engine::FollowDevices() {
  const std::lock_guard lock(mutex_);
  if (devices_ != nullptr) devices_->FollowDevices();
}

absl::StatusOr<DeviceRequest> Engine::Union() const {
  DeviceRequest all;
  for (const auto& [id, client] : clients_) {
    const DeviceRequest& request = client.request;
    all.devices |= request.devices;
    all.flags |= request.flags;
    all.samples.Include(request.samples);
    if (!request.metrics) continue;
    if (all.metrics && !backend_.SameCounters(*all.metrics, *request.metrics)) {
      return AclError(ACL_ERROR_INVALID_PROFILING_CONFIG,
                      "the AI Core counters are in use with another group or period");
    }
    all.metrics = request.metrics;
  }
  return all;
}

absl::Status Engine::Reconfigure() {
  // Stamps first, since that cannot fail.
  const DeviceSet cpu = CpuIsDevice() ? DeviceBit(kCpuDevice) : 0;
  if (absl::c_none_of(clients_, [cpu](const auto& c) {
        const DeviceRequest& request = c.second.request;
        return (request.flags & ACL_PROF_MSPROFTX) != 0 || (request.devices & cpu) != 0;
      })) {
    stamps_.reset();
  } else if (!stamps_) {
    stamps_.emplace();
  }
  collector_.SetStampsOpen(stamps_ && !stamps_paused_);

  ASSIGN_OR_RETURN(const DeviceRequest all, Union());
  if (cpu != 0) {
    if (stamps_ && !cpu_described_) {
      collector_.Publish([](RecordSink& sink) {
        sink.OnDevice({.id = kCpuDevice, .chip = kCpuChip, .name = "CPU", .counter_hz = 1e9});
      });
      cpu_described_ = true;
    }
    return absl::OkStatus();
  }
  if (devices_ == nullptr) {
    if (all.devices == 0) return absl::OkStatus();
    const absl::Status attached = AttachLocked();
    // On a machine without devices, a request for all of them asks for nothing.
    if (absl::IsNotFound(attached) && all.devices == kEveryDevice) return absl::OkStatus();
    RETURN_IF_ERROR(attached);
    ASSIGN_OR_RETURN(devices_, backend_.Collect(collector_));
  }
  return devices_->Apply(all);
}

}  // namespace aclprof
