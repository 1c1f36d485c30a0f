#include "runtime/features/statistics/device_times.h"

namespace aclprof {

void DeviceTimes::Add(const Task& task) {
  if (task.op != nullptr && !task.communicates) {
    Hold(task.device, task.start_ns, task.end_ns, task.launch, false);
  } else if (task.host_type == "MODEL_EXECUTE") {  // It stands for the launch of a graph's tasks.
    Hold(task.device, task.start_ns, task.start_ns, task.launch, false);
  }
}

void DeviceTimes::Add(const Collective& collective) {
  Hold(collective.device, collective.start_ns, collective.end_ns, collective.launch, true);
}

void DeviceTimes::Hold(uint32_t device, int64_t start_ns, int64_t end_ns, const Launch& launch,
                       bool communicates) {
  Device& to = devices_[device];
  to.held.Push(launch.in_graph
                   ? Work{start_ns, end_ns, INT64_MIN, kUnset, communicates}
                   : Work{start_ns, end_ns, launch.host_ns, launch.thread, communicates});
  if (to.held.size() * devices_.size() < kMaxHeld) return;
  to.held.Sort();
  for (size_t count = to.held.size() / 2; count != 0; --count) SweepFirst(to);
}

void DeviceTimes::SweepTo(int64_t ns) {
  for (auto& [id, device] : devices_) {
    device.held.Sort();
    while (!device.held.empty() && device.held.front().start_ns < ns) SweepFirst(device);
  }
}

void DeviceTimes::SweepFirst(Device& device) {
  const Work work = device.held.front();
  device.held.Pop();
  int64_t at = device.swept_ns.value_or(work.start_ns);
  const int64_t end_ns = std::max(at, work.start_ns);
  const auto advance = [&](int64_t until_ns) {
    const int64_t from_ns = std::exchange(at, std::clamp(until_ns, at, end_ns));
    return static_cast<double>(at - from_ns);
  };
  device.computing_ns += advance(device.computing_until_ns);
  device.communicating_ns += advance(device.communicating_until_ns);

  const int64_t idle_from_ns = at;
  double unknown_ns = advance(work.thread != 0 ? work.launch_ns : end_ns);
  if (unknown_ns > 0) {
    const ThreadStates::Times times = states_.During(work.thread, idle_from_ns, at);
    for (size_t state = 0; state < kThreadStates; ++state) {
      device.host_ns[state] += times[state];
      unknown_ns -= times[state];
    }
    device.unknown_ns += std::max(unknown_ns, 0.0);
  }
  device.queued_ns += advance(end_ns);

  device.swept_ns = end_ns;
  int64_t& until_ns = work.communicates ? device.communicating_until_ns : device.computing_until_ns;
  until_ns = std::max(until_ns, work.end_ns);
}

void DeviceTimes::AppendTo(std::vector<LiveSeries>& series) const {
  for (const auto& [id, device] : devices_) {
    const auto add = [&, id = id](const Metric& metric, std::string_view label, double ns) {
      series.push_back({&metric, id, std::string(label), {ns / 1e9}});
    };
    add(metrics::kBusy, "computing", device.computing_ns);
    add(metrics::kBusy, "communicating", device.communicating_ns);
    add(metrics::kIdle, "queued", device.queued_ns);
    add(metrics::kIdle, "host", device.unknown_ns);
    for (size_t state = 0; state < kThreadStates; ++state) {
      add(metrics::kIdle, StateKey(static_cast<ThreadState>(state)), device.host_ns[state]);
    }
  }
}

}  // namespace aclprof
