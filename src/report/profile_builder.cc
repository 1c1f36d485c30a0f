#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/text.h"
#include "export/scopes/scope_recorder.h"
#include "input/event_router.h"
#include "report/accountant.h"
#include "report/advice/device_recorder.h"
#include "report/profile.h"
#include "report/self_time.h"
#include "report/steps/step_judge.h"

namespace aclprof::report {
namespace {

// Adds one capture's totals to a profile.
class ProfileBuilder final : public Accountant {
 public:
  // `counted` is the first device that had counters. Only those with its events can be summed.
  ProfileBuilder(Profile& profile, const Source& source, std::optional<DeviceInfo>& counted)
      : Accountant(profile.costs),
        profile_(profile),
        index_(profile.captures.size() - 1),
        capture_(profile.captures.back()),
        steps_(source.step_spans.get()),
        start_ns_(source.start_ns.value_or(INT64_MAX)),
        counted_(counted) {
    profile.span_log.StartCapture(index_);
  }

  void OnCapture(const CaptureInfo& info) override { capture_.info = info; }
  void OnRequest(const RequestEvent& event) override {
    profile_.requests.Add(index_, SteadyUnixNs(capture_.info, event.host_ns), event);
    capture_.first_ns = std::min(capture_.first_ns, event.host_ns);
    capture_.last_ns = std::max(capture_.last_ns, event.host_ns);
  }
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
    if (task.communicates || !Counts(task.step)) return;
    const CostId cost = CostOf(task);
    Tally& tally = Add(cost, task.duration_ns, task.launch.stack);
    if (task.op == nullptr) return;
    if (tally.type.empty()) tally.type = task.op->type;
    if (!task.op->tensors.empty()) {
      const double elements = task.op->tensors[0].elements();
      tally.elements += elements;
      tally.sizes_vary |= tally.elements != elements * static_cast<double>(tally.ns.count());
    }
    if (task.counters && !task.counters->overflow && summable_[task.device]) {
      tally.counters.cube += task.counters->cube;
      tally.counters.vector += task.counters->vector;
    }
  }

