#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/features/control/control.h"
#include "runtime/features/mspti/activities.h"

namespace aclprof {

// The features beside the vendor's state machine. Those that the environment switches on are
// pending until the process first opens a device or stamps, so an idle shell gets no thread and no
// file.
class Extensions {
 public:
  Extensions(Engine& engine, int64_t loaded_ns);

  // Whether ACLPROF_OUTPUT is set, so that the program may not start captures itself.
  bool commands_capture() const { return !environment_.output.empty(); }
  bool has_pending() const { return pending_.load(std::memory_order_acquire); }
  // Returns once the pending features have started, whichever thread starts them.
  void StartPending();
  void Shutdown();

  OutsideCapture& capture() { return capture_; }
  Statistics& statistics() { return statistics_; }
  FlightRecorder& flight() { return flight_; }
  Control& control() { return control_; }
  mspti::Activities& activities() { return activities_; }

 private:
  absl::Status StartCaptureWhenDue(const Options& options);

  Engine& engine_;
  const Options environment_;
  const int64_t loaded_ns_;
  // While stamps are on, a thread's first stamp takes the slow path, which calls StartPending.
  std::optional<StampSession> stamps_;
  std::mutex mutex_;
  // The release in StartPending pairs with the acquire in has_pending: whoever reads false also
  // sees that recording has started.
  std::atomic<bool> pending_ = false;
  Ticker delay_;
  OutsideCapture capture_;
  Statistics statistics_;
  FlightRecorder flight_;
  Control control_;
  mspti::Activities activities_{engine_};
};

}  // namespace aclprof
