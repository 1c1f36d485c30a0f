// Extension calls that start, stop and read the features of process/extensions.h.
#include "acl/acl_prof_ext.h"
#include "base/status_macros.h"
#include "runtime/api/sized_struct.h"
#include "runtime/engine/errors.h"
#include "runtime/features/statistics/prometheus.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

struct aclprofxStatsSnapshot {
  std::vector<LiveStat> stats;
};

namespace {

// First starts what the environment asked for, which could otherwise undo the caller's stop later.
Extensions& GetExtensions() {
  Extensions& extensions = Runtime::Get().extensions();
  extensions.StartPending();
  return extensions;
}

Options CurrentOptions() { return Runtime::Get().engine().options(); }

// The options, with `directory` as the value of `name` unless it is null.
absl::StatusOr<Options> OptionsWith(const char* name, const char* directory) {
  Options options = CurrentOptions();
  if (directory != nullptr) RETURN_IF_ERROR(options.Set(name, directory));
  return options;
}

}  // namespace

aclError aclprofxStartCapture(const char* directory) {
  return AbiCall(__func__, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Options options, OptionsWith("OUTPUT", directory));
    return GetExtensions().capture().Start(options).status();
  });
}

aclError aclprofxStopCapture() {
  return AbiCall(__func__, [] { return GetExtensions().capture().Stop().status(); });
}

aclError aclprofxStartStats() {
  return AbiCall(__func__, [] { return GetExtensions().statistics().Start(CurrentOptions()); });
}

aclError aclprofxStopStats() {
  return AbiCall(__func__, [] { return GetExtensions().statistics().Stop(); });
}

aclError aclprofxWriteStats(const char* path) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (path == nullptr) return absl::InvalidArgumentError("the path is null");
    ASSIGN_OR_RETURN(const LiveSnapshot stats, GetExtensions().statistics().Read());
    const absl::Status status = WritePrometheusFile(path, stats);
    return status.ok() ? status : AclError(ACL_ERROR_INVALID_FILE, status.message());
  });
}

aclprofxStatsSnapshot* aclprofxCreateStatsSnapshot() {
  return AbiCreate<aclprofxStatsSnapshot>(__func__, []() -> absl::StatusOr<aclprofxStatsSnapshot> {
    ASSIGN_OR_RETURN(LiveSnapshot snapshot, GetExtensions().statistics().Read());
    return aclprofxStatsSnapshot{std::move(snapshot.stats)};
  });
}

void aclprofxDestroyStatsSnapshot(aclprofxStatsSnapshot* snapshot) { delete snapshot; }

size_t aclprofxGetStatCount(const aclprofxStatsSnapshot* snapshot) {
  return snapshot != nullptr ? snapshot->stats.size() : 0;
}

aclError aclprofxGetStat(const aclprofxStatsSnapshot* snapshot, size_t index, aclprofxStat* stat) {
  static_assert(static_cast<int>(LiveStat::Kind::kRange) == ACLPROFX_STAT_RANGE &&
                static_cast<int>(LiveStat::Kind::kStep) == ACLPROFX_STAT_STEP);
  if (stat == nullptr || index >= aclprofxGetStatCount(snapshot)) {
    return Fail(ACL_ERROR_INVALID_PARAM, "an argument is null, or the index is too high");
  }
  const LiveStat& row = snapshot->stats[index];
  return WriteSized<aclprofxStat>({.name = row.name.c_str(),
                                   .kind = static_cast<uint32_t>(row.kind),
                                   .isOverflow = row.overflow,
                                   .count = row.count,
                                   .meanNs = row.sum_ns / static_cast<double>(row.count),
                                   .p50Ns = row.p50_ns,
                                   .p99Ns = row.p99_ns,
                                   .maxNs = row.max_ns},
                                  stat);
}

aclError aclprofxStartFlightRecorder(const char* directory) {
  return AbiCall(__func__, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Options options, OptionsWith("FLIGHT_OUTPUT", directory));
    return GetExtensions().flight().Start(options);
  });
}

aclError aclprofxStopFlightRecorder() {
  return AbiCall(__func__, [] { return GetExtensions().flight().Stop(); });
}

aclError aclprofxSaveFlightRecording(const char** path) {
  struct Saved : std::string {};
  return AbiCall(__func__, [&]() -> absl::Status {
    std::string& saved = PerThread<Saved>::GetOrThrow();
    ASSIGN_OR_RETURN(saved, GetExtensions().flight().Save());
    if (path != nullptr) *path = saved.c_str();
    return absl::OkStatus();
  });
}

aclError aclprofxStartControl() {
  return AbiCall(__func__, [] { return GetExtensions().control().Start(); });
}

aclError aclprofxStopControl() {
  return AbiCall(__func__, [] {
    GetExtensions().control().Stop();
    return absl::OkStatus();
  });
}
