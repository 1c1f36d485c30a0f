#include "ascend/join/device/marks.h"

namespace aclprof {

void Marks::Add(const wire::TrackMark& mark, uint32_t stream) {
  using namespace reporter;
  const int64_t ns = context_.HostNs(device_, mark.head.ticks);
  const auto model = static_cast<uint32_t>(mark.model);
  const uint16_t tag = mark.tag;
  if (tag == kTagMark || tag == kTagRangeEdge) {
    return user_ranges_.OnDeviceMark(mark.index, tag == kTagRangeEdge, device_, stream, ns);
  }
  const bool of_framework = tag == kTagStepStart || tag == kTagStepEnd;
  const Steps::Key key{
      .source =
          of_framework || model == kNoModel ? Step::Source::kStepMarks : Step::Source::kModelMarks,
      .device = device_,
      .model = of_framework ? kNoModel : model,
      .index = mark.index,
  };
  if (tag == kTagStart || tag == kTagStepStart) return Begin(key, stream, ns);
  if (tag == kTagEnd || tag == kTagStepEnd) return End(key, ns);
  const auto open = std::find_if(open_.rbegin(), open_.rend(),
                                 [&](const Open& o) { return o.key.model == model; });
  if (open != open_.rend()) AddPhase(*open, tag, stream, ns);
}

void Marks::Begin(const Steps::Key& key, uint32_t stream, int64_t ns) {
  steps_.Begin(key, ns);
  if (open_.size() == kMaxOpen) open_.erase(open_.begin());
  open_.push_back({key, {device_, stream, key.model, key.index, ns}});
}

void Marks::End(const Steps::Key& key, int64_t ns) {
  const auto open =
      std::find_if(open_.rbegin(), open_.rend(), [&](const Open& o) { return o.key == key; });
  if (open == open_.rend()) return;
  steps_.End(key, ns);
  if (!open->given) Give(open->iteration, ns);
  open_.erase(std::next(open).base());
}

void Marks::AddPhase(Open& open, uint16_t tag, uint32_t stream, int64_t ns) {
  using namespace reporter;
  Iteration& iteration = open.iteration;
  open.given = tag == kTagIterationEnd;
  if (tag == kTagForwardStart) {
    iteration.forward_start_ns = iteration.forward_start_ns.value_or(ns);
  } else if (tag == kTagBackwardEnd) {
    iteration.backward_end_ns = ns;
  } else if (tag == kTagIterationEnd) {
    // One run of a model can loop over many iterations.
    Give(iteration, ns);
    iteration = {device_, iteration.stream, iteration.model, iteration.index + 1, ns};
  } else if (tag >= kTagAllReduce && tag < kTagStepStart) {
    const bool fetch = tag >= kTagDataFetch;
    auto& spans = fetch ? iteration.data_fetches : iteration.all_reduces;
    if (tag % 2 == 0) {
      span_starts_[{stream, fetch}] = ns;
    } else if (auto start = span_starts_.extract({stream, fetch});
               start && spans.size() < kMaxSpans) {
      spans.push_back({start.mapped(), ns});
    }
  }
}

void Marks::Give(Iteration& iteration, int64_t ns) {
  iteration.end_ns = std::max(ns, iteration.start_ns);
  const auto [previous, first] = previous_end_ns_.try_emplace(iteration.model);
  if (!first) iteration.previous_end_ns = previous->second;
  previous->second = iteration.end_ns;
  if (previous_end_ns_.size() > kMaxModels) {
    // Ids rise, so the lowest is likely to have been unloaded.
    previous_end_ns_.erase(previous_end_ns_.begin());
  }
  context_.sink.OnIteration(iteration);
}

}  // namespace aclprof
