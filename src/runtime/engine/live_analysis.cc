#include "runtime/engine/live_analysis.h"

#include "absl/algorithm/container.h"
#include "collector/loss_totals.h"
#include "collector/memory_budget.h"
#include "collector/stamp_clock.h"

namespace aclprof {
namespace {

// The analysis holds a task briefly for the rest of its records, so passes stay frequent a while.
constexpr int64_t kActiveNs = 4 * kMillisecond;
constexpr int64_t kActiveDelayNs = 250 * kMicrosecond;
constexpr int64_t kOpenStepsNs = 200 * kMillisecond;

constexpr Step::Source kBestSourceFirst[] = {Step::Source::kDeclared, Step::Source::kStepMarks,
                                             Step::Source::kModelMarks, Step::Source::kModelCall};

Step StepOf(const UserRange& range) {
  return {.start_ns = range.start_ns,
          .end_ns = range.end_ns,
          .closed_ns = range.end_ns,
          .thread = range.thread,
          .name = std::string(range.label.message)};
}

}  // namespace

LiveAnalysis::LiveAnalysis(const Backend& backend) : backend_(backend) { LiveAnalysis::Resume(); }

// Which steps count depends on when a listener joined, and on its step range. So the analysis gives
// those of every source, and the ranges become steps here.
void LiveAnalysis::Resume() {
  Add(analysis_.emplace(events_, backend_.decoder(),
                        AnalysisOptions{.every_step_source = true, .forgets = true}));
  FollowNeeds();
}

void LiveAnalysis::FollowNeeds() noexcept {
  if (!analysis_) return;
  analysis_->GiveApiRanges(absl::c_any_of(
      members_, [](const Member& member) { return member.listener->needs().calls; }));
}

void LiveAnalysis::Suspend() noexcept {
  if (!analysis_) return;
  g_loss_totals.Add(Loss::kLiveRestarts, 1);
  Remove(*analysis_);
  analysis_.reset();
  for (Member& member : members_) {
    member.last_step_before = 0;
    member.losses_before = {};
    member.listener->OnRestart();
  }
  if (counted_) counted_.emplace();
  over_limit_since_ns_.reset();
}

void LiveAnalysis::OnMissed(uint64_t stamps, uint64_t records) noexcept {
  g_loss_totals.Add(Loss::kLiveRecordsMissed, stamps + records);
}

void LiveAnalysis::Join(Listener& listener, int64_t asked_ns) {
  const bool first = members_.empty();  // Then the analysis has seen nothing that it has not.
  Member member{.listener = &listener,
                .asked_ns = first ? INT64_MIN : asked_ns,
                .first_stamp_ns = first ? INT64_MIN : stamp_clock_.ToHostNs(StampTicks())};
  if (analysis_) {
    for (const Step::Source source : kBestSourceFirst) {
      member.last_step_before = std::max(member.last_step_before, analysis_->LatestStep(source));
    }
    member.losses_before = analysis_->losses();
  }
  for (const auto& [id, device] : devices_) listener.OnDevice(device);
  for (const auto& [id, change] : frequencies_) listener.OnFrequency(change);
  for (const auto& [model, graph] : graph_of_model_.all()) listener.OnGraphOfModel(model, graph);
  members_.push_back(member);
  FollowNeeds();
  if (listener.needs().counts_losses && !counted_) counted_ = member.losses_before;
}

void LiveAnalysis::Leave(Listener& listener) noexcept {
  std::erase_if(members_, [&](const Member& member) { return member.listener == &listener; });
  FollowNeeds();
}

bool LiveAnalysis::HasOthersThan(const Listener& listener) const {
  return absl::c_any_of(members_,
                        [&](const Member& member) { return member.listener != &listener; });
}

void LiveAnalysis::Flush() {
  analysis_->Flush();
  EndBatch();
}

void LiveAnalysis::Finish() {
  analysis_->Finish();
  EndBatch();
}

void LiveAnalysis::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock == kStampClock) stamp_clock_.Add(anchor);
  analysis_->OnAnchor(anchor);
}

