#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "collector/collector.h"
#include "hal/backend.h"
#include "runtime/engine/stamp_session.h"
#include "runtime/options/options.h"

namespace aclprof {

// Collects the union of what its consumers ask for, and gives each of them all of it. With no
// consumer, it has no thread and no ring. Any thread.
class Engine {
 public:
  // `on_devices_changed` must come to call FollowDevices.
  Engine(bool has_parents_devices, void (*on_devices_changed)())
      : has_parents_devices_(has_parents_devices), on_devices_changed_(on_devices_changed) {}

  // Attaches the backend if that has not succeeded yet.
  absl::StatusOr<Backend*> Attach();
  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id);

  Options options();
  absl::Status SetOption(absl::string_view name, absl::string_view value);
  // For these ACL_PROF_* flags, with the devices, metrics and samples of the options.
  absl::StatusOr<DeviceRequest> RequestFor(const Options& options, uint64_t flags);

  // The directory of the capture that started last.
  std::filesystem::path capture_path();
  void set_capture_path(std::filesystem::path path);

  // The rings of a capture. Fails if the file system cannot hold them safely.
  absl::StatusOr<PoolRef> MakeFilePool(const std::filesystem::path& path);
  absl::StatusOr<PoolRef> MakeMemoryPool();

  // ACL_PROF_MSPROFTX among the flags asks for stamps. A consumer that brings a pool has the rings
  // there until it leaves, and then retires the pool itself. After an error, nothing has changed.
  absl::Status Add(Consumer& consumer, const DeviceRequest& request, PoolRef pool = {});
  absl::Status Change(Consumer& consumer, const DeviceRequest& request);
  // The consumer gets the records of all finished work first, and has left even after an error.
  absl::Status Remove(Consumer& consumer);

  // Gives the consumers the records of all finished work, then runs `then` while none can come.
  absl::Status Flush(absl::FunctionRef<void()> then);

  void PauseStamps(bool paused);
  void FollowDevices();

  // For Drain and Publish, which are safe at any time.
  Collector& collector() { return collector_; }

 private:
  absl::Status AttachLocked() { return backend_.Attach(on_devices_changed_); }
  absl::Status Prepare(const DeviceRequest& request);
  PagePool::Options PoolOptionsLocked() const;
  absl::StatusOr<DeviceRequest> Union() const;
  absl::Status Reconfigure();
  absl::Status Leave(Consumer& consumer);
  void SwitchPool(PoolRef pool, Consumer* leaving = nullptr);

  std::mutex mutex_;
  Options options_ = Options::FromEnvironment();
  Backend& backend_ = GetBackend();
  const bool has_parents_devices_;
  void (*const on_devices_changed_)();
  std::filesystem::path capture_path_;
  Collector collector_;
  std::map<Consumer*, DeviceRequest> requests_;
  Consumer* pool_owner_ = nullptr;
  std::unique_ptr<DeviceCollection> devices_;
  std::optional<StampSession> stamps_;
  bool stamps_paused_ = false;
};

}  // namespace aclprof
