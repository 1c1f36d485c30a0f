// Plays a host and its devices to an Analysis, record by record, and keeps what comes out.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "ascend/chips.h"
#include "ascend/join/join.h"
#include "ascend/layout/decode.h"
#include "ascend/metric_groups.h"

namespace aclprof::test {

struct Recorder : EventSink {
  struct Range : UserRange {
    std::string message;
  };

  void OnDevice(const DeviceInfo& e) override { device = e; }
  void OnNote(std::string_view e) override { notes.emplace_back(e); }
  void OnCallStack(const CallStack& e) override { stacks.push_back(e.id); }
  void OnOperator(const Operator& e) override { operators.push_back(&e); }
  void OnTask(const Task& e) override { tasks.push_back(e); }
  void OnCollective(const Collective& e) override { collectives.push_back(e); }
  void OnStep(const Step& e) override { steps.push_back(e); }
  void OnIteration(const Iteration& e) override { iterations.push_back(e); }
  void OnOverlap(const OverlapInterval& e) override { overlaps.push_back(e); }
  void OnApiRange(const ApiRange& e) override { calls.push_back(e); }
  void OnUserRange(const UserRange& e) override {
    ranges.push_back({e, std::string(e.label.message)});
  }
  void OnFusion(const Fusion& e) override { fusions.push_back(e); }
  void OnAllocation(const Allocation& e) override { allocations.push_back(e); }
  void OnMemoryPeak(const MemoryPeak& e) override { peaks.push_back(e); }
  void OnCoreSample(const CoreSample& e) override { samples.push_back(e); }

  // "?" for a task that is no operator.
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    names.reserve(tasks.size());
    for (const Task& task : tasks) names.emplace_back(task.op != nullptr ? task.op->name : "?");
    return names;
  }

  DeviceInfo device;
  std::vector<std::string> notes;
  std::vector<uint64_t> stacks;
  std::vector<const Operator*> operators;
  std::vector<Task> tasks;
  std::vector<Collective> collectives;
  std::vector<Step> steps;
  std::vector<Iteration> iterations;
  std::vector<OverlapInterval> overlaps;
  std::vector<ApiRange> calls;
  std::vector<Range> ranges;
  std::vector<Fusion> fusions;
  std::vector<Allocation> allocations;
  std::vector<MemoryPeak> peaks;
  std::vector<CoreSample> samples;
};

using LossMap = std::map<std::string_view, uint64_t>;

inline LossMap Nonzero(const LossCounts& losses) {
  LossMap map;
  for (size_t i = 0; i < kLossCount; ++i) {
    if (losses.counts[i] != 0) map[kLossCauses[i].key] = losses.counts[i];
  }
  return map;
}

inline DeviceInfo MakeDevice(driver::Chip chip = driver::Chip::k910B, std::string_view group = "") {
  DeviceInfo info{.chip = chip, .counter_hz = 1e9, .cube_cores = 24, .vector_cores = 48};
  info.core_mhz = 1800;
  if (group.empty()) return info;
  const MetricGroup found = FindMetricGroup(chip, group).value();
  info.metric_group = found.name;
  info.cube_events = found.cube_events;
  info.vector_events = found.vector_events;
  return info;
}

inline const AnalysisOptions kOrdered{.ordered = true, .overlap = true};
inline constexpr uint64_t kMs = 1'000'000;

// Until an anchor is given, every clock counts host nanoseconds.
class Rig {
 public:
  explicit Rig(const AnalysisOptions& options = {}, const DeviceInfo& info = MakeDevice())
      : analysis(out, MakeAscendJoin, options) {
    analysis.OnDevice(info);
  }

  // ---- The host ----

  uint64_t Id(std::string_view text) {
    analysis.OnString(StringId(text), text);
    return StringId(text);
  }

  void Api(uint16_t level, uint32_t type, uint64_t begin, uint64_t end, uint64_t item = 0) {
    const reporter::Api api{{reporter::kMagic, level, type, thread}, 0, begin, end, item};
    analysis.OnReport(reporter::Call::kApi, persistent, BytesOf(api));
  }

  void ModelEvent(uint32_t type, uint64_t time, uint32_t model) {
    const reporter::Event event{
        {reporter::kMagic, kLevelModel, type, thread}, 0, time, UINT64_MAX, model};
    analysis.OnReport(reporter::Call::kEvent, persistent, BytesOf(event));
  }

  template <typename Payload>
  std::vector<uint8_t> Encode(uint64_t time, const Payload& payload, size_t bytes) const {
    std::vector<uint8_t> record(bytes);
    Store(
        record.data(),
        reporter::InfoHead{{reporter::kMagic, Payload::kLevel, Payload::kType, thread}, 24, time});
    Store(&record[24], payload);
    return record;
  }
  template <typename Payload>
  void Compact(uint64_t time, const Payload& payload) {
    analysis.OnReport(reporter::Call::kCompact, persistent, Encode(time, payload, 64));
  }
  template <typename Payload>
  void Additional(uint64_t time, const Payload& payload) {
    analysis.OnReport(reporter::Call::kAdditional, persistent, Encode(time, payload, 256));
  }

  void Track(uint64_t time, uint16_t task, uint32_t type = reporter::kTrackAicore,
             uint64_t kernel = 0) {
    Compact(time, reporter::TaskTrack{device, stream, task, 0, type, kernel});
  }
  void DestroyStream(uint64_t time) {
    Compact(time, reporter::TaskTrack{device, stream, 0xFFFF, 0xFFFF, reporter::kTrackFlip});
  }

