#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/socket_server.h"
#include "runtime/engine/engine.h"
#include "runtime/features/statistics/stats_feed.h"

namespace aclprof {

// Live statistics, with the files and the endpoint that give them out. Any thread.
class Statistics {
 public:
  explicit Statistics(Engine& engine) : engine_(engine) {}

  absl::Status Start(const Options& options);
  absl::Status Stop();
  // After Stop, gives what they were then.
  absl::StatusOr<LiveSnapshot> Read();

 private:
  LiveSnapshot ReadFeed(const StatsFeed& feed);
  void AddOwnFigures(LiveSnapshot& snapshot, size_t ring_bytes);
  void WriteFiles(const LiveSnapshot& snapshot, bool is_last);

  Engine& engine_;
  std::mutex mutex_;
  std::optional<LiveSnapshot> final_;
  std::unique_ptr<StatsFeed> feed_;
  // Our threads use these without the lock: they change only while those are stopped.
  std::filesystem::path file_;
  std::filesystem::path folder_;
  bool file_fails_ = false;
  int32_t rank_ = -1;
  int64_t cpu_ns_ = 0;  // It needs the collector's lock, while there is a feed.
  Registration registration_;
  std::unique_ptr<SocketServer> endpoint_;
  Ticker writer_;
};

}  // namespace aclprof
