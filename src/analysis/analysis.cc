// How the parts fit together:
//
//   reports ─► ReportReader ─► HostThread ─► Stream ◄─ ChannelReader ◄─ channels
//                              (Describer)     │             │
//                                          DeviceJoin      Marks
//                                         (Collectives)      │
//                                              ▼             ▼
//                                         DeviceOutput ─► Steps ◄─ UserRanges ◄─ stamps
//
// Reports are read in host/ and channels in device/. They meet in join/, whose tasks go on to
// collectives/ and steps/.
#include "analysis/analysis.h"

#include "analysis/device/channel_reader.h"
#include "analysis/host/report_reader.h"
#include "analysis/join/capture_edges.h"
#include "analysis/join/device_join.h"

namespace aclprof {

struct Analysis::Parts {
  Parts(EventSink& sink, const AnalysisOptions& options) : context(sink, options) {}

  void Run() {
    reports.PlaceTracks();
    channels.ReadHeld();
    for (Device* device : devices.all()) join.Run(*device);
    user_ranges.Release();
    if (context.options.ordered) steps.ReleaseHostSteps();
  }

  // Joined work comes in order. Some is held back all the same, for ClockOffset to look ahead.
  void Reach(int64_t ns) {
    constexpr int64_t kLookaheadNs = 50'000'000;
    constexpr size_t kBatch = 256;
    if (++joined % kBatch != 0) return;
    for (Device* device : devices.all()) device->output.Release(ns - kLookaheadNs, ns);
    steps.ReleaseHostSteps();
  }

  Context context;
  OperatorTable operators{context};
  Describer describer{context, operators};
  Steps steps{context};
  UserRanges user_ranges{context, steps};
  Devices devices{context, describer, steps, user_ranges};
  ReportReader reports{context, devices, operators, describer, steps, user_ranges};
  ChannelReader channels{context, devices};
  CounterCheck counter_check{context};
  DeviceJoin join{context, operators, counter_check};
  absl::flat_hash_set<uint64_t> stacks;
  size_t joined = 0;
  int64_t progress_ns = -Context::kEndOfTime;
};

Analysis::Analysis(EventSink& sink, const AnalysisOptions& options)
    : parts_(std::make_unique<Parts>(sink, options)) {}

Analysis::~Analysis() = default;

void Analysis::Flush() {
  // Held records come first, because it is executions that show which graphs are needed now.
  parts_->context.patience.set_flushing(true);
  parts_->channels.ReadHeld();
  parts_->Run();
  parts_->context.patience.set_flushing(false);
}

void Analysis::Finish() {
  Parts& parts = *parts_;
  parts.context.patience.set_flushing(true);
  parts.channels.ReadHeld();
  for (Device* device : parts.devices.all()) device->cut_off = IsBusy(*device);
  Flush();
  for (Device* device : parts.devices.all()) parts.join.Finish(*device);
  parts.user_ranges.Finish(parts.progress_ns);
  parts.reports.Finish();
  parts.context.sink.OnFinish(parts.context.losses);
}

void Analysis::AddStep(const Step& step) {
  const Steps::Key key{.source = step.source, .device = step.device, .index = step.index};
  parts_->steps.Begin(key, step.start_ns, step.index);
  parts_->steps.End(key, step.end_ns);
}

void Analysis::AddTask(const Task& task) {
  Device& device = parts_->devices[task.device];
  Task checked = task;
  parts_->counter_check.Apply(device.info, checked);
  device.output.Add(checked);
  parts_->Reach(task.start_ns);
}

void Analysis::AddCollective(Collective collective) {
  Device& device = parts_->devices[collective.device];
  const int64_t start_ns = collective.start_ns;
  device.output.Add(std::move(collective));
  parts_->Reach(start_ns);
}

const LossCounts& Analysis::losses() const { return parts_->context.losses; }

void Analysis::OnCapture(const CaptureInfo& capture) {
  parts_->context.capture = capture;
  parts_->context.sink.OnCapture(capture);
}

void Analysis::OnDevice(const DeviceInfo& info) {
  if (info.id >= reporter::kMaxDevices) return;
  Device& device = parts_->devices[info.id];
  device.info = info;
  if (info.collected) device.output.StartAt(info.collected->start_ns);
  device.described = true;
  device.has_counters = device.has_l2 = device.has_aicpu = false;
  parts_->channels.Reset(info.id);
  parts_->context.sink.OnDevice(info);
}

void Analysis::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock < kClockCount) parts_->context.clocks[anchor.clock].Add(anchor);
  for (Device* device : parts_->devices.all()) {
    if (device->id == anchor.clock && device->log_ticks != 0) device->anchor_ticks = anchor.ticks;
  }
}

void Analysis::OnString(uint64_t id, std::string_view text) {
  parts_->context.names.AddString(id, text);
}

void Analysis::OnTypeName(uint16_t level, uint32_t type, std::string_view name) {
  parts_->context.names.AddTypeName(level, type, name);
  parts_->reports.OnTypeName(level, type);
}

void Analysis::OnCallStack(const CallStack& stack) {
  constexpr size_t kMaxStacks = 1 << 16;
  if (parts_->stacks.contains(stack.id)) return;
  if (parts_->stacks.size() == kMaxStacks) return OnLoss(Loss::kNamesDropped, 1);
  parts_->stacks.insert(stack.id);
  parts_->context.sink.OnCallStack(stack);
}

void Analysis::OnReport(reporter::Call call, bool persistent, Bytes record) {
  parts_->reports.Read(call, persistent, record);
}

void Analysis::OnChannel(uint32_t device, driver::Channel channel, Bytes records) {
  if (device < reporter::kMaxDevices) parts_->channels.Read(device, channel, records);
}

void Analysis::OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                        std::span<const Label> labels) {
  static constexpr Label kNoLabel;
  Parts& parts = *parts_;
  const bool wanted =
      parts.context.options.user_ranges || !parts.context.capture.step_range.empty();
  for (const Stamp& stamp : stamps) {
    const Label& label = stamp.label < labels.size() ? labels[stamp.label] : kNoLabel;
    if (stamp.kind == StampKind::kLaunchStack) {
      parts.reports.AddStack(thread, parts.context.HostNs(kStampClock, stamp.ticks), label.stack);
    } else if (stamp.kind > StampKind::kLaunchStack) {
      ++parts.context.losses[Loss::kUnknownRecords];
    } else if (wanted) {
      parts.user_ranges.OnStamp(thread, stamp, label);
    }
  }
}

void Analysis::OnHostSample(const HostSample& sample) { parts_->context.sink.OnHostSample(sample); }

void Analysis::OnLoss(Loss cause, uint64_t count) {
  if (static_cast<size_t>(cause) < kLossCount) parts_->context.losses[cause] += count;
}

void Analysis::OnNote(std::string_view note) { parts_->context.Note(note); }

void Analysis::OnProgress(int64_t host_ns) {
  Parts& parts = *parts_;
  const auto& devices = parts.devices.all();
  const bool crowded =
      std::any_of(devices.begin(), devices.end(), [](Device* device) { return device->crowded(); });
  // A reader can end with a progress beyond all time, which is no time for open ranges to end at.
  if (std::abs(host_ns / 2) < Context::kEndOfTime / 2) parts.progress_ns = host_ns;
  parts.context.patience.Advance(std::clamp(host_ns, -Context::kEndOfTime, Context::kEndOfTime),
                                 crowded);
  parts.Run();
}

}  // namespace aclprof
