#include "runtime/features/mspti/activities.h"

#include "absl/cleanup/cleanup.h"
#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "collector/loss_totals.h"

namespace aclprof::mspti {
namespace {

uint64_t FlagsFor(Kinds kinds) {
  using enum Kind;
  constexpr uint64_t kCollectives = ACL_PROF_TASK_TIME | ACL_PROF_HCCL_TRACE;
  constexpr std::pair<Kind, uint64_t> kFlags[] = {
      {kMarker, ACL_PROF_MSPROFTX},
      {kKernel, ACL_PROF_TASK_TIME_L0},
      {kLaunch, ACL_PROF_TASK_TIME_L0},
      {kHccl, kCollectives},
      {kMemcpy, ACL_PROF_TASK_TIME | ACL_PROF_RUNTIME_API},
      {kExternalId, ACL_PROF_TASK_TIME_L0 | ACL_PROF_MSPROFTX},
      {kCommunication, kCollectives},
      {kAclCall, ACL_PROF_ACL_API},
      {kNodeCall, ACL_PROF_TASK_TIME_L0},
      {kRuntimeCall, ACL_PROF_RUNTIME_API}};
  uint64_t flags = 0;
  for (const auto& [kind, needed] : kFlags) flags |= (kinds & KindBit(kind)) != 0 ? needed : 0;
  return flags;
}

}  // namespace

absl::Status Activities::CheckOutsideCallbacks() const {
  if (delivering_.load(std::memory_order_relaxed) != std::this_thread::get_id())
    return absl::OkStatus();
  return absl::FailedPreconditionError("it cannot be called from a buffer's callback");
}

absl::Status Activities::Subscribe() {
  RETURN_IF_ERROR(CheckOutsideCallbacks());
  const std::lock_guard lock(mutex_);
  if (std::exchange(subscribed_, true))
    return absl::AlreadyExistsError("there is a subscriber already");
  return absl::OkStatus();
}

absl::Status Activities::Unsubscribe() {
  RETURN_IF_ERROR(CheckOutsideCallbacks());
  const std::lock_guard lock(mutex_);
  if (!std::exchange(subscribed_, false))
    return absl::InvalidArgumentError("there is no subscriber");
  absl::Status status = Collect(0);
  Deliver(/*flushes=*/true);
  return status;
}

absl::Status Activities::SetCallbacks(Callbacks callbacks) {
  RETURN_IF_ERROR(CheckOutsideCallbacks());
  Deliver(/*flushes=*/true);  // A buffer goes back to the client that lent it.
  const std::lock_guard lock(delivery_mutex_);
  callbacks_ = callbacks;
  return absl::OkStatus();
}

absl::Status Activities::Enable(Kind kind, bool enabled) {
  RETURN_IF_ERROR(CheckOutsideCallbacks());
  const std::lock_guard lock(mutex_);
  const Kinds kinds = kinds_.load(std::memory_order_relaxed);
  return Collect(enabled ? kinds | KindBit(kind) : kinds & ~KindBit(kind));
}

absl::Status Activities::EnableDomain(std::string name, bool enabled) {
  engine_.collector().Drain([&] { feed_.SetDomain(std::move(name), enabled); });
  return absl::OkStatus();
}

absl::Status Activities::Collect(Kinds kinds) {
  constexpr int64_t kDeliveryPeriodNs = 20 * kMillisecond;
  const Kinds before = kinds_.load(std::memory_order_relaxed);
  if (kinds == before) return absl::OkStatus();
  absl::Status status;
  if (kinds == 0) {
    status = registration_.End();
    ticker_.Stop();
  } else {
    ASSIGN_OR_RETURN(DeviceRequest request, engine_.RequestFor(engine_.options(), FlagsFor(kinds)));
    request.samples = {};
    if ((before & ~kinds) != 0) status = engine_.FlushEvents(/*force=*/true, [] {});
    engine_.collector().Drain([&] { feed_.SetKinds(kinds); });
    absl::Cleanup undo = [&] { engine_.collector().Drain([&] { feed_.SetKinds(before); }); };
    if (before != 0) {
      RETURN_IF_ERROR(registration_.Change(request));
    } else {
      ASSIGN_OR_RETURN(Registration registration, engine_.Add({.listener = &feed_}, request));
      RETURN_IF_ERROR(ticker_.Start("aclprof-mspti", [this] {
        Deliver(/*flushes=*/false);
        return kDeliveryPeriodNs;
      }));
      registration_ = std::move(registration);
    }
    std::move(undo).Cancel();
  }
  kinds_.store(kinds, std::memory_order_relaxed);
  return status;
}

absl::Status Activities::Flush() {
  RETURN_IF_ERROR(CheckOutsideCallbacks());
  absl::Status status = engine_.FlushEvents(/*force=*/false, [] {});
  Deliver(/*flushes=*/true);
  return status;
}

void Activities::Shutdown() {
  if (!CheckOutsideCallbacks().ok()) return;
  const std::lock_guard lock(mutex_);
  Collect(0).IgnoreError();
}

void Activities::Deliver(bool flushes) {
  const std::lock_guard lock(delivery_mutex_);
  if (callbacks_.request == nullptr) return;
  delivering_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  const absl::Cleanup done = [&] { delivering_.store({}, std::memory_order_relaxed); };
  const RecordBuffer records = feed_.Take();
  bool refused = false;
  for (size_t at = 0, bytes = 0; at < records.size(); at += bytes) {
    bytes = RecordBytes(Load<Kind>(&records[at]));
    const auto fits = [&] {
      return loan_.buffer != nullptr && loan_.used_bytes + bytes <= loan_.bytes &&
             (loan_.most_records == 0 || loan_.records < loan_.most_records);
    };
    if (!fits() && !refused) {
      HandBack();
      callbacks_.request(&loan_.buffer, &loan_.bytes, &loan_.most_records);
      refused = !fits();
    }
    if (refused) {
      g_loss_totals.Add(Loss::kSubscriptionRecords, 1);
      continue;
    }
    std::copy_n(&records[at], bytes, loan_.buffer + loan_.used_bytes);
    loan_.used_bytes += bytes;
    ++loan_.records;
  }
  const int64_t period_ns = flush_period_ns_.load(std::memory_order_relaxed);
  if (!flushes && (period_ns == 0 || HostNs() - flushed_ns_ < period_ns)) return;
  flushed_ns_ = HostNs();
  HandBack();
}

void Activities::HandBack() {
  const Loan loan = std::exchange(loan_, {});
  if (loan.buffer != nullptr) callbacks_.complete(loan.buffer, loan.bytes, loan.used_bytes);
}

}  // namespace aclprof::mspti
