// How the parts fit together:
//
//   a backend's bytes ─► Decoder ──┬─► DeviceOutput ─► Steps ◄─ UserRanges ◄─ stamps
//   finished tasks, a table's rows ┤    (Overlap)                   │
//                                  └─────────── CpuTasks ◄──────────┘
#include "analysis/analysis.h"

#include "analysis/parts.h"

namespace aclprof {

struct Analysis::State : AnalysisParts {
  struct JoinedDevice {
    DeviceInfo info;
    std::optional<int64_t> latest_ns;  // The latest start of the work that came already joined.
  };

  State(EventSink& sink, MakeDecoder make_decoder, const AnalysisOptions& options)
      : AnalysisParts(sink, options),
        decoder(make_decoder != nullptr ? make_decoder(*this) : std::make_unique<Decoder>()) {}

  void Run() {
    decoder->Run();
    user_ranges.Release();
    if (cpu_tasks.any()) devices[kCpuDevice].latest_ns = cpu_tasks.SettledNs(context.progress_ns);
    ReleaseJoined();
    if (context.options.forgets) operators.ForgetUnused();
  }

  void CountJoined(uint32_t device, int64_t start_ns) {
    constexpr size_t kBatch = 256;
    std::optional<int64_t>& latest_ns = devices[device].latest_ns;
    latest_ns = std::max(latest_ns.value_or(start_ns), start_ns);
    if (++joined % kBatch == 0) ReleaseJoined();
  }

  // Some is held back, for earlier work that is still to come and for ClockOffset to look ahead.
  void ReleaseJoined() {
    constexpr int64_t kHeldNs = 50'000'000;
    if (!context.options.ordered) return;
    for (const auto& [id, device] : devices) {
      if (!device.latest_ns) continue;
      const int64_t ns = context.waits.flushing() ? INT64_MAX : *device.latest_ns;
      OutputOf(id).Release(ns - kHeldNs, ns);
    }
    // Without a device, no work can be on its way for a step.
    steps.ReleaseHostSteps(devices.empty() ? context.progress_ns - kHeldNs : INT64_MIN);
  }

  const std::unique_ptr<Decoder> decoder;
  std::map<uint32_t, JoinedDevice> devices;
  CountedSet<uint64_t> stacks;
  size_t joined = 0;
};

Analysis::Analysis(EventSink& sink, MakeDecoder make_decoder, const AnalysisOptions& options)
    : state_(std::make_unique<State>(sink, make_decoder, options)) {}

Analysis::~Analysis() = default;

void Analysis::Run() { state_->Run(); }

void Analysis::Flush() {
  state_->context.waits.set_flushing(true);
  state_->Run();
  state_->context.waits.set_flushing(false);
}

void Analysis::Finish() {
  State& state = *state_;
  state.context.waits.set_flushing(true);
  state.decoder->EndInput();
  Flush();
  for (auto& [device, output] : state.outputs) output.Finish();
  state.user_ranges.Finish(state.context.progress_ns);
  state.decoder->Finish();
  state.context.sink.OnFinish(state.context.losses);
}

void Analysis::AddStep(const Step& step) {
  const Steps::Key key{
      .source = step.source, .device = step.device, .thread = step.thread, .index = step.index};
  state_->steps.Begin(key, step.start_ns, step.name, &step);
  state_->steps.End(key, step.end_ns);
}

void Analysis::AddTask(Task task) {
  state_->counter_check.Apply(state_->devices[task.device].info, task);
  state_->OutputOf(task.device).Add(task);
  state_->CountJoined(task.device, task.start_ns);
}

void Analysis::AddCollective(Collective collective) {
  const uint32_t device = collective.device;
  const int64_t start_ns = collective.start_ns;
  state_->OutputOf(device).Add(std::move(collective));
  state_->CountJoined(device, start_ns);
}

void Analysis::OnFinishedTask(const FinishedTask& task) {
  if (task.device >= kMaxDevices) return OnLoss(Loss::kUnknownRecords, 1);
  const auto time = [](int64_t ns) {
    return std::clamp(ns, -Context::kEndOfTime, Context::kEndOfTime);
  };
  const int64_t start_ns = time(task.start_ns);
  const int64_t end_ns = std::max(start_ns, time(task.end_ns));
  AddTask({.device = task.device,
           .stream = task.stream,
           .id = task.id,
           .model = task.model,
           .start_ns = start_ns,
           .end_ns = end_ns,
           .duration_ns = static_cast<double>(end_ns - start_ns),
           .op = state_->operators.Intern(
               {.name = task.name, .type = task.type, .kind = task.kind, .detailed = true},
               task.tensors),
           .launch = {.thread = task.thread, .host_ns = time(task.launch_ns)}});
}

void Analysis::GiveApiRanges(bool give) { state_->context.gives_api_ranges = give; }

const LossCounts& Analysis::losses() const { return state_->context.losses; }

uint64_t Analysis::LatestStep(Step::Source source) const { return state_->steps.Latest(source); }

void Analysis::ForEachOpenStep(absl::FunctionRef<void(const Step&)> visit) {
  state_->steps.ForEachOpen(visit);
}

void Analysis::ForEachOpenRange(absl::FunctionRef<void(const UserRange&)> visit) {
  state_->user_ranges.ForEachOpen(visit);
}

void Analysis::OnCapture(const CaptureInfo& capture) {
  state_->context.capture = capture;
  if (state_->context.options.step_range.empty()) {
    state_->context.step_range = NamePatterns(capture.step_range);
  }
  state_->context.sink.OnCapture(capture);
}

void Analysis::OnDevice(const DeviceInfo& device) {
  if (device.id >= kMaxDevices) return;
  const DeviceInfo& info = state_->devices[device.id].info = state_->decoder->Complete(device);
  if (info.collected) state_->OutputOf(info.id).StartAt(info.collected->start_ns);
  state_->decoder->OnDevice(info);
  state_->context.sink.OnDevice(info);
}

void Analysis::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock < kClockCount) state_->context.clocks[anchor.clock].Add(anchor);
  state_->decoder->OnAnchor(anchor);
}

