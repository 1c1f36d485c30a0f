#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/features/flight/flight_history.h"
#include "runtime/features/flight/outlier_watch.h"

namespace aclprof {

// One run of the flight recorder: decides when to save its history, and how many saves to keep.
class Flight {
 public:
  static absl::StatusOr<std::unique_ptr<Flight>> Start(Engine& engine, const Options& options);

  // Gives the new capture's directory. Any thread.
  absl::StatusOr<std::filesystem::path> Save();
  // First makes a save that is pending.
  absl::Status Stop();

 private:
  Flight(Engine& engine, const Options& options);

  bool PassRateLimit();
  bool Trigger(SlowEvent event);
  int64_t SaveIfDue(int64_t now_ns);
  absl::StatusOr<std::filesystem::path> Write(int64_t about_ns, const std::string& why);
  void Keep(const std::filesystem::path& directory);

  Engine& engine_;
  const Options options_;
  const std::filesystem::path parent_;
  const uint64_t flags_;
  FlightHistory history_;
  std::optional<SlowWatch> slow_watch_;  // At most one of these two.
  std::optional<OutlierWatch> outlier_watch_;

  std::mutex mutex_;  // Taken with the collector's lock held, so never held for long.
  int64_t next_save_ns_ = 0;
  std::optional<SlowEvent> pending_;
  int64_t pending_at_ns_ = 0;
  std::deque<std::filesystem::path> saves_;
  Ticker saver_;
  Registration registration_;
};

// Starts and stops flights. Any thread.
class FlightRecorder {
 public:
  explicit FlightRecorder(Engine& engine) : engine_(engine) {}

  absl::Status Start(const Options& options);
  absl::StatusOr<std::filesystem::path> Save();
  absl::Status Stop();

 private:
  Engine& engine_;
  std::mutex mutex_;
  std::unique_ptr<Flight> flight_;
};

}  // namespace aclprof
