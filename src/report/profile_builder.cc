#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "report/accountant.h"
#include "report/profile.h"

namespace aclprof::report {
namespace {

// Adds one capture to a profile.
class ProfileBuilder final : public Accountant {
 public:
  // `counted` is the first device that had counters. Only those with its events can be summed.
  ProfileBuilder(Profile& profile, std::string_view step_range, std::optional<DeviceInfo>& counted)
      : Accountant(profile.costs),
        profile_(profile),
        index_(profile.captures.size() - 1),
        capture_(profile.captures.back()),
        step_range_(step_range),
        counted_(counted) {}

  void OnCapture(const CaptureInfo& info) override { capture_.info = info; }
  void OnNote(std::string_view note) override { capture_.notes.emplace_back(note); }
  void OnCallStack(const CallStack& stack) override { profile_.stacks[{index_, stack.id}] = stack; }

  void OnDevice(const DeviceInfo& device) override {
    capture_.chips[device.id] = device.name;
    // Its counters can stop before the last tasks that have them are given.
    if (device.total_metrics.columns().empty()) return;
    if (!counted_) {
      counted_ = device;
      profile_.metrics = device.total_metrics;
    }
    summable_[device.id] = device.cube_events == counted_->cube_events &&
                           device.vector_events == counted_->vector_events &&
                           device.total_metrics.columns() == counted_->total_metrics.columns();
  }

  void OnTask(const Task& task) override {
    Accountant::OnTask(task);
    if (const int64_t lead_ns = task.lead_ns(); lead_ns != 0) {
      int64_t& error_ns = capture_.clock_errors_ns[task.device];
      error_ns = std::max(error_ns, lead_ns);
    }
    if (task.communicates) return;
    const CostId cost = CostOf(task);
    Tally& tally = Add(cost, task.duration_ns, task.launch.stack);
    if (task.op == nullptr) return;
    if (tally.type.empty()) tally.type = task.op->type;
    if (task.counters && !task.counters->overflow && summable_[task.device]) {
      tally.counters.cube += task.counters->cube;
      tally.counters.vector += task.counters->vector;
    }
  }

  void OnCollective(const Collective& collective) override {
    Accountant::OnCollective(collective);
    const CommunicationBreakdown parts = BreakDown(collective);
    Tally& tally = Add(CostOf(collective), parts.elapsed_ns, collective.launch.stack);
    tally.wait_ns += parts.blocked_ns;
    tally.transit_ns += parts.moving_ns;
    profile_.rank_waits.Add(collective);
  }

  void OnUserRange(const UserRange& range) override {
    Accountant::OnUserRange(range);
    if (range.open) {
      ++open_ranges_;
      return;
    }
    const Period period{index_, kNoDevice, range.start_ns, range.end_ns};
    Add(CostOf(range), period.ns(), range.label.stack);
    if (step_range_.empty() || range.label.message != step_range_) return;
    profile_.steps.Add({index_, kNoDevice, range.start_ns, range.end_ns, ++range_steps_});
  }

  void OnStep(const Step& step) override {
    if (!step_range_.empty() || step.source < profile_.step_source) return;
    if (step.source > profile_.step_source) profile_.steps = {};
    profile_.step_source = step.source;
    profile_.steps.Add({index_, step.device, step.start_ns, step.end_ns, step.index});
  }

  void OnMemoryPeak(const MemoryPeak& peak) override {
    profile_.peaks.push_back({index_, peak.device, peak.host_ns, peak.bytes});
    for (const MemoryPeak::Holder& holder : peak.holders) {
      profile_.peaks.back().holders.emplace_back(holder.op, holder.bytes);
    }
  }

  void OnSample(const Sample& sample) override {
    if (DeviceMemory::Takes(sample.series))
      profile_.device_memory[{index_, sample.device}].Add(sample);
  }

  void OnSpan(const Span& span) override {
    ++profile_.spans;
    // The calls that loaded a model are reported again, with their old times.
    const int64_t floor_ns =
        costs_[span.cost].kind == CostKind::kCall ? capture_.info.start_ns : INT64_MIN;
    capture_.first_ns = std::min(capture_.first_ns, std::max(span.start_ns, floor_ns));
    capture_.last_ns = std::max(capture_.last_ns, span.end_ns);
    const CostKind kind = costs_[span.cost].kind;
    if (span.device == kNoDevice || kind == CostKind::kTask) return;
    Period& extent =
        extents_.try_emplace(span.device, Period{0, 0, span.start_ns, span.end_ns}).first->second;
    extent.start_ns = std::min(extent.start_ns, span.start_ns);
    extent.end_ns = std::max(extent.end_ns, span.end_ns);
    if (kind < CostKind::kExposed) return;
    TimeSplit& time = capture_.devices[span.device];
    (IsIdle(kind) ? time.idle_ns : time.exposed_ns) += span.ns();
    Add(span.cost, span.ns(), 0);
  }

  void OnFinish(const LossCounts& losses) override {
    Accountant::OnFinish(losses);
    for (const auto& [device, extent] : extents_) capture_.devices[device].total_ns = extent.ns();
    for (size_t i = 0; i < kLossCount; ++i) profile_.losses.counts[i] += losses.counts[i];
    if (open_ranges_ == 0) return;
    OnNote(absl::StrCat(open_ranges_, " range(s) never ended, and are not in the table of ranges"));
  }

 private:
  static constexpr size_t kMaxSites = 100'000;

  Tally& Add(CostId cost, double ns, uint64_t stack) {
    if (cost >= profile_.tallies.size()) profile_.tallies.resize(cost + 1);
    Tally& tally = profile_.tallies[cost];
    tally.ns.Add(ns);
    tally.batches.Add(ns);
    const std::tuple key(index_, stack, cost);
    if (stack != 0 && (profile_.sites.size() < kMaxSites || profile_.sites.contains(key))) {
      Profile::Site& site = profile_.sites[key];
      ++site.count;
      site.ns += ns;
    }
    return tally;
  }

  Profile& profile_;
  uint32_t index_;
  Profile::Capture& capture_;
  std::string_view step_range_;
  std::optional<DeviceInfo>& counted_;
  std::map<uint32_t, bool> summable_;
  std::map<uint32_t, Period> extents_;
  uint64_t range_steps_ = 0;
  uint64_t open_ranges_ = 0;
};

}  // namespace

absl::StatusOr<Profile> MakeProfile(std::span<const Source> sources, std::string_view step_range) {
  Profile profile;
  std::optional<DeviceInfo> counted;
  size_t unreadable = 0;
  for (const Source& source : sources) {
    profile.captures.push_back({source.name, source.form});
    ProfileBuilder builder(profile, step_range, counted);
    const absl::Status status = source.replay(builder);
    if (status.ok()) continue;
    if (!absl::IsDataLoss(status) || ++unreadable == sources.size()) return status;
    profile.captures.back().readable = false;
    ++profile.losses[Loss::kUnreadableParts];
    builder.OnNote(Std(status.message()));
  }
  if (!step_range.empty() && profile.steps.durations().count() == 0) {
    return absl::NotFoundError(absl::StrCat("no range is named \"", Absl(step_range), "\""));
  }
  return profile;
}

}  // namespace aclprof::report
