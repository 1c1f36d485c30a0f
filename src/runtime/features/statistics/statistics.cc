#include "runtime/features/statistics/statistics.h"

#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "runtime/engine/errors.h"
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
  ASSIGN_OR_RETURN(Registration registration, engine_.Add({.listener = feed.get()}, request));
  file_ = options.stats_file;
  if (!file_.empty()) {
    RETURN_IF_ERROR(writer_.Start("aclprof-stats",
                                  [this, &feed = *feed, interval_ns = options.stats_interval_ns] {
                                    WriteFile(ReadFeed(feed));
                                    return interval_ns;
                                  }));
  }
  feed_ = std::move(feed);
  registration_ = std::move(registration);
  return absl::OkStatus();
}

absl::Status Statistics::Stop() {
  const std::lock_guard lock(mutex_);
  if (feed_ == nullptr) return absl::OkStatus();
  writer_.Stop();
  absl::Status status = registration_.End();
  const std::unique_ptr<StatsFeed> feed = std::move(feed_);
  final_.reset();
  final_ = feed->Read();
  if (!file_.empty()) WriteFile(*final_);
  return status;
}

absl::StatusOr<std::vector<LiveStat>> Statistics::Read() {
  const std::lock_guard lock(mutex_);
  if (feed_ != nullptr) return ReadFeed(*feed_);
  if (final_) return *final_;
  return AclError(ACL_ERROR_PROF_NOT_RUN,
                  "statistics are off; set ACLPROF_STATS=on, or call aclprofxStartStats");
}

std::vector<LiveStat> Statistics::ReadFeed(const StatsFeed& feed) {
  std::vector<LiveStat> stats;
  // The figures are good as far as they go, and the losses beside them count the failure.
  engine_.Flush([&] { stats = feed.Read(); }).IgnoreError();
  return stats;
}

// One line for a run of failures.
void Statistics::WriteFile(const std::vector<LiveStat>& stats) {
  const absl::Status status = Guarded([&] { return WritePrometheusFile(file_, stats); });
  if (!std::exchange(file_fails_, !status.ok()) && file_fails_) Warn(Std(status.message()));
}

}  // namespace aclprof
