#pragma once

#include <map>
#include <vector>

#include "analysis/context.h"
#include "analysis/coverage.h"
#include "analysis/queue.h"

namespace aclprof {

// Follows steps from their edges and, when ordered, gives each the work that belongs to it: for a
// step marked on a device what starts within it, and for a step on the host what it launched.
class Steps {
 public:
  // Names one step for Begin and End.
  struct Key {
    Step::Source source;
    uint32_t device = kNoDevice;  // Unless it was marked on one.
    uint32_t model = kNoModel;
    uint32_t thread = 0;
    uint64_t index = 0;  // The marks' own; for a host step, anything that tells nested ones apart.
    bool operator==(const Key&) const = default;
  };

  struct Work {
    enum class Kind : uint8_t { kOther, kComputing, kCommunication, kReceive };
    Kind kind;
    uint32_t device;
    uint32_t model;
    uint32_t thread;
    int64_t launch_ns;
    int64_t start_ns;
    int64_t end_ns;
  };

  explicit Steps(Context& context) : context_(context) {}

  // A step that is `given` brings its own number. Other host steps are counted.
  void Begin(const Key& key, int64_t host_ns, std::string_view name = {},
             const Step* given = nullptr);
  void End(const Key& key, int64_t host_ns);

  uint64_t Latest(Step::Source source) const { return latest_ids_[static_cast<size_t>(source)]; }

  void ForEachOpen(absl::FunctionRef<void(const Step&)> visit);

  // In order of start on each device.
  StepRef Add(const Work& work);
  // No more work of this device will start before `host_ns`.
  void Reach(uint32_t device, int64_t host_ns);
  // Gives the host steps that every device has left behind, and those that ended before
  // `settled_ns`. When flushing, it gives all that have ended.
  void ReleaseHostSteps(int64_t settled_ns = INT64_MIN);

 private:
  static constexpr size_t kMaxPending = 1 << 16;
  static constexpr size_t kMaxConcurrent = 64;

  struct Share {  // One device's part of a step.
    uint32_t device;
    Coverage computing;
    Coverage communication;
    Coverage either;
    int64_t bubble_ns = 0;
    int64_t end_ns = 0;
  };
  struct Window {
    Key key;
    Step step;
    bool numbered = true;
    std::vector<Share> shares;
  };
  static int64_t StartOf(const Window& window) { return window.step.start_ns; }
  using Windows = SortedQueue<Window, &StartOf>;

  Window* Find(const Work& work);
  void Number(Windows& windows, Window& last);
  bool IsLeftBehind(Windows& windows) const;
  void ReleaseFirst(Windows& windows);

  Context& context_;
  Step::Source source_ = Step::Source::kUserRange;
  uint64_t next_id_ = 1;
  std::array<uint64_t, static_cast<size_t>(Step::Source::kDeclared) + 1> latest_ids_{};
  uint64_t next_index_ = 1;
  std::map<uint32_t, uint64_t> last_index_;    // Of each device's models.
  std::map<uint32_t, Windows> windows_;        // By Key::device.
  std::map<uint32_t, int64_t> latest_launch_;  // Of the work that each device has started.
};

}  // namespace aclprof
