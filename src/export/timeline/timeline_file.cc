#include "export/timeline/timeline_file.h"

#include "absl/strings/str_cat.h"

namespace aclprof {
namespace {

constexpr uint32_t kHostDevice = 31;
// Above every id of a thread or a stream.
constexpr uint32_t kFirstExtraTid = 1 << 30;

std::string GroupName(LaneGroup group, const CaptureInfo& capture) {
  switch (group) {
    case LaneGroup::kHostUsage:
      return "Host Usage";
    case LaneGroup::kApplication:
      return capture.program.empty() ? "Application" : capture.program;
    case LaneGroup::kCann:
      return "CANN";
    case LaneGroup::kCoreUsage:
      return "AI Core Utilization";
    case LaneGroup::kHardware:
      return "Ascend Hardware";
    case LaneGroup::kFrequency:
      return "AI Core Freq";
    case LaneGroup::kCommunication:
      return "Communication";
    case LaneGroup::kMemory:
      return "NPU MEM";
    case LaneGroup::kHbm:
      return "HBM";
    case LaneGroup::kDdr:
      return "DDR";
    case LaneGroup::kLlc:
      return "LLC";
    case LaneGroup::kPcie:
      return "PCIe";
    case LaneGroup::kHccs:
      return "HCCS";
    case LaneGroup::kNic:
      return "NIC";
    case LaneGroup::kRoce:
      return "RoCE";
    case LaneGroup::kOverlap:
      return "Overlap Analysis";
  }
  return "";
}

}  // namespace

Canvas::Canvas(TimelineFile& timeline, const CaptureInfo& capture)
    : timeline_(timeline),
      writer_(*timeline.writer_),
      capture_(capture),
      index_(timeline.captures_++),
      last_extra_tid_(kFirstExtraTid) {}

void Canvas::Draw(const Place& place, absl::FunctionRef<std::string()> name, TraceSlice slice) {
  slice.start_ns = SteadyUnixNs(capture_, slice.start_ns);
  slice.end_ns = std::max(slice.start_ns, SteadyUnixNs(capture_, slice.end_ns));
  Lanes& lanes = lanes_[{place.nested, place.group, place.device, place.tid}];
  const std::optional<int64_t> viewed_start = writer_.ViewedStart(slice.start_ns);
  const int64_t shift = ElapsedNs(viewed_start.value_or(slice.start_ns), slice.start_ns);
  const LaneLayout::Span viewed{ElapsedNs(shift, slice.start_ns), ElapsedNs(shift, slice.end_ns)};
  const bool safe = place.nested && !viewed_start;
  const size_t index = safe ? 0 : lanes.layout.Place({slice.start_ns, slice.end_ns}, viewed);
  while (index >= lanes.lanes.size()) {
    // An application's thread keeps its own id for the ranges that it pushes.
    const bool own_tid =
        lanes.lanes.empty() && (place.nested || place.group != LaneGroup::kApplication);
    lanes.lanes.push_back(
        {Pid(place.group, place.device), own_tid ? place.tid : ++last_extra_tid_, place.tid});
    writer_.AddLane(lanes.lanes.back(), name());
  }
  writer_.AddSlice(lanes.lanes[index], slice);
}

void Canvas::Count(LaneGroup group, uint32_t device, std::string_view name, int64_t host_ns,
                   std::initializer_list<TraceValue> values) {
  writer_.AddCount({Pid(group, device), name, SteadyUnixNs(capture_, host_ns), values});
}

TraceFlow::Origin Canvas::OriginAt(uint32_t thread, int64_t host_ns) {
  return {{Pid(LaneGroup::kCann, kNoDevice), thread, thread}, SteadyUnixNs(capture_, host_ns)};
}

uint32_t Canvas::Pid(LaneGroup group, uint32_t device) {
  const auto [entry, is_new] = pids_.try_emplace({group, device});
  if (!is_new) return entry->second;
  const auto index = static_cast<uint32_t>(group);
  uint32_t pid = capture_.pid << 10 | index << 5 | std::min(device, kHostDevice);
  // Two hosts can have the same pid.
  while (!timeline_.pids_.insert(pid).second) pid += 1 << 10;
  const uint32_t order = index_ << 12 | (device == kNoDevice ? 0 : device) << 5 | index;
  writer_.AddProcess({pid, GroupName(group, capture_), Label(device), order});
  return entry->second = pid;
}

std::string Canvas::Label(uint32_t device) const {
  std::string label = device == kNoDevice ? "CPU" : absl::StrCat("NPU ", device);
  if (device != kNoDevice && capture_.backend == BackendKind::kSimulator) label += " simulated";
  if (!timeline_.several_) return label;
  if (capture_.rank >= 0) return absl::StrCat(label, " of rank ", capture_.rank);
  return absl::StrCat(label, " of ", capture_.host, " pid ", capture_.pid);
}

}  // namespace aclprof
