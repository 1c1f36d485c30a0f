#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "runtime/features/capture/outside_capture.h"
#include "runtime/features/control/socket/control_socket.h"
#include "runtime/features/flight/flight.h"
#include "runtime/features/statistics/statistics.h"

namespace aclprof {

// Does what `aclprof ctl` asks. Any thread.
class Control {
 public:
  Control(Engine& engine, OutsideCapture& capture, FlightRecorder& flight, Statistics& statistics)
      : engine_(engine), capture_(capture), flight_(flight), statistics_(statistics) {}

  absl::Status Start();
  void Stop();

 private:
  // A verb, then for "start" the names and values of options in turn.
  absl::StatusOr<std::string> Handle(const std::vector<std::string>& words);
  absl::StatusOr<std::filesystem::path> StartCapture(std::span<const std::string> settings);
  absl::StatusOr<std::filesystem::path> StopCapture();

  Engine& engine_;
  OutsideCapture& capture_;
  FlightRecorder& flight_;
  Statistics& statistics_;
  std::mutex mutex_;
  std::optional<StampSession> stamps_;  // So that the program has its stamps when a capture comes.
  std::unique_ptr<SocketServer> server_;
};

}  // namespace aclprof
