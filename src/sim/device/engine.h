// Runs the work of all devices, in two stages. Scheduling gives work its start and end as soon as
// they can be known, usually well ahead. Retiring writes its records once those times have come.
// Times are computed and not observed, so they do not depend on when any thread gets to run.
//
// Launching threads only append to an inbox. A pump thread empties it at most once a tick and
// sleeps while there is nothing to do; a thread that waits for the device drives the engine itself.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "sim/device/cluster.h"
#include "sim/device/recorder.h"

namespace aclprof::sim {

// Its members are used under the engine's lock.
struct Device {
  const uint32_t id;
  Recorder recorder;
  Nanos lead = 0;            // How far it has outrun the host, when unpaced.
  Nanos opened_at = kNever;  // Never, while it is closed.
  absl::Status failure;      // For the next thread that waits.

  Nanos Now() const { return HostNs() + lead; }
};

// A stream as its device sees it. It must outlive the work submitted to it.
class Queue {
 public:
  explicit Queue(Device& device) : device_(device) {}

 private:
  friend class Engine;
  struct Entry {
    Work work;
    Nanos submitted;
  };

  Device& device_;
  std::deque<Entry> entries_;
  Nanos free_at_ = 0;
  uint64_t kernels_ = 0;
  bool waits_for_peers_ = false;
};

class Engine {
 public:
  explicit Engine(const Settings& settings);

  // If the settings name one. The engine must then never be destroyed.
  absl::Status JoinCluster();

  Channels& channels() { return channels_; }
  Device& device(uint32_t id) { return devices_[id]; }

  // Takes the contents of `work`.
  void Submit(Queue& queue, std::vector<Work>& work, Nanos now);

  // Returns once the signal's time has come and the records up to it have been sent.
  absl::Status Wait(Device& device, const Signal& signal);

  // Brings the devices up to date and runs `function` on one of them, under the lock.
  template <typename Function>
  auto With(uint32_t id, Function function) {
    const Session session(*this);
    return function(devices_[id]);
  }

 private:
  struct Session {
    explicit Session(Engine& engine);
    ~Session();
    Engine& engine;
  };

  struct Moment {
    Nanos time;
    uint64_t order;
    bool is_end;
    Device* device;
    Span span;

    bool operator<(const Moment& other) const {  // The heap's top is the earliest.
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  struct Arrival {
    Queue* queue;  // Null for a rank of another process.
    Announcement what;
    Nanos deadline;  // On the host's clock.
  };
  using Group = std::map<uint32_t, std::deque<Arrival>>;  // By device.

  void Advance();
  void TakeInbox();
  bool Schedule(Queue& queue);
  Nanos Duration(Queue& queue, const Launch& launch) const;
  void Finish(Queue& queue, Nanos start, Nanos end);
  void Plan(Device& device, Span span);

  void Arrive(Queue& queue, Nanos start);
  void Enter(Queue* queue, const Announcement& what);
  void RunCollective(Queue& queue, const std::vector<Nanos>& starts);
  void ExpireCollectives(Nanos now);
  void FailCollective(const Arrival& arrival, const std::string& problem);

  void Retire(Nanos now);
  bool RetireOne(Nanos now);
  Nanos NextDue() const;

  void Pump();
  void WakePump(Nanos due);

  const Settings& settings_;
  Channels channels_;

  std::mutex mutex_;  // Taken before the inbox's and the channels'.
  std::condition_variable progressed_;
  std::deque<Device> devices_;
  std::vector<Queue*> busy_;
  std::vector<Moment> moments_;
  uint64_t spans_planned_ = 0;
  std::map<uint64_t, Group> groups_;
  Cluster* cluster_ = nullptr;
  uint64_t finished_ = 0;  // Entries that have been scheduled.
  std::vector<std::pair<Queue*, Queue::Entry>> taken_;

  std::mutex inbox_mutex_;
  std::condition_variable pump_wake_;
  std::vector<std::pair<Queue*, Queue::Entry>> inbox_;
  uint64_t submissions_ = 0;
  Nanos pump_due_ = kNever;
  bool pump_started_ = false;
};

}  // namespace aclprof::sim
