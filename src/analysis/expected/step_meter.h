#pragma once

#include <map>

#include "analysis/coverage.h"
#include "analysis/expected/step_work.h"
#include "analysis/queue.h"

namespace aclprof {

// The name of a step without its digits, which often number it.
std::string LabelOf(const Step& step);

// What can be told from one step alone: its phase, or else its label, or else "step".
std::string KindOf(const StepWork& work);

uint64_t NameKey(std::string_view name);  // As in OperatorWork::name.

// Stands for a request's id. It is never 0.
uint64_t RequestKey(std::string_view id);

// Adds up each step's work. It keeps nothing that an event points to.
class StepMeter {
 public:
  // An operator's task, or a collective.
  struct Item {
    uint32_t device;
    Phase phase;  // As its name suggests.
    int64_t start_ns;
    int64_t end_ns;
    OperatorWork work;
    std::optional<Rendezvous> rendezvous;  // Of a collective.
  };

  static bool Takes(const Task& task) { return task.op != nullptr && !task.communicates; }
  Item ItemOf(const Task& task);
  static Item ItemOf(const Collective& collective);

  // Each device's in order of start. `step` is a Step::id, or 0 for work outside every step.
  void Add(uint64_t step, const Item& item);
  void OnRequest(const RequestEvent& event);
  void OnThreadSpan(const ThreadSpan& span);

  // After all of its work. Each device's come in order of start.
  StepWork Finish(const Step& step);

 private:
  static constexpr size_t kMaxQueued = 1 << 15;

  struct Described {
    uint32_t id = kUnset;
    Phase phase = Phase::kUnknown;
    OperatorWork work;
  };
  struct Unfinished {
    StepWork work;
    Coverage computing;
    Coverage either;
    int64_t other_work_until_ns = INT64_MIN;  // When its first work began.
  };
  struct Lane {  // A device, or without one a thread.
    std::optional<int64_t> step_end_ns;
    int64_t closed_ns = INT64_MIN;
    int64_t work_end_ns = INT64_MIN;
    double size = 0;
    double computing_ns = 0;
  };
  struct Served {
    int64_t host_ns;
    int64_t known_since_ns;  // The request.
    uint32_t thread;
    StepLoad::Request request;  // Its id is 0 if only the load was declared.
  };

  static void MergeOperators(CountedVector<OperatorWork>& operators);
  // Returns since when any of its requests had been known.
  int64_t AddLoad(StepWork& work, int64_t after_ns);
  double HeldUpNs(uint32_t thread, int64_t start_ns, int64_t end_ns);

  CountedVector<Described> described_;  // Direct-mapped by Operator::id.
  std::map<std::pair<uint64_t, uint32_t>, Unfinished> unfinished_;  // By step and device.
  std::map<std::pair<uint32_t, uint32_t>, Lane> lanes_;             // By device and thread.
  CountedMap<uint64_t, int64_t> requests_;  // Since when each has been known, by its key.
  SortedQueue<Served, &Served::host_ns> served_;
  SortedQueue<ThreadSpan, &ThreadSpan::end_ns> held_up_;
  bool has_work_ = false;
  int64_t empty_step_ns_ = INT64_MIN;  // When the latest began.
};

}  // namespace aclprof
