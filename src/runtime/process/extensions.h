#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/features/control/control.h"

namespace aclprof {

// The features beside the vendor's state machine. Those that the environment switches on sleep
// until the process first opens a device or stamps, so an idle shell gets no thread and no file.
class Extensions {
 public:
  Extensions(Engine& engine, int64_t loaded_ns);

  // Whether ACLPROF_OUTPUT has taken captures out of the program's hands.
  bool commands_capture() const { return !environment_.output.empty(); }
  bool is_armed() const { return armed_.load(std::memory_order_acquire); }
  // Returns once those features have started, whichever thread starts them.
  void Awaken();
  void Shutdown();

  OutsideCapture& capture() { return capture_; }
  Statistics& statistics() { return statistics_; }
  FlightRecorder& flight() { return flight_; }
  Control& control() { return control_; }

 private:
  void StartCaptureWhenDue(const Options& options);

  Engine& engine_;
  const Options environment_;
  const int64_t loaded_ns_;
  // While they are on, a thread's first stamp takes the slow path, which calls Awaken.
  std::optional<StampSession> stamps_;
  std::mutex mutex_;
  // The release in Awaken pairs with the acquire in is_armed: who sees false sees the gates open.
  std::atomic<bool> armed_ = false;
  Ticker delay_;
  OutsideCapture capture_;
  Statistics statistics_;
  FlightRecorder flight_;
  Control control_;
};

}  // namespace aclprof
