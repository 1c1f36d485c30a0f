#include "runtime/features/control/control.h"

#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "runtime/engine/errors.h"
#include "runtime/features/control/socket/snapshot_text.h"
#include "runtime/features/statistics/prometheus.h"

namespace aclprof {
namespace {

absl::StatusOr<std::string> AsLine(const absl::StatusOr<std::filesystem::path>& path) {
  if (!path.ok()) return path.status();
  return path->native() + "\n";
}

}  // namespace

absl::Status Control::Start() {
  const std::lock_guard lock(mutex_);
  if (server_ != nullptr) return AclError(ACL_ERROR_PROF_ALREADY_RUN, "control is on already");
  const auto handle = [this](const std::vector<std::string>& words) -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> reply;
    RETURN_IF_ERROR(Guarded([&] { reply = Handle(words); }));
    return reply;
  };
  ASSIGN_OR_RETURN(server_, StartControlServer(handle));
  stamps_.emplace();
  return absl::OkStatus();
}

void Control::Stop() {
  const std::lock_guard lock(mutex_);
  server_.reset();
  stamps_.reset();
}

absl::StatusOr<std::string> Control::Handle(const std::vector<std::string>& words) {
  const std::string& verb = words.front();
  if (verb == "start") return AsLine(StartCapture(std::span(words).subspan(1)));
  if (verb == "stop") return AsLine(StopCapture());
  if (verb == "save") return AsLine(flight_.Save());
  if (verb != "stats" && verb != "top") return absl::InvalidArgumentError("the request is unknown");
  ASSIGN_OR_RETURN(const LiveSnapshot snapshot, statistics_.Read());
  return verb == "top" ? EncodeSnapshot(snapshot) : PrometheusText(snapshot);
}

absl::StatusOr<std::filesystem::path> Control::StartCapture(std::span<const std::string> settings) {
  if (settings.size() % 2 != 0) return absl::InvalidArgumentError("an option has no value");
  Options options = engine_.options();
  for (size_t i = 0; i < settings.size(); i += 2) {
    RETURN_IF_ERROR(options.Set(settings[i], settings[i + 1]));
  }
  return capture_.Start(options);
}

absl::StatusOr<std::filesystem::path> Control::StopCapture() {
  ASSIGN_OR_RETURN(std::filesystem::path directory, capture_.Stop());
  if (!directory.empty()) return directory;
  return absl::FailedPreconditionError("no capture was started from outside");
}

}  // namespace aclprof
