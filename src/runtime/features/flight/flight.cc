#include "runtime/features/flight/flight.h"

#include "absl/strings/str_cat.h"
#include "acl/acl_prof.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/capture_directory.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/vendor_settings.h"

namespace aclprof {
namespace {

// Without counters, which only one consumer at a time can choose.
constexpr uint64_t kFlightFlags = ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX;
// A save waits this long after a slow event, so that the device can finish what that launched.
constexpr int64_t kSaveDelayNs = 250 * kMillisecond;
constexpr int64_t kStretchesInWindow = 10;

}  // namespace

Flight::Flight(Engine& engine, const Options& options)
    : engine_(engine),
      options_(options),
      parent_(options.flight_output.empty() ? std::filesystem::current_path()
                                            : options.flight_output),
      flags_(options.flags.value_or(kFlightFlags)),
      history_(engine.collector().fanout(),
               std::min(kSecond, options.FlightWindowNs() / kStretchesInWindow)) {
  const auto trigger = [this](SlowEvent event) { return Trigger(std::move(event)); };
  if (options.flight_auto) outlier_watch_.emplace(options, trigger);
  if (options.flight_threshold_ns != 0) slow_watch_.emplace(options, trigger);
}

absl::StatusOr<std::unique_ptr<Flight>> Flight::Start(Engine& engine, const Options& options) {
  std::unique_ptr<Flight> flight(new Flight(engine, options));
  ASSIGN_OR_RETURN(const DeviceRequest request, engine.RequestFor(options, flight->flags_));
  Engine::Client client{.consumer = &flight->history_, .samples_threads = true};
  if (flight->slow_watch_) client.listener = &*flight->slow_watch_;
  if (flight->outlier_watch_) client.listener = &*flight->outlier_watch_;
  if (client.listener != nullptr) {
    RETURN_IF_ERROR(flight->saver_.Start(
        "aclprof-flight", [started = flight.get()] { return started->SaveIfDue(HostNs()); }));
  }
  ASSIGN_OR_RETURN(flight->registration_, engine.Add(std::move(client), request));
  bool begun = false;
  engine.collector().Drain([&] {
    FlightHistory& history = flight->history_;
    if (!history.has_begun()) engine.collector().fanout().Call(history, [&] { history.Begin(); });
    begun = history.has_begun();
  });
  if (!begun) return OutOfMemory();
  return flight;
}

absl::Status Flight::Stop() {
  // The slow event can be in the last records, and the history is read through the collector.
  const auto judge_the_rest = [&] {
    if (outlier_watch_) Guarded([&] { outlier_watch_->Finish(); }).IgnoreError();
  };
  if (slow_watch_ || outlier_watch_)
    engine_.FlushEvents(/*force=*/true, judge_the_rest).IgnoreError();
  saver_.Stop();
  SaveIfDue(INT64_MAX);
  return registration_.End();
}

// Needs the lock.
bool Flight::PassRateLimit() {
  const int64_t now = HostNs();
  if (now < next_save_ns_) return false;
  next_save_ns_ = now + options_.flight_interval_ns;
  return true;
}

bool Flight::Trigger(SlowEvent event) {
  const std::lock_guard lock(mutex_);
  if (pending_ || !history_.has_begun() || !(PassRateLimit() || event.completes_save)) return false;
  pending_ = std::move(event);
  pending_at_ns_ = HostNs() + kSaveDelayNs;
  saver_.Wake();
  return true;
}

// Returns how soon to call again.
int64_t Flight::SaveIfDue(int64_t now_ns) {
  std::unique_lock lock(mutex_);
  if (!pending_) return Ticker::kUntilWoken;
  if (now_ns < pending_at_ns_) return pending_at_ns_ - now_ns;
  const SlowEvent slow = *std::exchange(pending_, std::nullopt);
  lock.unlock();
  const absl::Status saved = Guarded([&] { return Write(slow.start_ns, slow.why).status(); });
  if (!saved.ok()) Warn({"the flight recorder: ", Std(saved.message())});
  return Ticker::kUntilWoken;
}

absl::StatusOr<std::filesystem::path> Flight::Save() {
  if (const std::lock_guard lock(mutex_); !PassRateLimit()) {
    return AclError(ACL_ERROR_PROF_API_CONFLICT,
                    absl::StrCat("the last save was less than FLIGHT_INTERVAL (",
                                 SpellTime(options_.flight_interval_ns), ") ago"));
  }
  return Write(HostNs(), "it was asked to");
}

absl::StatusOr<std::filesystem::path> Flight::Write(int64_t about_ns, const std::string& why) {
  FlightWindow window;
  const int64_t from_ns = std::min(about_ns, HostNs()) - options_.FlightWindowNs();
  const absl::Status flushed = engine_.Flush([&] {
    engine_.collector().fanout().Call(history_, [&] { window = history_.Since(from_ns); });
  });
  if (window.stretches.empty()) return OutOfMemory();
  if (!flushed.ok()) window.notes.emplace_back(flushed.message());
  window.notes.push_back("the flight recorder saved this because " + why);
  CaptureInfo info = DescribeProcess(GetBackend().kind(), EffectiveMask(flags_));
  info.step_range =
      options_.step_range.empty() && outlier_watch_ ? options_.flight_ranges : options_.step_range;

  std::filesystem::path directory = NameCaptureDirectory(parent_);
  const absl::Status status = RunFileJob(
      "aclprof-save",
      [window = std::move(window), info, directory] { return window.Write(directory, info); });
  if (absl::IsDeadlineExceeded(status)) return status;
  if (!status.ok()) return AclError(ACL_ERROR_INVALID_FILE, status.message());
  Keep(directory);
  return directory;
}

// Removes the oldest save past the limit. Only our own file, in case somebody has exported into it.
void Flight::Keep(const std::filesystem::path& directory) {
  std::unique_lock lock(mutex_);
  saves_.push_back(directory);
  if (saves_.size() <= options_.flight_keep) return;
  const std::filesystem::path oldest = std::move(saves_.front());
  saves_.pop_front();
  lock.unlock();
  std::error_code ignored;
  std::filesystem::remove(oldest / SegmentName(0), ignored);
  std::filesystem::remove(oldest, ignored);
}

absl::Status FlightRecorder::Start(const Options& options) {
  const std::lock_guard lock(mutex_);
  if (flight_ != nullptr) {
    return AclError(ACL_ERROR_PROF_ALREADY_RUN, "the flight recorder is on already");
  }
  ASSIGN_OR_RETURN(flight_, Flight::Start(engine_, options));
  return absl::OkStatus();
}

absl::StatusOr<std::filesystem::path> FlightRecorder::Save() {
  const std::lock_guard lock(mutex_);
  if (flight_ != nullptr) return flight_->Save();
  return AclError(
      ACL_ERROR_PROF_NOT_RUN,
      "the flight recorder is off; set ACLPROF_FLIGHT_OUTPUT, or call aclprofxStartFlightRecorder");
}

absl::Status FlightRecorder::Stop() {
  const std::lock_guard lock(mutex_);
  const std::unique_ptr<Flight> flight = std::move(flight_);
  return flight != nullptr ? flight->Stop() : absl::OkStatus();
}

}  // namespace aclprof
