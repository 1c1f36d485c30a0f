#include "report/json.h"

#include "export/exporter.h"

namespace aclprof::report {

void WriteOrigin(Json& json, const Profile& profile) {
  json.Fields("simulated", profile.simulated());
  json.List("captures", profile.captures, [&](const Profile::Capture& capture) {
    const CaptureInfo& info = capture.info;
    json.Fields("name", capture.name, "simulated", info.backend == BackendKind::kSimulator,
                "program", info.program, "pid", info.pid, "host", info.host);
    json.Fields("rank", info.rank < 0 ? std::nullopt : std::optional(info.rank), "start_unix_us",
                UnixNs(info, info.start_ns) / 1000, "duration_ns", Json::Ns{capture.ns()});
    json.Fields("form", std::string_view(FormName(capture.form)), "notes", capture.notes);
    json.List("chips", capture.chips,
              [&](const auto& chip) { json.Fields("device", chip.first, "name", chip.second); });
  });
  std::vector<size_t> causes;
  for (size_t i = 0; i < kLossCount; ++i) {
    if (profile.losses.counts[i] != 0) causes.push_back(i);
  }
  json.List("losses", causes, [&](size_t i) {
    json.Fields("cause", kLossCauses[i].key, "count", profile.losses.counts[i], "meaning",
                kLossCauses[i].meaning);
  });
}

void WritePeriod(Json& json, const Profile& profile, const Period& period) {
  json.Fields("index", period.index, "capture", period.capture, "device",
              period.device == kNoDevice ? std::nullopt : std::optional(period.device));
  json.Fields("start_ns", profile.OffsetNs(period.capture, period.start_ns), "duration_ns",
              Json::Ns{period.ns()});
  const std::optional<size_t> kind = profile.kinds.KindOf(period.cell);
  json.Fields("step_kind", kind ? std::optional(profile.kinds.kinds()[*kind].name) : std::nullopt);
  json.Fields("expected_ns", Json::Ns{period.expected_ns}, "rank", profile.RankOf(period));
}

void WriteDistribution(Json& json, const Histogram& ns) {
  using Ns = Json::Ns;
  json.Fields("count", ns.count(), "total_ns", Ns{ns.sum()}, "min_ns", Ns{ns.min()});
  json.Fields("p50_ns", Ns{ns.Quantile(0.5)}, "p99_ns", Ns{ns.Quantile(0.99)}, "max_ns",
              Ns{ns.max()});
}

void WriteSplit(Json& json, const TimeSplit& time) {
  json.Fields("total_ns", Json::Ns{time.total_ns}, "computing_ns", Json::Ns{time.computing_ns()});
  json.Fields("exposed_ns", Json::Ns{time.exposed_ns}, "idle_ns", Json::Ns{time.idle_ns});
}

}  // namespace aclprof::report
