#include "capture/late_ranges.h"

#include <utility>

namespace aclprof {

void LateRanges::Collect(reporter::Call call, Bytes record) {
  using namespace reporter;
  if (call != Call::kApi) return;
  const auto api = LoadPadded<Api>(record);
  if (api.head.level == kLevelHccl) {
    ranges_.try_emplace({api.head.thread, api.begin, kLevelHccl}, api);
  } else if (api.head.level == kLevelNode && api.head.type == kNodeLaunch) {
    launches_.push_back(api);
  }
}

void LateRanges::EndCollecting() {
  std::map<Key, reporter::Api> of_collectives;
  for (const reporter::Api& launch : std::exchange(launches_, {})) {
    const uint32_t thread = launch.head.thread;
    const auto inner = ranges_.lower_bound({thread, launch.begin, 0});
    if (inner != ranges_.end() && inner->first < Key(thread, launch.end, 0)) {
      of_collectives.try_emplace({thread, launch.begin, kLevelNode}, launch);
    }
  }
  ranges_.merge(of_collectives);
}

std::vector<reporter::Api> LateRanges::TakeUpTo(reporter::Call call, Bytes record) {
  const auto track = LoadPadded<reporter::InfoHead>(record);
  if (call != reporter::Call::kCompact || !reporter::Is<reporter::TaskTrack>(track.head)) return {};
  const auto first = ranges_.lower_bound({track.head.thread, 0, 0});
  const auto last = ranges_.upper_bound({track.head.thread, track.time, UINT16_MAX});
  std::vector<reporter::Api> taken;
  for (auto range = first; range != last; ++range) taken.push_back(range->second);
  ranges_.erase(first, last);
  return taken;
}

}  // namespace aclprof
