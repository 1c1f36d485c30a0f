#include "sim/host/stream.h"

#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

// The host runs at most two stretches ahead of the device: less than a lap of the task ids.
constexpr size_t kStretchTasks = 8192;

const TaskRef& MarkTask() {
  static const TaskRef& task = *new TaskRef(new Task{.type = task_type::kMark});
  return task;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Stream>> Stream::Create(HostDevice& device, uint32_t first_task) {
  ASSIGN_OR_RETURN(const uint16_t id, device.TakeStreamId());
  return std::make_shared<Stream>(device, id, first_task);
}

absl::Status Stream::Launch(const TaskRef& task) {
  Batch batch(*this);
  RETURN_IF_ERROR(batch.Admit(task->collective != nullptr ? task->collective->parts.size() : 1));
  if (capture_) return capture_(task);
  RETURN_IF_ERROR(launcher_.Prepare(*task));
  Reporter reporter = device_.reporter();
  batch.Add({launcher_.Describe(task, {}, reporter)});
  batch.Submit(reporter.RecentHostTime());
  return absl::OkStatus();
}

absl::Status Stream::Mark(uint64_t index, uint64_t model, uint16_t tag) {
  Batch batch(*this);
  RETURN_IF_ERROR(batch.Admit(1));
  Reporter reporter = device_.reporter();
  batch.AddMark(index, model, tag, reporter);
  return absl::OkStatus();
}

absl::Status Stream::Synchronize() {
  const ScopedRange range(device_.reporter(), range_type::kRtSync);
  SignalRef done;
  {
    Batch batch(*this);
    RETURN_IF_ERROR(batch.Admit(0));
    done = batch.AddSignal();
  }
  return Wait(*done);
}

absl::Status Stream::Wait(const Signal& signal) {
  return device_.engine().Wait(device_.engine().device(device_.id()), signal);
}

absl::Status Stream::BeginCapture(Capture capture) {
  Batch batch(*this);
  RETURN_IF_ERROR(batch.Admit(0));
  if (capture_) return absl::InvalidArgumentError("the stream is being captured already");
  capture_ = std::move(capture);
  return absl::OkStatus();
}

absl::Status Stream::EndCapture() {
  Batch batch(*this);
  RETURN_IF_ERROR(batch.Admit(0));
  if (!capture_) return absl::InvalidArgumentError("the stream is not being captured");
  capture_ = nullptr;
  return absl::OkStatus();
}

void Stream::Close() {
  Batch batch(*this);
  if (std::exchange(closed_, true)) return;
  const auto drain = [&] {
    const SignalRef done = batch.AddSignal();
    batch.Submit(HostNs());
    Wait(*done).IgnoreError();
  };
  drain();
  Reporter reporter = device_.reporter();
  const std::vector<uint16_t> ids = launcher_.Destroy(reporter);
  drain();
  for (const uint16_t id : ids) device_.ReturnStreamId(id);
}

Stream::Batch::~Batch() {
  if (!stream_.pending_.empty()) Submit(HostNs());
}

void Stream::Batch::Submit(Nanos now) {
  stream_.device_.engine().Submit(stream_.queue_, stream_.pending_, now);
}

absl::Status Stream::Batch::Admit(size_t tasks) {
  if (stream_.closed_) return absl::InvalidArgumentError("the stream's device has been reset");
  const bool full = tasks != 0 && stream_.stretch_tasks_ >= kStretchTasks;
  stream_.stretch_tasks_ = (full ? 0 : stream_.stretch_tasks_) + tasks;
  if (!full) return absl::OkStatus();
  const SignalRef previous = std::exchange(stream_.previous_stretch_, AddSignal());
  return previous == nullptr ? absl::OkStatus() : stream_.Wait(*previous);
}

void Stream::Batch::AddMark(uint64_t index, uint64_t model, uint16_t tag, Reporter& reporter) {
  sim::Launch mark = launcher().Describe(MarkTask(), {}, reporter);
  mark.index = index;
  mark.model = model;
  mark.tag = tag;
  Add({std::move(mark)});
}

SignalRef Stream::Batch::AddSignal() {
  auto signal = std::make_shared<Signal>();
  Add({.signal = signal});
  return signal;
}

}  // namespace aclprof::sim