  void OnCollective(const Collective& collective) override {
    Accountant::OnCollective(collective);
    if (!Counts(collective.step)) return;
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
    if (steps_ != nullptr && !steps_->Overlaps(range.start_ns, range.end_ns)) return;
    const auto ns = static_cast<double>(ElapsedNs(range.start_ns, range.end_ns));
    const bool nests = range.kind == UserRange::Kind::kPushPop;
    Add(CostOf(range), ns, range.label.stack,
        nests ? ns - self_times_[range.thread].Of(range.start_ns, ns) : 0);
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

  void OnThreadSpan(const ThreadSpan& span) override { profile_.span_log.Add(span); }

  void OnSpan(const Span& whole) override {
    profile_.span_log.Add(whole);
    Span span = whole;
    if (const Side side = SideOf(span); side != Side::kWithin) {
      if (side == Side::kAfter || span.end_ns <= start_ns_) return;
      span.start_ns = std::max(span.start_ns, start_ns_);
    }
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
    const double ns = kind < CostKind::kExposed ? 0 : NsWithin(steps_, span);
    if (ns == 0) return;
    TimeSplit& time = capture_.devices[span.device];
    (IsIdle(kind) ? time.idle_ns : time.exposed_ns) += ns;
    Add(span.cost, ns, 0);
  }

  void OnFinish(const LossCounts& losses) override {
    Accountant::OnFinish(losses);
    for (const auto& [device, extent] : extents_) {
      capture_.devices[device].total_ns =
          NsWithin(steps_, {0, device, 0, extent.start_ns, extent.end_ns});
      capture_.work_ends_ns[device] = extent.end_ns;
    }
    for (size_t i = 0; i < kLossCount; ++i) profile_.losses.counts[i] += losses.counts[i];
    if (open_ranges_ == 0) return;
    OnNote(absl::StrCat(open_ranges_, " range(s) never ended, and are not in the table of ranges"));
  }

 private:
  static constexpr size_t kMaxSites = 100'000;

  bool Counts(StepRef step) const { return steps_ == nullptr || step.id != 0; }

  Tally& Add(CostId cost, double ns, uint64_t stack, double inner_ns = 0) {
    if (cost >= profile_.tallies.size()) profile_.tallies.resize(cost + 1);
    Tally& tally = profile_.tallies[cost];
    tally.ns.Add(ns);
    tally.self_ns += ns - inner_ns;
    tally.batches.Add(ns - inner_ns);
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
  const StepSpans* steps_;  // If not null, totals are limited to them.
  int64_t start_ns_;        // Idle time counts from here, even before the first work.
  std::optional<DeviceInfo>& counted_;
  std::map<uint32_t, bool> summable_;
  std::map<uint32_t, Period> extents_;
  absl::flat_hash_map<uint32_t, SelfTime> self_times_;  // By thread.
  uint64_t open_ranges_ = 0;
};

bool HasAttention(const Profile& profile) {
  return std::ranges::any_of(profile.Ranked(CostKind::kOperator), [&](const Amount& op) {
    const std::string name =
        absl::AsciiStrToLower(profile.costs[op.cost].name + profile.tallies[op.cost].type);
    return absl::StrContains(name, "attention") || absl::StrContains(name, "attn");
  });
}

// The flight recorder saves an overdue step, and again when it has ended.
void NoteOverlaps(std::vector<Profile::Capture>& captures) {
  std::map<std::pair<std::string, uint32_t>, size_t> latest;  // By host and process.
  for (size_t i = 0; i < captures.size(); ++i) {
    Profile::Capture& capture = captures[i];
    if (capture.info.pid == 0 || capture.ns() == 0) continue;
    const size_t other = std::exchange(
        latest.try_emplace({capture.info.host, capture.info.pid}, i).first->second, i);
    if (other == i || capture.first_ns >= captures[other].last_ns ||
        capture.last_ns <= captures[other].first_ns ||
        std::abs(ElapsedNs(capture.info.epoch_ns, captures[other].info.epoch_ns)) > kSecond) {
      continue;
    }
    capture.notes.push_back(absl::StrCat("it overlaps capture ", other,
                                         " of the same process, so what both hold counts twice"));
  }
}

}  // namespace

absl::StatusOr<Profile> MakeProfile(std::span<const Source> sources,
                                    std::string_view kept_request) {
  Profile profile{.requests = RequestLog(kept_request)};
  std::optional<DeviceInfo> counted;
  size_t unreadable = 0;
  for (const Source& source : sources) {
    profile.captures.push_back({source.name, source.form});
    ProfileBuilder builder(profile, source, counted);
    StepJudge judge(profile, profile.captures.size() - 1);
    ScopeRecorder scopes(profile.scopes);
    DeviceRecorder devices(profile, profile.captures.size() - 1, source.step_spans != nullptr);
    EventRouter router;
    for (EventSink* sink :
         std::initializer_list<EventSink*>{&builder, &judge.feed(), &judge, &scopes, &devices})
      router.Add(*sink);
    const absl::Status status = source.replay(router);
    if (status.ok()) {
      const CaptureInfo& info = profile.captures.back().info;
      profile.origin_ns = std::min(profile.origin_ns, SteadyUnixNs(info, info.start_ns));
      continue;
    }
    if (!absl::IsDataLoss(status) || ++unreadable == sources.size()) return status;
    profile.captures.back().readable = false;
    ++profile.losses[Loss::kUnreadableParts];
    builder.OnNote(Std(status.message()));
  }
  profile.span_log.Finish();
  profile.scopes.Sum();
  profile.kinds.Sort(HasAttention(profile));
  NoteOverlaps(profile.captures);
  profile.requests.Finish([&](uint32_t index) {
    const Profile::Capture& capture = profile.captures[index];
    return SteadyUnixNs(capture.info, capture.last_ns);
  });
  return profile;
}

}  // namespace aclprof::report
