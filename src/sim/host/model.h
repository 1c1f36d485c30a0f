// A loaded model, as the graph engine runs it.
#pragma once

#include <atomic>

#include "sim/host/stream.h"
#include "sim/model/program.h"

namespace aclprof::sim {

class Model {
 public:
  // `captured_from` is the stream whose launches the program holds, if it is a captured graph.
  static absl::StatusOr<std::shared_ptr<Model>> Load(HostDevice& device, uint32_t id,
                                                     Program program,
                                                     std::optional<uint16_t> captured_from);

  uint32_t id() const { return id_; }
  HostDevice& device() const { return device_; }
  const Program& program() const { return program_; }

  // Reports what a static model was made of, with the times and the thread of its loading.
  void Describe(bool at_start, bool forget);

  // Without a stream, waits for the execution to end.
  absl::Status Execute(Stream* stream);

  // Waits for the executions under way. Further ones fail.
  void Unload();

 private:
  using Batches = std::deque<Stream::Batch>;

  Model(HostDevice& device, uint32_t id, Program program, std::optional<uint16_t> captured_from)
      : device_(device), id_(id), program_(std::move(program)), captured_from_(captured_from) {}

  Origin origin() const { return {captured_from_ ? Origin::kCapture : Origin::kGraphEngine, id_}; }
  absl::Status Build();
  absl::Status DescribeTasks(Reporter& reporter);
  void ReportCapturedStream(bool destroyed, Reporter& reporter);
  absl::Status Submit(Stream& stream, uint64_t execution, Reporter& reporter);
  void AddSteps(const std::vector<Stream::Batch*>& lanes, uint64_t execution, Reporter& reporter);

  HostDevice& device_;
  const uint32_t id_;
  const Program program_;
  const std::optional<uint16_t> captured_from_;

  // A dynamic-shape model runs its first lane on the caller's stream, so that one is not here.
  std::vector<std::shared_ptr<Stream>> lanes_;
  std::shared_ptr<Stream> own_stream_;  // For a caller that gives none.
  std::vector<bool> awaited_;           // By step.
  std::vector<Launch> launches_;        // Of a static model, by task.
  Tape tape_;

  std::atomic<bool> forgotten_ = false;   // Orders nothing.
  std::atomic<uint64_t> executions_ = 0;  // Likewise.
};

}  // namespace aclprof::sim
