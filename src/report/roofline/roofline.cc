#include "report/roofline/roofline.h"

#include <utility>

#include "report/roofline/cube_flops.h"

namespace aclprof::report {

Roofline Roofline::Of(const Profile& profile, const GivenPeaks& given) {
  Roofline roofline;
  const auto raise_peak = [&](double cycles_per_ns, Origin origin) {
    if (cycles_per_ns <= roofline.cube_cycles_per_ns) return false;
    roofline.cube_cycles_per_ns = cycles_per_ns;
    roofline.peak_origin = origin;
    return true;
  };
  const auto raise_bandwidth = [&](double bytes_per_ns, Origin origin) {
    if (bytes_per_ns <= roofline.bytes_per_ns) return;
    roofline.bytes_per_ns = bytes_per_ns;
    roofline.bandwidth_origin = origin;
  };

  for (const DeviceLog& device : profile.device_logs) {
    const Cores& cores = device.cores;
    if (raise_peak(cores.cube * (cores.top_mhz / 1000.0),
                   cores.inferred ? Origin::kCounters : Origin::kChip)) {
      roofline.cores = cores;
    }
  }
  const bool knows_peak = roofline.peak_origin != Origin::kUnknown;
  for (const auto& [place, memory] : profile.device_memory)
    raise_bandwidth(memory.highest_hbm_rate() / 1e9, Origin::kSamples);
  double cache_rate = 0;
  for (const Shape* shape : profile.shapes.Ranked()) {
    if (!shape->footprint || shape->ns <= 0) continue;
    const Footprint& work = *shape->footprint;
    raise_bandwidth((work.bytes - work.cacheable_bytes) / shape->mean_ns(), Origin::kBestOperator);
    cache_rate = std::max(cache_rate, work.cacheable_bytes / shape->mean_ns());
    if (!knows_peak) raise_peak(work.cube_cycles / shape->mean_ns(), Origin::kBestOperator);
  }
  if (roofline.bandwidth_origin == Origin::kUnknown)
    raise_bandwidth(cache_rate, Origin::kBestOperator);

  if (given.teraflops > 0) {
    roofline.overridden.teraflops = roofline.flops_per_ns() / 1000;
    roofline.cube_cycles_per_ns = given.teraflops * 1000 / kFlopsPerCubeCycle;
    roofline.peak_origin = Origin::kFlag;
    roofline.cores = {};
  }
  if (given.gigabytes_per_second > 0) {
    roofline.overridden.gigabytes_per_second =
        std::exchange(roofline.bytes_per_ns, given.gigabytes_per_second);
    roofline.bandwidth_origin = Origin::kFlag;
  } else if (cache_rate > roofline.bytes_per_ns) {
    roofline.cache_bytes_per_ns = cache_rate;
  }
  return roofline;
}

double Roofline::flops_per_ns() const { return cube_cycles_per_ns * kFlopsPerCubeCycle; }

double Roofline::ComputeNs(const Footprint& work) const {
  return cube_cycles_per_ns > 0 ? work.cube_cycles / cube_cycles_per_ns : 0;
}

double Roofline::MemoryNs(const Footprint& work) const {
  // No Ascend has less than a byte of bandwidth for this many operations. Without that floor, a
  // slow product in a capture that shows nothing faster would seem to be bound by memory.
  constexpr double kHighestRidge = 400;
  const bool floored = work.cube_cycles > 0 && bandwidth_origin != Origin::kFlag;
  const double rate = std::max(bytes_per_ns, floored ? flops_per_ns() / kHighestRidge : 0);
  if (rate <= 0) return 0;
  return (work.bytes - work.cacheable_bytes) / rate +
         work.cacheable_bytes / std::max(rate, cache_bytes_per_ns);
}

}  // namespace aclprof::report
