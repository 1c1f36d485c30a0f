#include "runtime/features/statistics/step_times.h"

#include <utf8cpp/utf8.h>

#include "analysis/expected/step_meter.h"

namespace aclprof {

// Every cause starts at zero, or Prometheus would see no increase in its first outlier.
StepTimes::Device StepTimes::MakeDevice() {
  Device device;
  for (const char* cause : {"operator", "slow_device", "exposed", "host"}) device.causes[cause];
  for (size_t state = 0; state < kThreadStates; ++state) {
    device.causes[StateKey(static_cast<ThreadState>(state))];
  }
  return device;
}

std::string_view StepTimes::CauseOf(const Judgement& judgement, const ThreadStates::Times& times,
                                    const ThreadStates::Times& usual) {
  const Judgement::Parts& parts = judgement.parts;
  const double host_ns = parts.idle_ns + parts.gap_ns;
  const double operators_ns = parts.ComputingNs() - parts.device_ns;
  const double most_ns = std::max({host_ns, operators_ns, parts.device_ns, parts.exposed_ns});
  if (most_ns != host_ns) {
    return most_ns == operators_ns      ? "operator"
           : most_ns == parts.device_ns ? "slow_device"
                                        : "exposed";
  }
  size_t grown = 0;
  for (size_t state = 1; state < kThreadStates; ++state) {
    if (times[state] - usual[state] > times[grown] - usual[grown]) grown = state;
  }
  return times[grown] - usual[grown] > host_ns / 3 ? StateKey(static_cast<ThreadState>(grown))
                                                   : "host";
}

void StepTimes::Add(const StepWork& work, const Judgement& judgement, OperatorNamer name_of) {
  const Step& step = work.step;
  if (!devices_.contains(step.device)) devices_.emplace(step.device, MakeDevice());
  Device& device = devices_[step.device];
  std::string kind = utf8::replace_invalid(KindOf(work));
  if (device.kinds.size() >= kMaxKinds && !device.kinds.contains(kind)) kind = "(other)";
  device.kinds[kind].Observe(metrics::kSteps, work.ns());

  const double gap_ns = judgement.parts.gap_ns > 0 && work.gap ? work.gap->ns : 0;
  const ThreadStates::Times times =
      states_.During(step.thread, step.start_ns - static_cast<int64_t>(gap_ns), step.end_ns);
  if (!judgement.stands_out()) return void(device.usual = times);

  const std::string_view cause = CauseOf(judgement, times, device.usual);
  ++device.causes[cause].count;
  device.causes[cause].excess_ns += judgement.excess_ns;
  LiveOutlier outlier{step.end_ns,         step.device,     judgement.expected_ns,
                      judgement.excess_ns, std::move(kind), std::string(cause)};
  if (cause == "operator") {
    const uint32_t id = std::ranges::max(judgement.parts.operators, {}, [](const auto& part) {
                          return part.second;
                        }).first;
    const auto op = std::ranges::find(work.operators, id, &OperatorWork::id);
    if (op != work.operators.end()) outlier.op = name_of(*op);
  }
  if (outliers_.size() == kKeptOutliers) outliers_.erase(outliers_.begin());
  outliers_.push_back(std::move(outlier));
}

void StepTimes::AppendTo(LiveSnapshot& snapshot) const {
  snapshot.outliers = outliers_;
  for (const auto& [id, device] : devices_) {
    for (const auto& [kind, value] : device.kinds) {
      snapshot.series.push_back({&metrics::kSteps, id, kind, value});
    }
    for (const auto& [cause, tally] : device.causes) {
      snapshot.series.push_back({&metrics::kOutliers, id, std::string(cause), {tally.count}});
      snapshot.series.push_back(
          {&metrics::kExcess, id, std::string(cause), {tally.excess_ns / 1e9}});
    }
  }
}

}  // namespace aclprof
