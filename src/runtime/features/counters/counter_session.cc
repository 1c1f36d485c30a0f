#include "runtime/features/counters/counter_session.h"

#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "runtime/engine/errors.h"

namespace aclprof {

// Before any lock, since a thread of the parent can have held that at the fork.
absl::Status CounterSession::CheckNotForked() const {
  if (!engine_.is_inherited()) return absl::OkStatus();
  return AclError(ACL_ERROR_PROF_NOT_RUN, "these counters belong to the parent process");
}

absl::Status CounterSession::Start(DeviceSet devices) {
  RETURN_IF_ERROR(CheckNotForked());
  const std::lock_guard lock(mutex_);
  if (registration_) return AclError(ACL_ERROR_PROF_ALREADY_RUN, "these counters are running");
  return StartLocked(devices);
}

absl::Status CounterSession::StartLocked(DeviceSet devices) {
  request_.devices = devices;
  auto totals = std::make_unique<CounterTotals>();
  ASSIGN_OR_RETURN(registration_, engine_.Add({.listener = totals.get()}, request_));
  totals_ = std::move(totals);
  return absl::OkStatus();
}

absl::Status CounterSession::Include(DeviceSet devices) {
  RETURN_IF_ERROR(CheckNotForked());
  const std::lock_guard lock(mutex_);
  if (!registration_) return StartLocked(devices);
  if ((devices & ~request_.devices) == 0) return absl::OkStatus();
  DeviceRequest wider = request_;
  wider.devices |= devices;
  RETURN_IF_ERROR(registration_.Change(wider));
  request_.devices = wider.devices;
  return absl::OkStatus();
}

absl::Status CounterSession::WithAllWork(absl::FunctionRef<void()> action) {
  RETURN_IF_ERROR(CheckNotForked());
  const std::lock_guard lock(mutex_);
  if (!registration_) {
    action();
    return absl::OkStatus();
  }
  return engine_.FlushEvents(/*force=*/false, action);
}

absl::Status CounterSession::Read(std::span<const CounterChoice> choices, double* values) {
  return WithAllWork([&] {
    for (const CounterChoice& choice : choices) *values++ = totals_->Value(choice);
  });
}

absl::Status CounterSession::Reset() {
  return WithAllWork([&] { totals_->Reset(); });
}

absl::Status CounterSession::Stop() {
  RETURN_IF_ERROR(CheckNotForked());
  const std::lock_guard lock(mutex_);
  return registration_.End();
}

}  // namespace aclprof