void Analysis::OnString(uint64_t id, std::string_view text) {
  state_->context.names.AddString(id, text);
}

void Analysis::OnTypeName(uint16_t level, uint32_t type, std::string_view name) {
  state_->context.names.AddTypeName(level, type, name);
  state_->decoder->OnTypeName(level, type, name);
}

void Analysis::OnCallStack(const CallStack& stack) {
  // Further call stacks count as names_dropped.
  constexpr size_t kMaxStacks = 1 << 16;
  if (state_->stacks.contains(stack.id)) return;
  if (state_->stacks.size() == kMaxStacks) return OnLoss(Loss::kNamesDropped, 1);
  state_->stacks.insert(stack.id);
  state_->context.sink.OnCallStack(stack);
}

void Analysis::OnReport(ReportKind kind, bool persistent, Bytes record) {
  state_->decoder->OnReport(kind, persistent, record);
}

void Analysis::OnChannel(uint32_t device, ChannelId channel, Bytes records) {
  if (device < kMaxDevices) state_->decoder->OnChannel(device, channel, records);
}

void Analysis::OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                        std::span<const Label> labels) {
  static constexpr Label kNoLabel;
  State& state = *state_;
  for (const Stamp& stamp : stamps) {
    const Label& label = stamp.label < labels.size() ? labels[stamp.label] : kNoLabel;
    if (stamp.kind == StampKind::kLaunchStack) {
      state.decoder->OnLaunchStack(thread, state.context.HostNs(kStampClock, stamp.ticks),
                                   label.stack);
    } else if (stamp.kind > StampKind::kLaunchStack) {
      ++state.context.losses[Loss::kUnknownRecords];
    } else {
      state.user_ranges.OnStamp(thread, stamp, label);
    }
  }
}

void Analysis::OnHostSample(const HostSample& sample) { state_->context.sink.OnHostSample(sample); }

void Analysis::OnThreadSpan(const ThreadSpan& span) { state_->context.sink.OnThreadSpan(span); }

void Analysis::OnLoss(Loss cause, uint64_t count) {
  if (static_cast<size_t>(cause) < kLossCount) state_->context.losses[cause] += count;
}

void Analysis::OnNote(std::string_view note) { state_->context.Note(note); }

void Analysis::OnProgress(int64_t host_ns) {
  State& state = *state_;
  // A reader can end with a progress beyond all time, which is no time for open ranges to end at.
  if (std::abs(host_ns / 2) < Context::kEndOfTime / 2) state.context.progress_ns = host_ns;
  state.context.waits.Advance(std::clamp(host_ns, -Context::kEndOfTime, Context::kEndOfTime),
                              state.decoder->crowded());
  state.Run();
}

}  // namespace aclprof
