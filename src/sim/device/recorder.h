// A device's profiling firmware: which channels are on, and what goes into each.
#pragma once

#include <array>
#include <optional>
#include <set>

#include "sim/device/aicpu_link.h"
#include "sim/device/channels.h"
#include "sim/device/encoder.h"
#include "sim/device/sampler.h"
#include "sim/device/system_sampler.h"

namespace aclprof::sim {

// Used under the engine's lock. Times are the device's.
class Recorder {
 public:
  Recorder(const Settings& settings, uint32_t device, Channels& channels)
      : settings_(settings), device_(device), channels_(channels), encoder_(settings, device) {}

  // The channel is one that the chip has. Returns false if the configuration makes no sense.
  bool Start(driver::Channel channel, uint32_t period_ms, Bytes config, Nanos now);
  void Flush(driver::Channel channel, Nanos now);
  void Stop(driver::Channel channel, Nanos now);

  // Most records also need a switch of the host's START command.
  void SetSwitches(uint64_t switches, uint64_t switches_hi);

  uint32_t mhz() const { return mhz_; }
  void SetMhz(uint32_t mhz, Nanos now);

  bool aicpu_has_run() const { return aicpu_has_run_; }
  AicpuLink& aicpu_link() { return aicpu_link_; }
  const AicpuLink& aicpu_link() const { return aicpu_link_; }

  void Begin(const Span& span);
  void End(const Span& span);

  SystemSampler& system() { return system_; }

  Nanos sample_due() const { return std::min(sampler_ ? sampler_->due() : kNever, system_.due()); }
  void Sample(Nanos due);

  // Passes what has been recorded to the host's rings.
  void Send();

 private:
  template <typename Config>
  bool StartFfts(driver::Channel channel, const Config& config, Nanos now);
  bool StartAicorePmu(const driver::AicorePmuConfig& config, Nanos now);
  void Edge(const Span& span, bool end);
  void EndTask(const Span& span);
  void CountKernel(const Span& span);
  void ReportFromAicpu(const Span& span);
  bool AicpuCanReport() const;
  bool Enabled(uint64_t bit) const { return (switches_ & bit) != 0; }
  std::array<Feed*, 7> Feeds();
  void Send(Feed& feed);

  const Settings& settings_;
  const uint32_t device_;
  Channels& channels_;
  const Encoder encoder_;

  uint64_t switches_ = 0;
  bool aicpu_collectives_ = false;
  uint32_t mhz_ = settings_.chip.mhz;
  bool aicpu_has_run_ = false;
  AicpuLink aicpu_link_;

  Feed log_, pmu_, samples_, track_, l2_, frequency_, aicpu_;
  bool log_tasks_ = false;
  bool log_subtasks_ = false;
  bool track_marks_ = false;
  bool track_aicpu_ = false;
  PmuSetup pmu_setup_;
  uint32_t kernels_counted_ = 0;
  Events l2_events_;
  std::optional<Sampler> sampler_;
  SystemSampler system_{settings_.chip, settings_.devices[device_].clock};
  std::set<uint64_t> aicpu_strings_;
};

}  // namespace aclprof::sim
