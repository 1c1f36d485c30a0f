#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/engine/vendor_settings.h"
#include "runtime/features/capture/capture.h"
#include "runtime/features/subscriptions/subscriptions.h"
#include "runtime/process/extensions.h"
#include "runtime/process/lifecycle.h"

namespace aclprof {

// What an aclprofConfig holds.
struct StartConfig {
  DeviceSet devices = 0;
  uint64_t mask = 0;  // Effective.
  uint32_t metrics = 0;
};

class Runtime;

// Whether this process loaded the library or inherited it by a fork, and when.
struct ProcessOrigin {
  int64_t time_ns = 0;
  const Runtime* parent = nullptr;   // Abandoned. Kept so that leak checkers still find it.
  bool has_parents_devices = false;  // Their channels are the parent's too.
};

// The vendor's state machine, over the engine. Calls take turns, and may come from any thread.
//
//         Init         Start                   Subscribe
//   OFF <------> INIT <-----> RUN        OFF <-------------> SUB
//       Finalize       Stop                last UnSubscribe
//
// In CMD, where profiling was switched on from outside the program, it refuses them all.
class Runtime {
 public:
  // Never destroyed. A forked child gets a new one.
  static Runtime& Get();

  explicit Runtime(const ProcessOrigin& origin) : origin_(origin) {}

  Engine& engine() { return engine_; }
  Extensions& extensions() { return extensions_; }

  absl::Status Init(const std::filesystem::path& path);
  absl::Status Finalize();
  absl::Status SetConfig(int key, absl::string_view value);

  absl::StatusOr<StartConfig> MakeConfig(std::span<const uint32_t> user_ids, uint32_t metrics,
                                         uint64_t flags);
  // Null stands for the defaults on every open device, and in Stop for whatever is running.
  absl::Status Start(const StartConfig* config);
  absl::Status Stop(const StartConfig* config);
  absl::Status Warmup(const StartConfig& config);
  void FollowNewDevices();

  absl::Status Subscribe(const Topic& topic, const SubscribeConfig* config);
  absl::Status Unsubscribe(const Topic& topic);

  // The process is ending.
  void Shutdown();

 private:
  absl::Status CheckNotCommanded() const;
  absl::Status CheckMayCapture();
  absl::Status CheckMaySubscribe();
  absl::Status CheckLoaded(const Topic& topic);
  absl::Status SetPath(const std::filesystem::path& path);
  DeviceRequest RequestFor(const StartConfig& config) const;
  absl::Status StopLocked();

  const ProcessOrigin origin_;
  std::mutex mutex_;
  Engine engine_{origin_.has_parents_devices, OnDevicesChanged};
  bool initialised_ = false;
  std::filesystem::path path_ = ".";
  VendorSettings settings_;
  bool follow_new_devices_ = false;
  std::optional<StampSession> stamps_;
  Consumer discard_;  // What a warm-up collects goes nowhere.
  Registration warmup_;
  std::unique_ptr<Capture> capture_;
  bool closed_by_exit_ = false;
  Subscriptions subscriptions_{engine_};
  Extensions extensions_{engine_, origin_.time_ns};
};

}  // namespace aclprof
