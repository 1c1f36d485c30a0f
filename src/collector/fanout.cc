#include "collector/fanout.h"

#include <algorithm>

#include "base/warn.h"
#include "capture/chunk_encoder.h"
#include "collector/loss_totals.h"
#include "collector/memory_budget.h"

namespace aclprof {
namespace {

constexpr int64_t kLongestPauseNs = 10 * kSecond;
// A failure within this time of the last one doubles the pause, and is not told again.
constexpr int64_t kSameTroubleNs = 60 * kSecond;

void MissOne(Consumer& consumer) { consumer.OnMissed(0, 1); }

}  // namespace

template <typename Action>
bool Fanout::Attempt(Member& member, Action action) noexcept {
  try {
    action(*member.consumer);
    return true;
  } catch (const OverMemoryLimit& error) {
    Suspend(member, error.what());
  } catch (const std::bad_alloc&) {
    Suspend(member, "out of memory");
  } catch (const std::exception& error) {
    Suspend(member, error.what());
  }
  return false;
}

void Fanout::Suspend(Member& member, const char* why) noexcept {
  member.consumer->Suspend();
  member.suspended = true;
  const int64_t now = HostNs();
  const bool again = member.suspended_ns != 0 && now - member.suspended_ns < kSameTroubleNs;
  member.suspended_ns = now;
  member.pause_ns = again ? std::min(2 * member.pause_ns + kMillisecond, kLongestPauseNs) : 0;
  if (again) return;
  Warn({member.consumer->name(), " must start over, and counts what it loses: ", why});
}

template <typename Action, typename Missed>
void Fanout::Each(Action action, Missed missed) noexcept {
  for (Member& member : members_) {
    if (member.suspended || !Attempt(member, action)) [[unlikely]]
      missed(*member.consumer);
  }
}

template <typename Action>
void Fanout::Each(Action action) noexcept {
  Each(action, [](Consumer&) {});
}

void Fanout::Add(Consumer& consumer) {
  ReplayContext(consumer);
  ReplayAnchors(consumer);
  members_.push_back({&consumer});
}

void Fanout::Remove(Consumer& consumer) noexcept {
  std::erase_if(members_, [&](const Member& member) { return member.consumer == &consumer; });
}

bool Fanout::is_urgent() const {
  return std::ranges::any_of(members_, &Consumer::is_urgent, &Member::consumer);
}

void Fanout::Call(Consumer& consumer, absl::FunctionRef<void()> call) noexcept {
  const auto member = std::ranges::find(members_, &consumer, &Member::consumer);
  if (member != members_.end() && !member->suspended) Attempt(*member, [&](Consumer&) { call(); });
}

void Fanout::ResumeDue(int64_t now_ns) noexcept {
  for (Member& member : members_) {
    if (!member.suspended || now_ns < member.suspended_ns + member.pause_ns) continue;
    member.suspended = !Attempt(member, [&](Consumer& consumer) {
      consumer.Resume();
      ReplayContext(consumer);
      ReplayAnchors(consumer);
    });
  }
}

void Fanout::ReplayContext(RecordSink& sink) const {
  for (const auto& [id, device] : devices_) sink.OnDevice(device);
  for (const std::string& note : notes_) sink.OnNote(note);
  ProcessDictionary::Get().ReplayUpTo(dictionary_position, sink);
}

void Fanout::ReplayAnchors(RecordSink& sink) const {
  for (const Anchors& anchors : anchors_) {
    for (const ClockAnchor& anchor : std::span(anchors.latest).last(anchors.count)) {
      sink.OnAnchor(anchor);
    }
  }
}

void Fanout::OnPageRead(const PageMark& mark, size_t new_bytes) noexcept {
  for (Member& member : members_) {
    Attempt(member, [&](Consumer& to) { to.OnPageRead(mark, new_bytes); });
  }
}

void Fanout::OnForgotten(const ReportLog& reports) noexcept {
  Each([&](Consumer& to) { to.OnForgotten(reports); });
}

int64_t Fanout::OnPass(int64_t now_ns) noexcept {
  int64_t delay = Consumer::kIdleDelayNs;
  Each([&](Consumer& to) { delay = std::min(delay, to.OnPass(now_ns)); });
  return delay;
}

void Fanout::OnDevice(const DeviceInfo& device) {
  devices_.insert_or_assign(device.id, DeviceInfo(device));
  Each([&](Consumer& to) { to.OnDevice(device); });
}

void Fanout::OnNote(std::string_view note) {
  if (notes_.emplace(note).second) Each([&](Consumer& to) { to.OnNote(note); });
}

void Fanout::OnAnchor(const ClockAnchor& anchor) {
  Anchors& anchors = anchors_.at(anchor.clock);
  *std::shift_left(anchors.latest.begin(), anchors.latest.end(), 1) = anchor;
  anchors.count = std::min(anchors.count + 1, kAnchorsKept);
  Each([&](Consumer& to) { to.OnAnchor(anchor); });
}

void Fanout::OnString(uint64_t id, std::string_view text) {
  Each([&](Consumer& to) { to.OnString(id, text); });
}

void Fanout::OnTypeName(uint16_t level, uint32_t type, std::string_view name) {
  Each([&](Consumer& to) { to.OnTypeName(level, type, name); });
}

void Fanout::OnCallStack(const CallStack& stack) {
  Each([&](Consumer& to) { to.OnCallStack(stack); });
}

void Fanout::OnReport(ReportKind kind, bool persistent, Bytes record) {
  Each([&](Consumer& to) { to.OnReport(kind, persistent, record); },
       [&](Consumer& to) { to.OnMissed(0, persistent ? 0 : 1); });
}

void Fanout::OnChannel(uint32_t device, ChannelId channel, Bytes records) {
  Each([&](Consumer& to) { to.OnChannel(device, channel, records); },
       [&](Consumer& to) {
         const auto known = devices_.find(device);
         to.OnMissed(0,
                     known != devices_.end() ? CountRecords(known->second, channel, records) : 0);
       });
}

void Fanout::OnFinishedTask(const FinishedTask& task) {
  Each([&](Consumer& to) { to.OnFinishedTask(task); }, MissOne);
}

void Fanout::OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                      std::span<const Label> labels) {
  Each([&](Consumer& to) { to.OnStamps(thread, stamps, labels); },
       [&](Consumer& to) {
         to.OnMissed(std::ranges::count_if(stamps, IsOpening, &Stamp::kind), 0);
       });
}

void Fanout::OnHostSample(const HostSample& sample) {
  Each([&](Consumer& to) { to.OnHostSample(sample); }, MissOne);
}

void Fanout::OnThreadSpan(const ThreadSpan& span) {
  Each([&](Consumer& to) { to.OnThreadSpan(span); });
}

void Fanout::OnLoss(Loss cause, uint64_t count) {
  g_loss_totals.Add(cause, count);
  Each([&](Consumer& to) { to.OnLoss(cause, count); });
}

void Fanout::OnProgress(int64_t host_ns) {
  Each([&](Consumer& to) { to.OnProgress(host_ns); });
}

}  // namespace aclprof
