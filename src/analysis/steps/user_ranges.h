#pragma once

#include <string>
#include <vector>

#include "analysis/steps/cpu_tasks.h"
#include "analysis/steps/steps.h"
#include "base/memory.h"

namespace aclprof {

// Pairs the user's stamps into ranges, and adds the times of their marks on a device.
class UserRanges {
 public:
  // Past these, a range is given as open, or without its marks, to make room.
  static constexpr size_t kMaxDepth = 4096;
  static constexpr size_t kMaxStarted = 1 << 14;
  static constexpr size_t kMaxThreads = 1 << 14;  // With a pushed range open.

  UserRanges(Context& context, Steps& steps, CpuTasks& cpu_tasks)
      : context_(context), steps_(steps), cpu_tasks_(cpu_tasks) {}

  void OnStamp(uint32_t thread, const Stamp& stamp, const Label& label);
  void OnDeviceMark(uint64_t index, bool range_edge, uint32_t device, uint32_t stream,
                    int64_t host_ns);
  // Marks have been queued on some stream, so ranges may have them.
  void ExpectDeviceMarks() { marks_expected_ = true; }

  void ForEachOpen(absl::FunctionRef<void(const UserRange&)> visit);

  void Release();
  void Finish(int64_t host_ns);

 private:
  // A range that owns its message.
  struct Kept {
    // Its views point into `message`, until this is moved.
    const UserRange& View();

    UserRange range;
    std::basic_string<char, std::char_traits<char>, CountingAllocator<char, MemoryUse::kAnalysis>>
        message;
    bool in_step = false;  // It is a step, or is pushed inside one.
  };
  // Entries above `size` keep their strings' memory for the next push.
  struct Stack {
    CountedVector<Kept> entries;
    size_t size = 0;
  };
  // Whichever part of a started range or a stream mark has come so far.
  struct Partial {
    Kept kept;
    bool started = false;
    bool stopped = false;
    int marks = 0;
    uint64_t change = 0;
  };
  using Key = std::pair<UserRange::Kind, uint32_t>;
  struct Arrival {
    Key key;
    uint64_t change;
    WaitClock::Time since;
  };

  void OnMark(uint32_t thread, const Label& label, int64_t ns);
  bool IsStep(const UserRange& range, bool in_step) const;
  void Open(Kept& kept, UserRange::Kind kind, uint32_t thread, const Label& label, int64_t ns,
            bool in_step = false);
  void Close(Kept& kept, uint32_t thread, int64_t ns, bool open);
  void Give(Kept& kept);
  Steps::Key StepKey(const UserRange& range) const;

  void Push(uint32_t thread, uint32_t depth, const Label& label, int64_t ns);
  void Pop(uint32_t thread, uint32_t depth, int64_t ns);
  void Unwind(Stack& stack, size_t size, int64_t ns);
  // Keeps at most this many: those whose innermost range is the latest.
  void ForgetThreads(size_t keep);

  Partial& PartialOf(Key key);
  void Settle(Key key, Partial& partial);
  bool IsCurrent(const Arrival& arrival) const;
  void Enqueue(Queue<Arrival>& queue, const Arrival& arrival);
  void AbandonFirst(Queue<Arrival>& queue);

  Context& context_;
  Steps& steps_;
  CpuTasks& cpu_tasks_;
  int64_t latest_ns_ = -Context::kEndOfTime;
  bool marks_expected_ = false;
  CountedMap<uint32_t, Stack> stacks_;  // By thread.
  size_t threads_in_ranges_ = 0;        // When idle ones were last forgotten.
  CountedMap<Key, Partial> partials_;
  // Of partials_, oldest first. Entries whose Partial has changed since are skipped.
  Queue<Arrival> running_;  // Started and not stopped, which can last any time.
  Queue<Arrival> waiting_;  // For their start, or for marks.
  uint64_t changes_ = 0;
};

}  // namespace aclprof
