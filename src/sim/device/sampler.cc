#include "sim/device/sampler.h"

namespace aclprof::sim {
namespace {

uint64_t CountedBy(uint64_t total, const Span& span, Nanos time) {
  return time <= span.start ? 0 : ShareBy(total, span.start, span.end, time);
}

}  // namespace

std::vector<Sampler::Totals> Sampler::Count(size_t side, Nanos time) const {
  const Events& events = sides_[side].events;
  std::vector<Totals> cores(sides_[side].cores);
  for (const auto& [span, counted_until] : kernels_) {
    const Counts& counts = side == 0 ? span.launch.task->cube : span.launch.task->vector;
    const size_t used = std::min<size_t>(counts.blocks, cores.size());
    Totals totals{};
    for (size_t i = 0; i < events.size(); ++i) totals[i] = counts.Of(events[i]);
    totals.back() = counts.cycles;
    for (size_t core = 0; core < used; ++core) {
      for (size_t i = 0; i < totals.size(); ++i) {
        const uint64_t share = Share(totals[i], used, core);
        const uint64_t until_now = time >= span.end ? share : CountedBy(share, span, time);
        cores[core][i] += until_now - CountedBy(share, span, counted_until);
      }
    }
  }
  return cores;
}

void Sampler::Sample(Nanos time, const Encoder& encoder, Feed& feed) {
  time = last_ = std::max(time, last_);
  while (due_ <= time) due_ += period_;
  for (size_t side = 0; side < sides_.size(); ++side) {
    uint8_t id = sides_[side].first_id;
    const std::vector<Totals> cores = Count(side, time);
    for (size_t core = 0; core < cores.size(); ++core, ++id) {
      if ((sides_[side].mask >> std::min<size_t>(core, 31) & 1) == 0) continue;
      encoder.Sample(time, id, cores[core].back(),
                     std::span(cores[core]).first(sides_[side].events.size()), feed);
    }
  }
  std::erase_if(kernels_, [&](const Kernel& kernel) { return kernel.span.end <= time; });
  for (Kernel& kernel : kernels_) kernel.counted_until = time;
}

}  // namespace aclprof::sim
