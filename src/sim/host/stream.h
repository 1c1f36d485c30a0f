#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "sim/host/launcher.h"

namespace aclprof::sim {

// A stream as the host sees it. Any thread may use it. It must be closed before it is destroyed.
class Stream {
 public:
  static absl::StatusOr<std::shared_ptr<Stream>> Create(HostDevice& device, uint32_t first_task);

  Stream(HostDevice& device, uint16_t id, uint32_t first_task)
      : device_(device),
        queue_(device.engine().device(device.id())),
        launcher_(device, id, first_task, pending_) {}

  HostDevice& device() const { return device_; }
  uint16_t id() const { return launcher_.stream(); }

  absl::Status Launch(const TaskRef& task);
  absl::Status Mark(uint64_t index, uint64_t model, uint16_t tag);
  absl::Status Synchronize();

  // While a capture is open, launches go to it instead.
  using Capture = std::function<absl::Status(const TaskRef&)>;
  absl::Status BeginCapture(Capture capture);
  absl::Status EndCapture();

  // Waits for the queued work, and frees the stream's id. Further use fails.
  void Close();

  // Has the stream to itself, and submits what was added to it when it ends.
  class Batch {
   public:
    explicit Batch(Stream& stream) : stream_(stream), lock_(stream.mutex_) {}
    Batch(const Batch&) = delete;
    ~Batch();

    // Fails if the stream is closed. Waits until its queue has room for `tasks` more.
    absl::Status Admit(size_t tasks);

    bool capturing() const { return stream_.capture_ != nullptr; }
    Launcher& launcher() { return stream_.launcher_; }
    void Add(Work work) { stream_.pending_.push_back(std::move(work)); }
    void AddMark(uint64_t index, uint64_t model, uint16_t tag, Reporter& reporter);

    // A signal for the end of everything added so far.
    SignalRef AddSignal();

    void Submit(Nanos now);

   private:
    Stream& stream_;
    std::lock_guard<std::mutex> lock_;
  };

  absl::Status Wait(const Signal& signal);

 private:
  HostDevice& device_;
  std::mutex mutex_;
  Queue queue_;
  std::vector<Work> pending_;
  Launcher launcher_;
  Capture capture_;
  SignalRef previous_stretch_;
  size_t stretch_tasks_ = 0;
  bool closed_ = false;
};

}  // namespace aclprof::sim