  // A launch lasts 20 ns.
  void LaunchRange(uint64_t time, std::string_view name) {
    Api(kLevelNode, reporter::kNodeLaunch, time, time + 20, Id(name));
  }
  void Details(uint64_t time, std::string_view name,
               reporter::NodeKind kind = reporter::NodeKind::kAiCore, uint32_t block_dim = 8) {
    Compact(time + 20, reporter::NodeInfo{Id(name), kind, Id("Type"), block_dim});
    Additional(time + 20, reporter::TensorInfo{Id(name), 2, {{0, 2, 1, {4, 5}}, {1, 2, 1, {4}}}});
  }
  void Launch(uint64_t time, uint16_t task, std::string_view name,
              reporter::NodeKind kind = reporter::NodeKind::kAiCore, uint32_t block_dim = 8) {
    const bool aicpu = kind == reporter::NodeKind::kAiCpu;
    Track(time + 10, task, aicpu ? reporter::kTrackAicpu : reporter::kTrackAicore);
    LaunchRange(time, name);
    Details(time, name, kind, block_dim);
  }

  // A static model of tasks 0, 1, ..., in the order in which a START replays it.
  void LoadModel(uint64_t time, uint32_t model, const std::vector<std::string>& names) {
    const auto at = [&](size_t i) { return time + 100 * (i + 1); };
    persistent = true;
    for (size_t i = 0; i < names.size(); ++i) Track(at(i) + 10, i);
    ModelEvent(reporter::kModelLoad, time, model);
    for (size_t i = 0; i < names.size(); ++i) LaunchRange(at(i), names[i]);
    for (size_t i = 0; i < names.size(); ++i) Details(at(i), names[i]);
    ModelEvent(reporter::kModelLoad, at(names.size()), model);
    persistent = false;
  }

  void StampAt(uint64_t time, StampKind kind, uint32_t id, const Label& label = {}) {
    const Stamp stamp{.kind = kind, .id = id, .ticks = time};
    analysis.OnStamps(thread, {&stamp, 1}, {&label, 1});
  }

  // ---- The device ----

  template <typename Record>
  void Send(driver::Channel channel, const Record& record) {
    std::vector<uint8_t> bytes(RecordBytes(channel, out.device));
    Store(bytes.data(), record);
    analysis.OnChannel(device, channel, bytes);
  }

  wire::StarsHead Head(wire::Function function, uint16_t task) const {
    return {static_cast<uint16_t>(function), wire::kMagic, stream, task};
  }
  void Log(wire::Function function, uint16_t task, uint64_t ticks, uint16_t context = 0) {
    wire::StarsHead head = Head(function, task);
    head.ticks = ticks;
    head.context = context;
    Send(driver::Channel::kStarsLog, head);
  }
  void Run(uint16_t task, uint64_t start, uint64_t end) {
    if (out.device.chip == driver::Chip::k910B) {
      Log(wire::Function::kTaskStart, task, start);
      Log(wire::Function::kTaskEnd, task, end);
    } else {
      Send(driver::Channel::kHwtsLog, wire::HwtsLog{0, 0, wire::kMagic, 0, task, start, stream});
      Send(driver::Channel::kHwtsLog, wire::HwtsLog{1, 0, wire::kMagic, 0, task, end, stream});
    }
  }
  void RunSubtask(uint16_t task, uint16_t context, uint64_t start, uint64_t end) {
    Log(wire::Function::kSubtaskStart, task, start, context);
    Log(wire::Function::kSubtaskEnd, task, end, context);
  }

  // A cube kernel's by default.
  void Pmu(uint16_t task, uint64_t end, uint64_t cycles, uint16_t subtask_bits = 0,
           uint16_t ffts_bits = 0, wire::Function function = wire::Function::kContextPmu) {
    wire::FftsPmu pmu{.head = Head(function, task), .cycles = cycles, .end_ticks = end};
    pmu.head.subtask_bits = subtask_bits;
    pmu.head.ffts_bits = ffts_bits;
    Send(driver::Channel::kFftsPmu, pmu);
  }

  static wire::TrackHead TrackHead(wire::TrackType type, uint64_t ticks) {
    return {1, type, wire::kTrackBytes, 0, ticks};
  }
  void Mark(uint64_t ticks, uint16_t tag, uint64_t index, uint32_t model = kNoModel) {
    Send(driver::Channel::kTrack,
         wire::TrackMark{TrackHead(wire::TrackType::kMark, ticks), index, model, stream, 0, tag});
  }
  void Flip(uint64_t ticks, uint16_t number) {
    Send(driver::Channel::kTrack,
         wire::TrackFlip{TrackHead(wire::TrackType::kFlip, ticks), stream, number});
  }

  // ---- Time ----

  void Progress(uint64_t by_ns = kMs / 4) {
    analysis.OnProgress(now_ += static_cast<int64_t>(by_ns));
  }
  void Idle(uint64_t ms) {
    for (uint64_t i = 0; i < ms; i += 10) Progress(10 * kMs);
  }
  LossMap Finish() {
    analysis.Finish();
    return Nonzero(analysis.losses());
  }

  Recorder out;
  Analysis analysis;
  // Who reports, and about what.
  uint32_t thread = 7;
  bool persistent = false;
  uint16_t device = 0;
  uint16_t stream = 2;

 private:
  int64_t now_ = 0;
};

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Function = wire::Function;
using Kind = reporter::NodeKind;

}  // namespace aclprof::test
