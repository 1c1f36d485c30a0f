#pragma once

#include <deque>
#include <vector>

#include "analysis/steps/clock_offset.h"
#include "analysis/steps/overlap.h"
#include "analysis/steps/steps.h"

namespace aclprof {

// Takes one device's finished tasks and collectives to the sink: at once, or when ordered by way of
// a buffer that sorts them, after which they can be counted into steps and the overlap analysis.
class DeviceOutput {
 public:
  // Past this many, the earliest are given although something earlier may still come.
  static constexpr size_t kMaxHeld = 1 << 16;

  DeviceOutput(uint32_t device, Context& context, Steps& steps)
      : device_(device), context_(context), steps_(steps), overlap_(device, context.sink) {}

  // Work that ends earlier is left out: the vendor's collector also records a warm-up.
  void StartAt(int64_t ns) { start_ns_ = ns; }

  void Add(const Task& task);
  void Add(Collective&& collective);

  // Nothing more will start before `certain_ns`, and it is unlikely before `likely_ns`.
  void Release(int64_t certain_ns, int64_t likely_ns);
  void Finish();

  bool crowded() const { return order_.size() > kMaxHeld / 4; }
  bool full() const { return order_.size() > kMaxHeld; }

 private:
  // Storage that is reused and never moved.
  template <typename T>
  class Slots {
   public:
    template <typename U>
    T* Put(U&& item) {
      if (free_.empty()) return &items_.emplace_back(std::forward<U>(item));
      T* slot = free_.back();
      free_.pop_back();
      *slot = std::forward<U>(item);
      return slot;
    }
    void Free(T* slot) { free_.push_back(slot); }

   private:
    std::deque<T> items_;
    std::vector<T*> free_;
  };

  struct Held {
    int64_t start_ns;
    Task* task;  // One of the two.
    Collective* collective;
  };

  void Give(Task& task);
  void Give(Collective& collective);
  template <typename Event>
  void Count(Event& event, Steps::Work::Kind kind);

  uint32_t device_;
  Context& context_;
  Steps& steps_;
  int64_t start_ns_ = INT64_MIN;
  Overlap overlap_;
  ClockOffset clock_offset_;
  Slots<Task> tasks_;
  Slots<Collective> collectives_;
  SortedQueue<Held, &Held::start_ns> order_;
  std::optional<Launch> graph_launch_;  // Of the latest task that ran a graph.
};

}  // namespace aclprof
