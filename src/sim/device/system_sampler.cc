#include "sim/device/system_sampler.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace aclprof::sim {
namespace {

using ProbeMoment = SystemProbe::Moment;

constexpr uint32_t kHbmStacks = 4;
constexpr uint32_t kDdrControllers = 2;
constexpr uint64_t kSystemMemoryBytes = 256 << 20;  // Held by the device's own software.

// How many whole units of `unit_bytes` one of `parts` has moved since the previous moment.
uint64_t NewUnits(const SystemProbe& probe, const ProbeMoment& now, size_t path,
                  uint64_t unit_bytes, uint32_t parts, uint32_t index) {
  return Share(now.total[path] / unit_bytes - probe.before[path] / unit_bytes, parts, index);
}

// Of HBM and the last-level cache.
struct EventRecord {
  uint64_t elapsed_us;
  uint64_t count;
  uint32_t event;
  uint32_t unit;
};

// The events that HBM or DDR was given: 0 is read, and 1 is write.
std::span<const uint32_t> MemoryEvents(const SystemProbe& probe) {
  return std::span(probe.config).subspan(3, std::min(probe.config[2], 2U));
}

size_t PathOf(uint32_t event) { return event == 0 ? Traffic::kRead : Traffic::kWritten; }

void WriteHbm(SystemProbe& probe, const ProbeMoment& now) {
  for (uint32_t stack = 0; stack < kHbmStacks; ++stack) {
    for (const uint32_t event : MemoryEvents(probe)) {
      const uint64_t count = NewUnits(probe, now, PathOf(event), 32, kHbmStacks, stack);
      probe.feed.Add(EventRecord{now.elapsed_us, count, event, stack});
    }
  }
}

void WriteDdr(SystemProbe& probe, const ProbeMoment& now) {
  if (now.interval_us == 0) return;
  for (uint32_t controller = 0; controller < kDdrControllers; ++controller) {
    for (const uint32_t event : MemoryEvents(probe)) {
      // Where there is HBM, that is what the work uses.
      const uint64_t count =
          now.chip.facts->samples.memory_is_hbm
              ? 0
              : NewUnits(probe, now, PathOf(event), now.chip.facts->samples.ddr_bits / 8,
                         kDdrControllers, controller);
      probe.feed.Add(std::array{static_cast<uint32_t>(now.elapsed_us), static_cast<uint32_t>(count),
                                event, controller, probe.config[1]});
    }
  }
}

// Counted in the unit that the vendor's parser assumes. Four in five requests hit.
void WriteLlc(SystemProbe& probe, const ProbeMoment& now) {
  constexpr uint32_t kEvents[2][8] = {{0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36},
                                      {0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37}};
  const bool writes = probe.config[1] == 2;
  const uint32_t slices = now.chip.facts->samples.llc_slices;
  for (uint32_t slice = 0; slice < slices; ++slice) {
    const uint64_t read = NewUnits(probe, now, Traffic::kRead, 4096, slices, slice);
    const uint64_t written = NewUnits(probe, now, Traffic::kWritten, 4096, slices, slice);
    const uint64_t asked = writes ? written : read;
    const uint64_t counts[8] = {read, written, asked * 4, 0, asked * 5};
    for (size_t i = 0; i < 8; ++i) {
      probe.feed.Add(EventRecord{now.elapsed_us, counts[i], kEvents[writes][i], slice});
    }
  }
}

// The device posts what it sends to the host. It asks for what it fetches, and gets completions.
void WritePcie(SystemProbe& probe, const ProbeMoment& now) {
  constexpr uint32_t kNoTraffic = 0xFFFFF;
  constexpr uint32_t kRequestLatencyNs = 800;
  constexpr uint32_t kMostPerUs = kNoTraffic - 1;
  using Figures = std::array<uint32_t, 3>;
  struct Record {
    uint64_t time;
    uint32_t device;
    std::array<Figures, 7> groups;
  };
  if (now.interval_us == 0) return;
  const bool cumulative = now.chip.facts->samples.pcie_accumulates;
  const auto per_us = [&](uint64_t bytes, double us) {
    return static_cast<uint32_t>(
        std::min<double>(std::round(static_cast<double>(bytes) / us), kMostPerUs));
  };
  const auto figures = [&](size_t path, std::array<uint32_t, 2>& range) -> Figures {
    const uint64_t bytes = now.total[path] - probe.before[path];
    const uint32_t rate = per_us(bytes, now.interval_us);
    if (!cumulative || probe.before[path] == 0) range = {kNoTraffic, 0};
    if (bytes != 0) range = {std::min(range[0], rate), std::max(range[1], rate)};
    return {range[0], range[1],
            cumulative ? per_us(now.total[path], static_cast<double>(now.elapsed_us)) : rate};
  };
  Record record{now.device_ns};
  record.groups.fill({kNoTraffic, 0, 0});
  record.groups[0] = figures(Traffic::kToHost, probe.pcie_ranges[0]);
  record.groups[6] = figures(Traffic::kFromHost, probe.pcie_ranges[1]);
  if (record.groups[6][0] != kNoTraffic) record.groups[3].fill(kRequestLatencyNs);
  probe.feed.Add(record);
}

void WriteHccs(SystemProbe& probe, const ProbeMoment& now) {
  if (now.interval_us == 0) probe.feed.bytes += "timestamp txAmount rxAmount\n";
  absl::StrAppend(&probe.feed.bytes, now.device_ns, ": ", now.total[Traffic::kHccsSent], " ",
                  now.total[Traffic::kHccsReceived], "\n");
}

// Nothing that is simulated uses the NIC.
template <bool kRoce>
void WriteNetwork(SystemProbe& probe, const ProbeMoment& now) {
  constexpr uint64_t kPacketBytes = 4096;
  std::string& text = probe.feed.bytes;
  if (now.interval_us == 0) {
    text +=
        "timestamp bandwidth rxPacket/s rxByte/s rxPackets rxBytes rxErrors rxDropped "
        "txPacket/s txByte/s txPackets txBytes txErrors txDropped funcId\n";
    return;
  }
  absl::StrAppend(&text, now.device_ns, ": 200000");
  for (const size_t path : {Traffic::kRoceReceived, Traffic::kRoceSent}) {
    const uint64_t total = kRoce ? now.total[path] : 0;
    const uint64_t bytes = kRoce ? total - probe.before[path] : 0;
    const double rate = static_cast<double>(bytes) * 1e6 / now.interval_us;
    absl::StrAppendFormat(&text, " %.0f %.0f %d %d 0 0", rate / kPacketBytes, rate,
                          (total + kPacketBytes - 1) / kPacketBytes, total);
  }
  text += " 0\n";
}

void WriteMemory(SystemProbe& probe, const ProbeMoment& now) {
  struct Record {
    uint32_t elapsed_us, event;
    uint64_t reserved, ddr, hbm;
  };
  Record record{static_cast<uint32_t>(now.elapsed_us), probe.config[2]};
  uint64_t& used = now.chip.facts->samples.memory_is_hbm ? record.hbm : record.ddr;
  used = record.event == 1 ? kSystemMemoryBytes : 0;
  for (const auto& [module, bytes] : now.load.held()) used += bytes;
  probe.feed.Add(record);
}

void WriteModules(SystemProbe& probe, const ProbeMoment& now) {
  struct Record {
    Module module;
    uint32_t memory_type;
    uint64_t host_time;
    int64_t bytes;
  };
  const uint64_t time = probe.config[1] == 1 ? CpuCounter() : HostNs();
  for (const auto& [module, bytes] : now.load.held())
    probe.feed.Add(Record{module, 0, time, bytes});
}

struct ProbeKind {
  uint32_t channel;
  void (*write)(SystemProbe&, const ProbeMoment&);
  bool SystemSampleFacts::*needs;  // Null if every chip has it.
};

constexpr ProbeKind kProbeKinds[] = {
    {1, WriteHbm, &SystemSampleFacts::hbm},
    {3, WritePcie, &SystemSampleFacts::pcie},
    {4, WriteNetwork<false>, &SystemSampleFacts::nic},
    {7, WriteDdr, &SystemSampleFacts::ddr},
    {8, WriteLlc, &SystemSampleFacts::llc},
    {9, WriteHccs, &SystemSampleFacts::hccs},
    {129, WriteNetwork<true>, &SystemSampleFacts::roce},
    {130, WriteMemory},
    {131, WriteMemory},
    {133, [](SystemProbe&, const ProbeMoment&) {}, &SystemSampleFacts::qos},
    {142, WriteModules, &SystemSampleFacts::module_memory},
};

const ProbeKind* FindProbeKind(driver::Channel channel) {
  const auto* kind =
      std::ranges::find(kProbeKinds, static_cast<uint32_t>(channel), &ProbeKind::channel);
  return kind == std::end(kProbeKinds) ? nullptr : kind;
}

}  // namespace

