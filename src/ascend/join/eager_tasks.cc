#include "ascend/join/eager_tasks.h"

namespace aclprof {
namespace {

constexpr int64_t kLap = 1 << 16;

// How far `id` lies ahead of task `number`: from 0 to a lap less one.
int64_t Ahead(uint16_t id, int64_t number) { return (id - number) & (kLap - 1); }

}  // namespace

int64_t EagerTasks::Number(uint16_t id, uint64_t time, uint32_t thread) {
  // A thread can take an id and be overtaken by this many of the others' before it reports.
  constexpr int64_t kMaxOvertaken = 4096;
  if (time < restart_time_) {
    return before_restart_.number + static_cast<int16_t>(Ahead(id, before_restart_.number));
  }
  int64_t number = first_batch_ * kLap + id;
  if (latest_) {
    const int64_t ahead = Ahead(id, latest_->number);
    number = latest_->number + (ahead == 0 && time > latest_->time ? kLap : ahead);
    if (thread != latest_->thread || time < latest_->time) {
      shared_ = true;
      const bool behind =
          kLap - ahead <= (time < latest_->time ? kLap - kMaxOvertaken : kMaxOvertaken);
      if (behind) return number - kLap;
    }
  }
  latest_ = Position{number, time, thread};
  return number;
}

void EagerTasks::Restart(uint64_t time) {
  if (!latest_) return;
  before_restart_ = *latest_;
  restart_time_ = time;
  first_batch_ = latest_->number / kLap + 1;
  latest_.reset();
  shared_ = false;
}

HostTask* EagerTasks::Find(const Sighting& sighting) {
  if (tasks_.empty()) return nullptr;
  const bool jumped = cursor_ && Ahead(sighting.id, *cursor_ + 1) >= kMaxStep;
  HostTask* task = FirstCandidate(sighting.id, jumped);
  // A device cannot start a task whose id has been launched again, so after a jump the latest
  // launch is the one. Without a jump that proves nothing: a simulated device's clock can run far
  // ahead.
  while (task != nullptr && tasks_.back().number >= task->number + kLap) {
    HostTask* next = At(task->number + kLap);
    if (next == nullptr || next->launch.host_ns > sighting.latest_launch_ns) break;
    const bool same_stream = task->batch() >= first_batch_;
    if (!(jumped && same_stream) && next->batch() > sighting.flips) break;
    task = next;
  }
  return task;
}

HostTask* EagerTasks::FirstCandidate(uint16_t id, bool jumped) {
  HostTask& front = tasks_.front();
  if (front.id() == id) return &front;
  // Ids behind the first launch are work that was queued before the capture.
  if (!cursor_) return At(front.number + static_cast<int16_t>(Ahead(id, front.number)));
  const int64_t next = *cursor_ + 1 + Ahead(id, *cursor_ + 1);
  HostTask* task = At(next);
  return task == nullptr && jumped ? At(next + kLap) : task;
}

HostTask* EagerTasks::At(int64_t number) {
  const std::span<HostTask> from = tasks_.From(number);
  return !from.empty() && from[0].number == number ? from.data() : nullptr;
}

bool EagerTasks::Passed(uint16_t id) {
  return !shared_ && !tasks_.empty() && static_cast<int16_t>(Ahead(id, tasks_.back().number)) < 0;
}

bool EagerTasks::IsBeforeFirst(uint16_t id) const {
  return !cursor_ && !tasks_.empty() && static_cast<int16_t>(Ahead(id, tasks_.front().number)) < 0;
}

bool EagerTasks::IsAfterLast(uint16_t id) const {
  return cursor_ && tasks_.empty() && Ahead(id, *cursor_ + 1) < kMaxStep;
}

void EagerTasks::MoveTo(uint16_t id, std::optional<int64_t> number) {
  if (number) {
    cursor_ = number;
  } else if (cursor_ && Ahead(id, *cursor_ + 1) < kMaxStep) {
    *cursor_ += 1 + Ahead(id, *cursor_ + 1);
  }
}

}  // namespace aclprof
