#pragma once

#include <vector>

#include "analysis/queue.h"
#include "analysis/wait_clock.h"
#include "ascend/layout/reporter.h"
#include "records/loss.h"

namespace aclprof {

// One run of a task or a subtask, as the device logged it.
struct Execution {
  static constexpr uint8_t kNoType = 0xFF;

  uint64_t start = 0;  // In device ticks.
  uint64_t end = 0;
  uint32_t context = kNoContext;
  uint16_t id = 0;
  uint16_t id_high = 0;    // The upper half of a serial number.
  uint16_t thread = 0;     // FFTS can run one context several times at once.
  uint8_t type = kNoType;  // The SQE type, or a subtask's type.
  bool has_subtasks = false;
  WaitClock::Time since = 0;

  uint32_t full_id() const { return uint32_t{id_high} << 16 | id; }
  bool whole() const { return context == kNoContext; }
};

// Pairs one stream's start and end records.
class Executions {
 public:
  // Each takes its time from its own field of `record`.
  void Start(const Execution& record, LossCounts& losses);
  // False if it has no start.
  bool End(const Execution& record, LossCounts& losses);

  // The earliest start of anything running or queued here; UINT64_MAX if there is nothing.
  uint64_t EarliestStart();
  size_t running() const { return running_.size(); }
  bool has_started() const { return has_started_; }  // Any whole task, ever.
  // Whether a part of this task that began within it has yet to end.
  bool HasSubtasksLeft(const Execution& task) const;

  Queue<Execution>& ended() { return ended_; }

 private:
  static constexpr size_t kMaxRunning = 1024;

  std::vector<Execution>::iterator Find(const Execution& record);

  std::vector<Execution> running_;  // In order of start.
  Queue<Execution> ended_;          // In order of end, so subtasks precede their task.
  bool has_started_ = false;
};

}  // namespace aclprof
