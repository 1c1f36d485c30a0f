// A loaded model as the graph engine runs it, or a captured graph as the runtime does.
#pragma once

#include <atomic>
#include <optional>

#include "sim/host/stream.h"
#include "sim/model/program.h"

namespace aclprof::sim {

class Model {
 public:
  // Where a graph was captured.
  struct Source {
    uint16_t stream;
    void* context;
  };

  // With a `source`, the program starts empty, and Capture() adds to it until EndCapture().
  static absl::StatusOr<std::shared_ptr<Model>> Load(HostDevice& device, uint32_t id,
                                                     Program program, std::optional<Source> source);
  absl::Status Capture(const TaskRef& task);
  void EndCapture();

  uint32_t id() const { return id_; }
  HostDevice& device() const { return device_; }
  const Program& program() const { return program_; }

  // These report what the graph was made of, with the times and the thread of its building.
  void OnLoaded();
  void OnStart(const void* current_context, bool forget);
  void OnStop(uint64_t switches) const { tape_.Play(switches, kAtStop); }

  // Without a stream, waits for the execution to end.
  absl::Status Execute(Stream* stream);

  // Waits for the executions under way. Further ones fail.
  void Unload();

 private:
  using Batches = std::deque<Stream::Batch>;

  Model(HostDevice& device, uint32_t id, Program program, std::optional<Source> source)
      : device_(device), id_(id), program_(std::move(program)), source_(source) {}

  Origin origin() const { return {source_ ? Origin::kCapture : Origin::kGraphEngine, id_}; }
  absl::Status Build();
  absl::Status DescribeTasks(Reporter& reporter);
  absl::Status DescribeTask(const TaskRef& task, Launcher& launcher, Reporter& reporter);
  void ReportCapturedStream(bool destroyed, Reporter& reporter);
  void ReportCapturedOperators();
  absl::Status Submit(Stream& stream, uint64_t execution, Reporter& reporter);
  void AddSteps(const std::vector<Stream::Batch*>& lanes, uint64_t execution, Reporter& reporter);

  HostDevice& device_;
  const uint32_t id_;
  Program program_;
  const std::optional<Source> source_;

  // A dynamic-shape model runs its first lane on the caller's stream, so that one is not here.
  std::vector<std::shared_ptr<Stream>> lanes_;
  std::shared_ptr<Stream> own_stream_;  // For a caller that gives none.
  std::vector<bool> awaited_;           // By step.
  std::vector<Launch> launches_;        // Of a static model, by task.
  Tape tape_;
  const uint64_t first_switches_ = device_.switches();

  std::atomic<bool> forgotten_ = false;     // Orders nothing.
  std::atomic<uint64_t> executions_ = 0;    // Likewise.
  std::atomic<bool> operators_due_ = true;  // Likewise.
};

}  // namespace aclprof::sim