std::vector<driver::Channel> SystemSampler::ChannelsOf(const ChipModel& chip) {
  std::vector<driver::Channel> channels;
  for (const ProbeKind& kind : kProbeKinds) {
    if (kind.needs == nullptr || chip.facts->samples.*kind.needs) {
      channels.push_back(driver::Channel{kind.channel});
    }
  }
  return channels;
}

bool SystemSampler::Has(driver::Channel channel) { return FindProbeKind(channel) != nullptr; }

bool SystemSampler::Start(driver::Channel channel, uint32_t period_ms, Bytes config, Nanos now) {
  if (period_ms < 1 || period_ms > 1000) return false;
  Sample(probes_.emplace_back(SystemProbe{.write = FindProbeKind(channel)->write,
                                          .config = LoadPadded<std::array<uint32_t, 5>>(config),
                                          .feed = {.channel = channel, .on = true},
                                          .period = period_ms * kMillisecond,
                                          .start = now,
                                          .latest = now,
                                          .due = now,
                                          .at_start = load_.TotalAt(now)}),
         now);
  return true;
}

std::optional<Feed> SystemSampler::Stop(driver::Channel channel, Nanos now) {
  const auto probe = std::ranges::find_if(
      probes_, [&](const SystemProbe& started) { return started.feed.channel == channel; });
  if (probe == probes_.end()) return std::nullopt;
  // Times are in microseconds, so the rates of a much shorter interval would be noise.
  Sample(*probe, std::max(now, probe->latest + kMillisecond));
  Feed last = std::move(probe->feed);
  probes_.erase(probe);
  return last;
}

Nanos SystemSampler::due() const {
  Nanos due = kNever;
  for (const SystemProbe& probe : probes_) due = std::min(due, probe.due);
  return due;
}

void SystemSampler::SampleDue(Nanos time) {
  for (SystemProbe& probe : probes_) {
    if (probe.due <= time) Sample(probe, time);
  }
}

void SystemSampler::Sample(SystemProbe& probe, Nanos time) {
  Traffic total = load_.TotalAt(time);
  for (size_t i = 0; i < Traffic::kPaths; ++i) {
    total[i] = std::max(total[i], probe.at_start[i] + probe.before[i]) - probe.at_start[i];
  }
  const Nanos device_ns = clock_.MonotonicNs(time);
  probe.write(probe, {.chip = chip_,
                      .load = load_,
                      .total = total,
                      .device_ns = static_cast<uint64_t>(device_ns),
                      .elapsed_us =
                          static_cast<uint64_t>(device_ns - clock_.MonotonicNs(probe.start)) / 1000,
                      .interval_us = static_cast<double>(time - probe.latest) / kMicrosecond});
  probe.before = total;
  probe.latest = time;
  probe.due = time + probe.period;
}

}  // namespace aclprof::sim
