#include "sim/device/engine.h"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <csignal>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "records/ids.h"

namespace aclprof::sim {
namespace {

constexpr Nanos kTick = 400 * kMicrosecond;
constexpr Nanos kLaunchLatency = 2 * kMicrosecond;
constexpr int kMomentsPerSend = 64;

// SplitMix64, as a number in [-1, 1).
double Noise(uint64_t x) {
  x *= 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return static_cast<double>(static_cast<int64_t>(x ^ x >> 31)) * 0x1p-63;
}

void WaitUntil(std::condition_variable& wake, std::unique_lock<std::mutex>& lock, Nanos time) {
  if (time == kNever) return wake.wait(lock);
  wake.wait_for(lock, std::chrono::nanoseconds(time - HostNs()));
}

// A send meets a receive. Those two may differ in nothing else.
bool Match(const Announcement& a, const Announcement& b) {
  constexpr uint32_t kSend = 6;
  return a.devices == b.devices && a.count == b.count &&
         (a.command >= kSend ? (a.command ^ b.command) == 1 : a.command == b.command);
}

}  // namespace

Engine::Engine(const Settings& settings)
    : settings_(settings), channels_(settings, [this] {
        const std::lock_guard lock(inbox_mutex_);
        WakePump(0);
      }) {
  for (uint32_t id = 0; id < settings.devices.size(); ++id) {
    devices_.push_back({id, Recorder(settings, id, channels_)});
  }
}

absl::Status Engine::JoinCluster() {
  if (settings_.cluster.empty()) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(cluster_,
                   Cluster::Join(settings_.cluster, [this] { const Session session(*this); }));
  return absl::OkStatus();
}

void Engine::Submit(Queue& queue, std::vector<Work>& work, Nanos now) {
  const std::lock_guard lock(inbox_mutex_);
  for (Work& item : work) inbox_.emplace_back(&queue, Queue::Entry{std::move(item), now});
  work.clear();
  ++submissions_;
  WakePump(now + kTick);
}

absl::Status Engine::Wait(Device& device, const Signal& signal) {
  std::unique_lock lock(mutex_);
  for (Advance();; Advance()) {
    const bool retired = moments_.empty() || moments_.front().time > signal.time;
    if (signal.known() && retired && (!settings_.paced || signal.time <= HostNs())) break;
    WaitUntil(progressed_, lock, settings_.paced ? signal.time : kNever);
  }
  device.lead = std::max(device.lead, signal.time - HostNs());
  return std::exchange(device.failure, absl::OkStatus());
}

Engine::Session::Session(Engine& engine) : engine(engine) {
  engine.mutex_.lock();
  engine.Advance();
}

Engine::Session::~Session() {
  for (Device& device : engine.devices_) device.recorder.Send();
  const Nanos due = engine.NextDue();
  engine.mutex_.unlock();
  if (due == kNever) return;
  const std::lock_guard lock(engine.inbox_mutex_);
  engine.WakePump(due);
}

void Engine::Advance() {
  const Nanos now = HostNs();
  TakeInbox();
  const uint64_t finished_before = finished_;
  if (cluster_ != nullptr) {
    for (const Announcement& news : cluster_->TakeNews()) Enter(nullptr, news);
  }
  ExpireCollectives(now);
  for (bool progress = true; progress;) {
    progress = false;
    for (Queue* queue : busy_) progress |= Schedule(*queue);
  }
  std::erase_if(busy_, [](const Queue* queue) { return queue->entries_.empty(); });
  const size_t unretired = moments_.size();
  Retire(now);
  // A paced waiter sleeps until its own time, once that is known. An unpaced one waits for room.
  const bool made_room = !settings_.paced && moments_.size() != unretired;
  if (finished_ != finished_before || made_room) progressed_.notify_all();
}

// ---- Scheduling ----

void Engine::TakeInbox() {
  {
    const std::lock_guard lock(inbox_mutex_);
    taken_.swap(inbox_);
  }
  for (auto& [queue, entry] : taken_) {
    if (queue->entries_.empty()) busy_.push_back(queue);
    entry.submitted += queue->device_.lead;
    queue->entries_.push_back(std::move(entry));
  }
  taken_.clear();
}

// Returns whether anything left the queue or reached a collective.
bool Engine::Schedule(Queue& queue) {
  bool progress = false;
  for (; !queue.entries_.empty() && !queue.waits_for_peers_; progress = true) {
    const auto& [work, submitted] = queue.entries_.front();
    if (work.wait != nullptr && !work.wait->known()) break;
    const Nanos awaited = work.wait != nullptr ? work.wait->time : 0;
    const Task* task = work.launch.task.get();
    if (task == nullptr) {
      const Nanos time = std::max({queue.free_at_, submitted, awaited});
      Finish(queue, time, time);
      continue;
    }
    // A task whose job is to wait has started while it does so.
    const bool is_wait = task->type.sqe == Sqe::kEventWait || task->type.sqe == Sqe::kNotifyWait;
    const Nanos start =
        std::max({queue.free_at_, submitted + kLaunchLatency, is_wait ? 0 : awaited}) + task->idle;
    if (task->collective != nullptr) {
      Arrive(queue, start);
    } else {
      Finish(queue, start, std::max(start, awaited) + Duration(queue, work.launch));
    }
  }
  return progress;
}

Nanos Engine::Duration(Queue& queue, const Launch& launch) const {
  const Task& task = *launch.task;
  if (!task.is_operator) return task.duration;
  const Device& device = queue.device_;
  double factor = settings_.devices[device.id].slowdown;
  if (task.on_cores()) factor *= static_cast<double>(settings_.chip.mhz) / device.recorder.mhz();
  if (settings_.jitter != 0) {
    const uint64_t stream = uint64_t{device.id} << 56 | uint64_t{launch.id.stream} << 40;
    const uint64_t draw = settings_.seed * 0xD1342543DE82EF95 + stream + ++queue.kernels_;
    factor *= 1 + settings_.jitter * Noise(draw);
  }
  return static_cast<Nanos>(static_cast<double>(task.duration) * factor);
}

// Takes the front entry off the queue.
void Engine::Finish(Queue& queue, Nanos start, Nanos end) {
  Work& work = queue.entries_.front().work;
  queue.free_at_ = end;
  if (work.signal != nullptr) work.signal->time = end;
  if (work.launch.task != nullptr) Plan(queue.device_, {std::move(work.launch), start, end});
  queue.entries_.pop_front();
  ++finished_;
}

void Engine::Plan(Device& device, Span span) {
  moments_.push_back({span.start, spans_planned_++, false, &device, std::move(span)});
  std::push_heap(moments_.begin(), moments_.end());
}

// ---- Collectives ----

void Engine::Arrive(Queue& queue, Nanos start) {
  const Collective& plan = *queue.entries_.front().work.launch.task->collective;
  if (plan.devices.size() == 1) return RunCollective(queue, {start});
  Announcement what{StringId(plan.group), 0, plan.info.count, start, plan.command,
                    queue.device_.id};
  for (const uint32_t device : plan.devices) what.devices |= uint64_t{1} << device;
  if (cluster_ != nullptr) cluster_->Announce(what);
  queue.waits_for_peers_ = true;
  Enter(&queue, what);
}

void Engine::Enter(Queue* queue, const Announcement& what) {
  Group& group = groups_[what.group];
  group[what.device].push_back({queue, what, HostNs() + settings_.collective_timeout});
  std::map<uint32_t, Arrival> ranks;
  // Asking enters each rank in the group, so that a timeout can name it.
  for (uint32_t device = 0; device < kMaxDevices; ++device) {
    if ((what.devices >> device & 1) == 0 || group[device].empty()) continue;
    ranks.emplace(device, group[device].front());
  }
  if (std::ssize(ranks) != std::popcount(what.devices)) return;
  bool match = true;
  for (const auto& [device, rank] : ranks) {
    group[device].pop_front();
    match &= device == what.device || Match(what, rank.what);
  }
  for (const auto& [device, rank] : ranks) {
    if (rank.queue == nullptr) continue;
    rank.queue->waits_for_peers_ = false;
    if (!match) {
      FailCollective(rank, "the ranks of its group are not all in the same collective");
      continue;
    }
    std::vector<Nanos> starts;
    for (const uint32_t peer : rank.queue->entries_.front().work.launch.task->collective->devices) {
      starts.push_back(ranks.at(peer).what.start);
    }
    RunCollective(*rank.queue, starts);
  }
}

void Engine::RunCollective(Queue& queue, const std::vector<Nanos>& starts) {
  Launch& launch = queue.entries_.front().work.launch;
  const Collective& plan = *launch.task->collective;
  const Nanos start = starts[plan.rank];
  std::vector<Nanos> planes(plan.planes, start);
  std::vector<Span> spans;
  for (const Collective::Part& part : plan.parts) {
    Nanos& clock = planes[part.info.plane];
    const Nanos begin = clock;
    if (part.awaits >= 0) clock = std::max(clock, starts[part.awaits]);
    if (part.awaits == Collective::kOwnPlanes)
      clock = *std::max_element(planes.begin(), planes.end());
    clock += part.duration;
    spans.push_back({launch, begin, clock, static_cast<int>(spans.size())});
  }
  if (plan.mode == Collective::Mode::kTasks) launch = {};  // It is nothing but its parts.
  Finish(queue, start, planes.front());
  for (Span& span : spans) Plan(queue.device_, std::move(span));
}

void Engine::ExpireCollectives(Nanos now) {
  const auto is_late = [&](const Group::value_type& rank) {
    return !rank.second.empty() && rank.second.front().deadline <= now;
  };
  for (auto& [id, group] : groups_) {
    if (std::none_of(group.begin(), group.end(), is_late)) continue;
    std::string absent;
    for (const auto& [device, arrivals] : group) {
      if (arrivals.empty()) absl::StrAppend(&absent, absent.empty() ? "" : ", ", device);
    }
    for (auto& [device, arrivals] : group) {
      for (; !arrivals.empty() && arrivals.front().deadline <= now; arrivals.pop_front()) {
        const Queue* queue = arrivals.front().queue;
        if (queue == nullptr) continue;
        const std::string& name = queue->entries_.front().work.launch.task->collective->group;
        FailCollective(arrivals.front(),
                       absl::StrCat("device ", absent, " of group \"", name,
                                    "\" did not join it within ACLSIM_HCCL_TIMEOUT"));
      }
    }
  }
}

void Engine::FailCollective(const Arrival& arrival, const std::string& problem) {
  Queue& queue = *arrival.queue;
  const Launch launch = std::move(queue.entries_.front().work.launch);
  queue.device_.failure.Update(absl::AbortedError(absl::StrCat(launch.task->label, ": ", problem)));
  queue.waits_for_peers_ = false;
  Finish(queue, arrival.what.start, std::max(arrival.what.start, queue.device_.Now()));
}

// ---- Retiring ----

void Engine::Retire(Nanos now) {
  for (bool more = true; more && !channels_.crowded();) {
    for (int i = 0; more && i < kMomentsPerSend; ++i) more = RetireOne(now);
    for (Device& device : devices_) device.recorder.Send();
  }
}

bool Engine::RetireOne(Nanos now) {
  if (moments_.empty() || (settings_.paced && moments_.front().time > now)) {
    for (Device& device : devices_) {
      const Nanos due = device.recorder.sample_due();
      if (due > now + device.lead) continue;
      device.recorder.Sample(due);
      return true;
    }
    return false;
  }
  Recorder& recorder = moments_.front().device->recorder;
  if (recorder.sample_due() <= moments_.front().time) {
    recorder.Sample(recorder.sample_due());
    return true;
  }
  std::pop_heap(moments_.begin(), moments_.end());
  Moment& moment = moments_.back();
  if (std::exchange(moment.is_end, true)) {
    recorder.End(moment.span);
    moments_.pop_back();
  } else {
    recorder.Begin(moment.span);
    if (!recorder.system().probes().empty() || moment.span.part != Span::kWhole) {
      SystemLoad::AddWork(moment.span, moment.device->id, [&](uint32_t id) -> SystemLoad& {
        return devices_[id].recorder.system().load();
      });
    }
    moment.time = moment.span.end;
    // A collective ends on the tick of its last part, and must be logged after it.
    const Collective* plan = moment.span.launch.task->collective.get();
    if (plan != nullptr && moment.span.part == Span::kWhole) moment.order += plan->parts.size() + 1;
    std::push_heap(moments_.begin(), moments_.end());
  }
  return true;
}

// When, on the host's clock, there is next something to do without anyone asking.
Nanos Engine::NextDue() const {
  Nanos due = kNever;
  for (const auto& [id, group] : groups_) {
    for (const auto& [device, arrivals] : group) {
      if (!arrivals.empty()) due = std::min(due, arrivals.front().deadline);
    }
  }
  if (channels_.crowded()) return due;
  if (!moments_.empty()) due = std::min(due, settings_.paced ? moments_.front().time : 0);
  for (const Device& device : devices_) {
    const Nanos sample = device.recorder.sample_due();
    if (sample != kNever) due = std::min(due, sample - device.lead);
  }
  return due;
}

// ---- The pump ----

// Under the inbox's lock.
void Engine::WakePump(Nanos due) {
  if (due >= pump_due_) return;
  pump_due_ = due;
  if (std::exchange(pump_started_, true)) return pump_wake_.notify_one();
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread(&Engine::Pump, this).detach();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

// While launches keep coming, the pump stays due within a tick, so that none of them has to wake
// it.
void Engine::Pump() {
  pthread_setname_np(pthread_self(), "aclsim");
  std::unique_lock inbox(inbox_mutex_);
  for (uint64_t seen = 0;;) {
    while (pump_due_ > HostNs()) WaitUntil(pump_wake_, inbox, pump_due_);
    const Nanos next_tick = HostNs() + kTick;
    pump_due_ = std::exchange(seen, submissions_) != submissions_ ? next_tick : kNever;
    inbox.unlock();
    std::unique_lock lock(mutex_);
    Advance();
    const Nanos due = std::max(NextDue(), next_tick);
    lock.unlock();
    inbox.lock();
    pump_due_ = std::min(pump_due_, due);
  }
}

}  // namespace aclprof::sim
