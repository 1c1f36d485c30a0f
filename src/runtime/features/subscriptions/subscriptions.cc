#include "runtime/features/subscriptions/subscriptions.h"

#include "absl/strings/str_cat.h"
#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "base/warn.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/vendor_settings.h"

namespace aclprof {

absl::Status Subscriptions::Add(const Topic& topic, const SubscribeConfig& config) {
  if (!config.task_time && config.metrics == ACL_AICORE_NONE) {
    return absl::InvalidArgumentError("the config asks for neither times nor metrics");
  }
  if (Has(topic)) return AclError(ACL_ERROR_PROF_REPEAT_SUBSCRIBE, "it is subscribed already");
  Entry entry{config, *config.fd};
  for (const auto& [other_topic, other] : entries_) {
    if (other.config.task_time != config.task_time || other.config.metrics != config.metrics) {
      return AclError(ACL_ERROR_INVALID_PROFILING_CONFIG,
                      "the time switch and the metrics must be those of the other subscriptions");
    }
    if (other.descriptor == entry.descriptor) entry.pipe = other.pipe;
  }
  if (entry.pipe == nullptr) {
    entry.pipe = std::make_shared<PipeWriter>(entry.descriptor);
    RETURN_IF_ERROR(entry.pipe->Start());
  }

  entries_.emplace(topic, entry);
  absl::Status status = Guarded([&] {
    RETURN_IF_ERROR(Connect());
    engine_.collector().Drain([&] { feed_->Route(topic, *entry.pipe); });
    return absl::OkStatus();
  });
  if (status.ok()) return status;
  if (feed_ != nullptr) {
    Remove(topic);
  } else {
    entries_.erase(topic);
  }
  return AclError(ACL_ERROR_PROFILING_FAILURE, status.message());
}

absl::Status Subscriptions::Connect() {
  if (feed_ != nullptr) return registration_.Change(Request());
  if (!Engine::CpuIsDevice()) RETURN_IF_ERROR(engine_.Attach().status());
  auto feed = std::make_unique<SubscriptionFeed>();
  ASSIGN_OR_RETURN(registration_, engine_.Add({.listener = feed.get()}, Request()));
  feed_ = std::move(feed);
  return absl::OkStatus();
}

Subscriptions::PendingClose Subscriptions::Remove(const Topic& topic) {
  Entry entry = std::move(entries_.extract(topic).mapped());
  PendingClose pending;
  if (empty()) {
    pending.status = registration_.End();
    feed_.reset();
  } else {
    pending.status = engine_.FlushEvents(/*force=*/true, [&] { feed_->Unroute(topic); });
    pending.status.Update(Guarded([&] { return registration_.Change(Request()); }));
  }
  if (entry.pipe.use_count() == 1) {
    pending.pipe = std::move(entry.pipe);
    pending.fd = entry.config.fd;
  }
  return pending;
}

DeviceRequest Subscriptions::Request() const {
  DeviceRequest request{.flags = EffectiveMask(ACL_PROF_TASK_TIME)};
  for (const auto& [topic, entry] : entries_) {
    // Nothing tells us a model's device ahead of its tasks.
    request.devices |= topic.kind == Topic::Kind::kDevice ? DeviceBit(topic.id) : kEveryDevice;
    if (entry.config.metrics != ACL_AICORE_NONE) request.metrics = {.value = entry.config.metrics};
  }
  return request;
}

absl::Status Subscriptions::PendingClose::Complete() const {
  if (pipe == nullptr) return status;
  const uint64_t lost = pipe->Close();
  *fd = -1;
  if (lost != 0) {
    Warn(absl::StrCat(lost, " operator records were lost, because their descriptor was not read"));
  }
  return status;
}

}  // namespace aclprof