void LiveAnalysis::OnReport(ReportKind kind, bool persistent, Bytes record) {
  analysis_->OnReport(kind, persistent, record);  // Directly, since most records are these.
}

void LiveAnalysis::OnChannel(uint32_t device, ChannelId channel, Bytes records) {
  channel_in_pass_ = true;
  task_logs_ += backend_.LogsTasks(channel) ? 1 : 0;
  analysis_->OnChannel(device, channel, records);
}

void LiveAnalysis::OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                            std::span<const Label> labels) {
  const bool wanted = absl::c_any_of(members_, [](const Member& member) {
    return member.listener->needs().ranges || member.listener->needs().steps;
  });
  if (wanted || has_cpu_) analysis_->OnStamps(thread, stamps, labels);
}

// A collector that was short of CPU finds the rings full, and must not copy all of them at once.
void LiveAnalysis::OnPageRead(const PageMark& /*mark*/, size_t new_bytes) {
  constexpr size_t kBatchBytes = 512 << 10;
  if (!analysis_ || (unrun_bytes_ += new_bytes) < kBatchBytes) return;
  unrun_bytes_ = 0;
  analysis_->Run();
  EndBatch();
  CheckMemory(HostNs());
}

// A moment over the allowance is let pass, since a graph's reports all come before its tasks.
void LiveAnalysis::CheckMemory(int64_t now_ns) {
  constexpr int64_t kGraceNs = 250 * kMillisecond;
  if (MemoryInUse(MemoryUse::kAnalysis) <= MemoryAllowance(MemoryUse::kAnalysis)) {
    over_limit_since_ns_.reset();
  } else if (!over_limit_since_ns_) {
    over_limit_since_ns_ = now_ns;
  } else if (now_ns - *over_limit_since_ns_ > kGraceNs) {
    throw OverMemoryLimit();
  }
}

int64_t LiveAnalysis::OnPass(int64_t now_ns) {
  unrun_bytes_ = 0;
  read_ns_ = now_ns;
  if (now_ns - open_steps_given_ns_ >= kOpenStepsNs) {
    open_steps_given_ns_ = now_ns;
    GiveOpenSteps();
  }
  EndBatch();
  CheckMemory(now_ns);
  if (std::exchange(channel_in_pass_, false)) last_channel_ns_ = now_ns;
  return now_ns - last_channel_ns_ < kActiveNs && is_urgent() ? kActiveDelayNs : kIdleDelayNs;
}

bool LiveAnalysis::is_urgent() const {
  return absl::c_any_of(members_,
                        [](const Member& member) { return member.listener->needs().urgent; });
}

Step::Source LiveAnalysis::StepSourceFor(const Member& member) const {
  if (member.listener->needs().only_ranges) return Step::Source::kUserRange;
  for (const Step::Source source : kBestSourceFirst) {
    if (analysis_->LatestStep(source) > member.last_step_before) return source;
  }
  return Step::Source::kUserRange;
}

bool LiveAnalysis::IsStepFor(const Member& member, const Step& step) const {
  // The analysis knows no step range, so it takes outermost modules for steps.
  if (step.source == Step::Source::kUserRange && !member.listener->needs().step_range.empty()) {
    return false;
  }
  return step.id > member.last_step_before && step.source == StepSourceFor(member);
}

bool LiveAnalysis::IsStepFor(const Member& member, const UserRange& range) const {
  using enum UserRange::Kind;
  return (range.kind == kPushPop || range.kind == kStartStop) &&
         range.start_ns >= member.first_stamp_ns &&
         member.listener->needs().step_range.Match(range.label.message) &&
         StepSourceFor(member) == Step::Source::kUserRange;
}

void LiveAnalysis::GiveOpenSteps() {
  for (const Member& member : members_) {
    if (!member.listener->needs().open_steps) continue;
    analysis_->ForEachOpenStep([&](const Step& step) {
      if (IsStepFor(member, step)) member.listener->OnOpenStep(step, read_ns_);
    });
    analysis_->ForEachOpenRange([&](const UserRange& range) {
      if (IsStepFor(member, range)) member.listener->OnOpenStep(StepOf(range), read_ns_);
    });
  }
}

