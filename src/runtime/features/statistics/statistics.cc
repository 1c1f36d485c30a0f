#include "runtime/features/statistics/statistics.h"

#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/capture_directory.h"
#include "collector/loss_totals.h"
#include "runtime/engine/errors.h"
#include "runtime/features/statistics/endpoint.h"
#include "runtime/features/statistics/prometheus.h"

namespace aclprof {

absl::Status Statistics::Start(const Options& options) {
  const std::lock_guard lock(mutex_);
  if (feed_ != nullptr) return AclError(ACL_ERROR_PROF_ALREADY_RUN, "statistics are on already");
  // Whatever FLAGS says: it needs no more, and leaves counters and samples to captures.
  ASSIGN_OR_RETURN(DeviceRequest request,
                   engine_.RequestFor(options, ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX));
  request.samples = {};
  auto feed = std::make_unique<StatsFeed>(options.step_range);
  ASSIGN_OR_RETURN(Registration registration,
                   engine_.Add({.listener = feed.get(), .samples_threads = true}, request));
  file_ = options.stats_file;
  folder_ = options.stats_dir;
  rank_ = RankFromEnvironment();
  std::unique_ptr<SocketServer> endpoint;
  if (options.stats_listen) {
    auto started = StartEndpoint(*options.stats_listen,
                                 [this, &feed = *feed] { return PrometheusText(ReadFeed(feed)); });
    // The other ways to read them still work.
    started.ok() ? void(endpoint = *std::move(started)) : Warn(Std(started.status().message()));
  }
  if (!file_.empty() || !folder_.empty()) {
    RETURN_IF_ERROR(writer_.Start("aclprof-stats",
                                  [this, &feed = *feed, interval_ns = options.stats_interval_ns] {
                                    WriteFiles(ReadFeed(feed), /*is_last=*/false);
                                    return interval_ns;
                                  }));
  }
  endpoint_ = std::move(endpoint);
  feed_ = std::move(feed);
  registration_ = std::move(registration);
  return absl::OkStatus();
}

absl::Status Statistics::Stop() {
  const std::lock_guard lock(mutex_);
  if (feed_ == nullptr) return absl::OkStatus();
  endpoint_.reset();
  writer_.Stop();
  absl::Status status = registration_.End();
  const std::unique_ptr<StatsFeed> feed = std::move(feed_);
  final_.reset();
  feed->Finish();
  final_ = feed->Read();
  AddOwnFigures(*final_, 0);
  WriteFiles(*final_, /*is_last=*/true);
  return status;
}

absl::StatusOr<LiveSnapshot> Statistics::Read() {
  const std::lock_guard lock(mutex_);
  if (feed_ != nullptr) return ReadFeed(*feed_);
  if (final_) return *final_;
  return AclError(ACL_ERROR_PROF_NOT_RUN,
                  "statistics are off; set ACLPROF_STATS=on, or call aclprofxStartStats");
}

LiveSnapshot Statistics::ReadFeed(const StatsFeed& feed) {
  LiveSnapshot snapshot;
  // The figures are good as far as they go, and the losses beside them count the failure.
  engine_
      .Flush([&] {
        snapshot = feed.Read();
        AddOwnFigures(snapshot, engine_.collector().ring_bytes());
      })
      .IgnoreError();
  return snapshot;
}

void Statistics::AddOwnFigures(LiveSnapshot& snapshot, size_t ring_bytes) {
  snapshot.host_ns = HostNs();
  snapshot.rank = rank_;
  snapshot.simulated = GetBackend().kind() == BackendKind::kSimulator;
  for (const uint64_t count : g_loss_totals.Read().counts) snapshot.lost += count;
  cpu_ns_ = std::max(cpu_ns_, OwnCpuNs());  // A counter must never fall.
  size_t bytes = ring_bytes;
  for (size_t use = 0; use < kMemoryUses; ++use) bytes += MemoryInUse(static_cast<MemoryUse>(use));
  snapshot.series.push_back(
      {&metrics::kOwnCpu, kNoDevice, "", {static_cast<double>(cpu_ns_) / 1e9}});
  snapshot.series.push_back({&metrics::kOwnMemory, kNoDevice, "", {static_cast<double>(bytes)}});
}

// One line for a run of failures.
void Statistics::WriteFiles(const LiveSnapshot& snapshot, bool is_last) {
  const absl::Status status = Guarded([&] {
    absl::Status written = file_.empty() ? absl::OkStatus() : WritePrometheusFile(file_, snapshot);
    if (!folder_.empty())
      written.Update(UpdatePrometheusFolder(folder_, is_last ? nullptr : &snapshot));
    return written;
  });
  if (!std::exchange(file_fails_, !status.ok()) && file_fails_) Warn(Std(status.message()));
}

}  // namespace aclprof
