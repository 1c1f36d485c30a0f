#include "ascend/join/device/execution.h"

namespace aclprof {

std::vector<Execution>::iterator Executions::Find(const Execution& record) {
  return std::find_if(running_.begin(), running_.end(), [&](const Execution& running) {
    return running.full_id() == record.full_id() && running.context == record.context &&
           running.thread == record.thread;
  });
}

void Executions::Start(const Execution& record, LossCounts& losses) {
  // Real devices log starts that never end, such as those of a loop's branch. The last one counts.
  auto stale = Find(record);
  if (stale == running_.end() && running_.size() == kMaxRunning) stale = running_.begin();
  if (stale != running_.end()) {
    running_.erase(stale);
    ++losses[Loss::kUnpairedTaskRecords];
  }
  running_.push_back(record);
  has_started_ |= record.whole();
  for (Execution& other : running_) {
    if (other.id != record.id || other.whole() == record.whole()) continue;
    (record.whole() ? running_.back() : other).has_subtasks = true;
  }
}

bool Executions::End(const Execution& record, LossCounts& losses) {
  const auto found = Find(record);
  if (found == running_.end() || found->start > record.end) return false;
  Execution execution = *found;
  execution.end = record.end;
  execution.since = record.since;
  ended_.Push(execution);
  running_.erase(found);
  if (!record.whole() || running_.empty()) return true;
  // A stream runs one task at a time, so whatever started before this one has lost its end.
  losses[Loss::kUnpairedTaskRecords] += std::erase_if(running_, [&](const Execution& other) {
    return other.id != execution.id && other.start < execution.start;
  });
  return true;
}

bool Executions::HasSubtasksLeft(const Execution& task) const {
  return std::any_of(running_.begin(), running_.end(), [&](const Execution& other) {
    return other.id == task.id && !other.whole() && other.start <= task.end;
  });
}

uint64_t Executions::EarliestStart() {
  uint64_t earliest = running_.empty() ? UINT64_MAX : running_.front().start;
  // Nothing after the first whole task started before it.
  for (const Execution& execution : ended_.items()) {
    earliest = std::min(earliest, execution.start);
    if (execution.whole()) break;
  }
  return earliest;
}

}  // namespace aclprof