// A count can fall, when something that was given up turns up after all.
LossCounts LiveAnalysis::LossesSince(const LossCounts& before) const {
  LossCounts since = analysis_->losses();
  for (size_t i = 0; i < kLossCount; ++i) {
    since.counts[i] -= std::min(since.counts[i], before.counts[i]);
  }
  return since;
}

void LiveAnalysis::EndBatch() {
  for (const Member& member : members_) {
    member.listener->OnPass(read_ns_, LossesSince(member.losses_before));
  }
  if (!counted_) return;
  const LossCounts news = LossesSince(*counted_);
  for (size_t i = 0; i < kLossCount; ++i) {
    // The collector counts the other stages.
    if (news.counts[i] == 0 || kLossCauses[i].stage != LossStage::kAnalysis) continue;
    g_loss_totals.Add(static_cast<Loss>(i), news.counts[i]);
    counted_->counts[i] += news.counts[i];
  }
}

void LiveAnalysis::Events::OnDevice(const DeviceInfo& device) {
  live.devices_[device.id] = device;
  live.has_cpu_ = device.chip == kCpuChip;
  for (const Member& member : live.members_) member.listener->OnDevice(device);
}

void LiveAnalysis::Events::OnFrequency(const FrequencyChange& change) {
  live.frequencies_[change.device] = change;
  for (const Member& member : live.members_) member.listener->OnFrequency(change);
}

void LiveAnalysis::Events::OnGraphOfModel(uint32_t model, uint32_t graph) {
  live.graph_of_model_.Set(model, graph);
  for (const Member& member : live.members_) member.listener->OnGraphOfModel(model, graph);
}

// To a listener that missed its launch, a task is no operator.
void LiveAnalysis::Events::OnTask(const Task& task) {
  for (const Member& member : live.members_) {
    if (!member.Missed(task.launch)) {
      member.listener->OnTask(task);
      continue;
    }
    Task unnamed = task;
    unnamed.op = nullptr;
    member.listener->OnTask(unnamed);
  }
}

void LiveAnalysis::Events::OnCollective(const Collective& collective) {
  for (const Member& member : live.members_) {
    if (!member.Missed(collective.launch)) member.listener->OnCollective(collective);
  }
}

void LiveAnalysis::Events::OnIteration(const Iteration& iteration) {
  for (const Member& member : live.members_) member.listener->OnIteration(iteration);
}

void LiveAnalysis::Events::OnCoreSample(const CoreSample& sample) {
  for (const Member& member : live.members_) member.listener->OnCoreSample(sample);
}

void LiveAnalysis::Events::OnStep(const Step& step) {
  for (const Member& member : live.members_) {
    if (live.IsStepFor(member, step)) member.listener->OnStep(step);
  }
}

void LiveAnalysis::Events::OnApiRange(const ApiRange& call) {
  for (const Member& member : live.members_) {
    if (member.listener->needs().calls) member.listener->OnApiRange(call);
  }
}

void LiveAnalysis::Events::OnExternalId(const ExternalId& change) {
  for (const Member& member : live.members_) member.listener->OnExternalId(change);
}

void LiveAnalysis::Events::OnScopeEnd(const UserRange& range) {
  for (const Member& member : live.members_) {
    if (!range.open && live.IsStepFor(member, range)) member.listener->OnStep(StepOf(range));
  }
}

void LiveAnalysis::Events::OnUserRange(const UserRange& range) {
  for (const Member& member : live.members_) {
    if (member.listener->needs().ranges && range.start_ns >= member.first_stamp_ns) {
      member.listener->OnUserRange(range);
    }
  }
}

void LiveAnalysis::Events::OnRequest(const RequestEvent& event) {
  for (const Member& member : live.members_) member.listener->OnRequest(event);
}

void LiveAnalysis::Events::OnThreadSpan(const ThreadSpan& span) {
  for (const Member& member : live.members_) member.listener->OnThreadSpan(span);
}

}  // namespace aclprof
