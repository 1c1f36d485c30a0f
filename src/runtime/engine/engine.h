#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/fork.h"
#include "collector/collector.h"
#include "collector/threads/thread_sampler.h"
#include "hal/backend.h"
#include "runtime/engine/live_analysis.h"
#include "runtime/engine/stamp_session.h"
#include "runtime/options/options.h"

namespace aclprof {

class Engine;

// Keeps a client registered with the engine, until End or its own destruction.
class Registration {
 public:
  Registration() = default;
  Registration(Registration&& other) noexcept { *this = std::move(other); }
  Registration& operator=(Registration&& other) noexcept {
    std::swap(engine_, other.engine_);
    std::swap(id_, other.id_);
    return *this;
  }
  ~Registration() { End().IgnoreError(); }

  explicit operator bool() const { return engine_ != nullptr; }

  // After an error, nothing has changed.
  absl::Status Change(const DeviceRequest& request);
  // The client gets the records of all finished work first, and has left even after an error.
  absl::Status End() noexcept;

 private:
  friend class Engine;

  Engine* engine_ = nullptr;
  uint64_t id_ = 0;
};

// Collects the union of what its clients ask for, and gives each of them all of it. With no
// client, it has no thread and no ring. Any thread.
class Engine {
 public:
  struct Client {
    Consumer* consumer = nullptr;  // Gets the records,
    Listener* listener = nullptr;  // and this one the events. Either can be null.
    // If a consumer brings a pool, the rings are there until it leaves. It then retires the pool
    // itself.
    PoolRef pool;
    bool samples_threads = false;
  };

  // `on_devices_changed` must come to call FollowDevices.
  Engine(bool has_parents_devices, void (*on_devices_changed)())
      : has_parents_devices_(has_parents_devices), on_devices_changed_(on_devices_changed) {}

  // Attaches the backend if that has not succeeded yet.
  absl::StatusOr<Backend*> Attach();
  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id);

  // If there is no backend, makes the CPU a device from now on, in forked children too. Its
  // operators are stamps, so a request for it turns those on.
  absl::Status UseCpuAsDevice();
  static bool CpuIsDevice() {
    return wants_cpu_.load(std::memory_order_relaxed) && GetBackend().kind() == BackendKind::kNone;
  }

  Options options();
  absl::Status SetOption(absl::string_view name, absl::string_view value);
  // For these ACL_PROF_* flags, with the devices, metrics and samples of the options.
  absl::StatusOr<DeviceRequest> RequestFor(const Options& options, uint64_t flags);

  // The directory of the capture that started last.
  std::filesystem::path capture_path();
  void set_capture_path(std::filesystem::path path);

  // The rings of a capture, which outlive the process, or else do not.
  absl::StatusOr<PoolRef> MakeSharedPool(const CaptureInfo& capture,
                                         const std::filesystem::path& directory);
  absl::StatusOr<PoolRef> MakeMemoryPool();
  void UnmapUnusedPools();

  // ACL_PROF_MSPROFTX among the flags asks for stamps. After an error, nothing has changed.
  absl::StatusOr<Registration> Add(Client client, const DeviceRequest& request);

  // Gives the consumers the records of all finished work, then runs `then` while none can come. An
  // error says that some are missing, and has been counted as a loss.
  absl::Status Flush(absl::FunctionRef<void()> then);

  // The same, but the listeners also get the tasks that the analysis still holds. While tasks keep
  // ending, that would part some from their counters, so then it happens only if `force` is set.
  absl::Status FlushEvents(bool force, absl::FunctionRef<void()> then);

  void PauseStamps(bool paused);
  void FollowDevices();

  // Whether this is a forked child, and the engine its parent's, whose locks can be held for ever.
  bool is_inherited() const { return fork_generation_ != ForkGeneration(); }

  // For Drain and Publish, which are safe at any time.
  Collector& collector() { return collector_; }

 private:
  friend class Registration;

  struct Entry {
    Consumer* consumer;
    Listener* listener;
    bool owns_pool;
    DeviceRequest request;
    bool samples_threads;
  };

  absl::Status Change(uint64_t id, const DeviceRequest& request);
  absl::Status Remove(uint64_t id) noexcept;
  absl::Status Admit(Client& client, bool first, int64_t asked_ns);
  absl::Status AttachLocked() { return backend_.Attach(on_devices_changed_); }
  absl::Status Prepare(const DeviceRequest& request);
  PagePool::Options PoolOptionsLocked() const;
  absl::StatusOr<DeviceRequest> Union() const;
  absl::Status Reconfigure();
  absl::Status Leave(uint64_t id) noexcept;
  absl::Status FlushDevices() noexcept;
  absl::Status FlushEventsLocked(bool force, absl::FunctionRef<void()> then);
  void AddListener(Listener& listener, int64_t asked_ns);
  absl::Status RemoveListener(Listener& listener) noexcept;
  void SwitchPool(PoolRef pool, Consumer* leaving = nullptr) noexcept;

  static inline constinit std::atomic<bool> wants_cpu_ = false;  // Relaxed: it publishes nothing.

  std::mutex mutex_;
  Options options_ = Options::FromEnvironment();
  Backend& backend_ = GetBackend();
  const uint32_t fork_generation_ = ForkGeneration();
  const bool has_parents_devices_;
  void (*const on_devices_changed_)();
  std::filesystem::path capture_path_;
  Collector collector_;
  std::map<uint64_t, Entry> clients_;
  // For as long as any client brought none, so that a capture can leave without mapping anything.
  PoolRef common_pool_;
  uint64_t last_id_ = 0;
  std::unique_ptr<LiveAnalysis> live_;
  std::unique_ptr<ThreadSampler> thread_sampler_;
  std::unique_ptr<DeviceCollection> devices_;
  std::optional<StampSession> stamps_;
  bool stamps_paused_ = false;
  bool cpu_described_ = false;  // To the collector, since it last started.
};

}  // namespace aclprof
