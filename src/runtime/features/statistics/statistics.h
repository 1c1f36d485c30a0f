#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/engine/engine.h"
#include "runtime/features/statistics/stats_feed.h"

namespace aclprof {

// Live statistics, and the file that they are written to. Any thread.
class Statistics {
 public:
  explicit Statistics(Engine& engine) : engine_(engine) {}

  absl::Status Start(const Options& options);
  absl::Status Stop();
  // After Stop, gives what they were then.
  absl::StatusOr<std::vector<LiveStat>> Read();

 private:
  std::vector<LiveStat> ReadFeed(const StatsFeed& feed);
  void WriteFile(const std::vector<LiveStat>& stats);

  Engine& engine_;
  std::mutex mutex_;
  std::optional<std::vector<LiveStat>> final_;
  std::unique_ptr<StatsFeed> feed_;
  // The writer uses these two without the lock: they change only while it is stopped.
  std::filesystem::path file_;
  bool file_fails_ = false;
  Registration registration_;
  Ticker writer_;
};

}  // namespace aclprof
