#include "sim/host/model.h"

#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

constexpr uint32_t kOfflineGraph = UINT32_MAX;

// A static model's streams run between these two tasks on the caller's.
struct Bracket {
  TaskRef execute{new Task{.type = task_type::kExecute}};
  TaskRef wait{new Task{.type = task_type::kNotifyWait}};
};

const Bracket& TheBracket() {
  static const Bracket& bracket = *new Bracket;
  return bracket;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Model>> Model::Load(HostDevice& device, uint32_t id, Program program,
                                                   std::optional<Source> source) {
  std::shared_ptr<Model> model(new Model(device, id, std::move(program), source));
  const absl::Status status = model->Build();
  if (status.ok()) return model;
  model->Unload();
  return status;
}

absl::Status Model::Build() {
  const uint32_t first_task = device_.settings().first_task_id;
  for (uint32_t lane = program_.dynamic ? 1 : 0; lane < program_.lanes; ++lane) {
    ASSIGN_OR_RETURN(auto stream, Stream::Create(device_, program_.dynamic ? first_task : 0));
    lanes_.push_back(std::move(stream));
  }
  ASSIGN_OR_RETURN(own_stream_, Stream::Create(device_, first_task));
  awaited_.resize(program_.steps.size());
  for (const Step& step : program_.steps) {
    if (step.after != Step::kNone) awaited_[step.after] = true;
  }

  if (source_) return absl::OkStatus();
  Reporter reporter(tape_);
  reporter.ModelEvent(reporter::kModelLoad, 0, id_);
  reporter.Additional(reporter::kSwitchTaskTimeL0, reporter.Next(),
                      reporter::GraphIdMap{switchboard::IdOf(program_.name), kOfflineGraph, id_});
  if (!program_.dynamic) RETURN_IF_ERROR(DescribeTasks(reporter));
  reporter.ModelEvent(reporter::kModelLoad, 0, id_);
  tape_.Seal();
  return absl::OkStatus();
}

absl::Status Model::DescribeTasks(Reporter& reporter) {
  Batches lanes;
  for (const auto& stream : lanes_) lanes.emplace_back(*stream);
  for (const auto& [task, lane] : program_.tasks) {
    if (task == nullptr) {
      launches_.emplace_back();
    } else {
      RETURN_IF_ERROR(DescribeTask(task, lanes[lane].launcher(), reporter));
    }
  }
  for (Stream::Batch& lane : lanes) lane.launcher().ReleaseMemory(reporter);
  return absl::OkStatus();
}

absl::Status Model::DescribeTask(const TaskRef& task, Launcher& launcher, Reporter& reporter) {
  RETURN_IF_ERROR(launcher.Prepare(*task));
  Launch launch = launcher.Describe(task, origin(), reporter);
  if (launcher.has_wrapped()) {
    return absl::InvalidArgumentError("a static model has at most 65535 tasks on a stream");
  }
  launches_.push_back(std::move(launch));
  return absl::OkStatus();
}

absl::Status Model::Capture(const TaskRef& task) {
  const size_t first = tape_.size();
  Reporter reporter(tape_);
  Stream::Batch lane(*lanes_.front());
  RETURN_IF_ERROR(DescribeTask(task, lane.launcher(), reporter));
  program_.steps.push_back({static_cast<uint32_t>(program_.tasks.size()), 0});
  program_.tasks.push_back({task, 0});
  awaited_.push_back(false);
  tape_.Play(device_.switches(), kAtBuild, first);
  return absl::OkStatus();
}

void Model::EndCapture() {
  const size_t first = tape_.size();
  Reporter reporter(tape_);
  ReportCapturedStream(false, reporter);
  tape_.Play(device_.switches(), kAtBuild, first);
  tape_.Seal();
}

void Model::ReportCapturedStream(bool destroyed, Reporter& reporter) {
  if (!reporter.Wants(reporter::kSwitchTaskTracks)) return;
  const reporter::CapturedStream record{
      .destroyed = destroyed,
      .model_stream = destroyed ? uint16_t{UINT16_MAX} : lanes_.front()->id(),
      .original_stream = source_->stream,
      .model = static_cast<uint16_t>(id_),
      .device = static_cast<uint16_t>(device_.id())};
  reporter.With({.flag = 0},
                [&] { reporter.Compact(reporter::kSwitchTaskTracks, reporter.Now(), record); });
}

void Model::ReportCapturedOperators() {
  Reporter reporter = device_.reporter();
  if (!source_ || !reporter.Wants(reporter::kSwitchTaskTimeL0)) return;
  for (const Launch& launch : launches_) {
    const Task& task = *launch.task;
    if (!task.is_operator || task.node.name == 0 || task.collective != nullptr) continue;
    const reporter::CapturedOperator op{.model = id_,
                                        .device = device_.id(),
                                        .stream = launch.id.stream,
                                        .task = launch.id.serial(),
                                        .kind = task.node.kind,
                                        .block_dim = task.node.block_dim,
                                        .name = task.node.name,
                                        .type = task.node.type,
                                        .flags = task.node.flags};
    reporter.With({.flag = 0}, [&] { reporter.Captured(reporter.Now(), op, task.tensors); });
  }
}

// A captured graph has been reported launch by launch, unless a START came meanwhile.
void Model::OnLoaded() {
  const uint64_t switches = device_.switches();
  if (!source_ || switches != first_switches_) tape_.Play(switches, source_ ? kAtStart : kAtBuild);
}

void Model::OnStart(const void* current_context, bool forget) {
  if (forgotten_) return;
  forgotten_ = forget;
  tape_.Play(device_.switches(), kAtStart);
  operators_due_ = true;
  if (device_.settings().release < Release::k91 && source_ && source_->context == current_context) {
    ReportCapturedOperators();
  }
}

absl::Status Model::Execute(Stream* stream) {
  if (stream != nullptr && &stream->device() != &device_) {
    return absl::InvalidArgumentError("the stream and the model are on different devices");
  }
  if (device_.settings().release >= Release::k91 && operators_due_.exchange(false)) {
    ReportCapturedOperators();
  }
  const uint64_t execution = ++executions_;
  Reporter reporter = device_.reporter();
  reporter.ModelEvent(reporter::kModelExecute, execution, id_);
  absl::Status status = Submit(stream != nullptr ? *stream : *own_stream_, execution, reporter);
  if (stream == nullptr && status.ok()) status = own_stream_->Synchronize();
  reporter.ModelEvent(reporter::kModelExecute, execution, id_);
  return status;
}

// Batches are taken in one order, the caller's stream first, so executions cannot interleave.
absl::Status Model::Submit(Stream& stream, uint64_t execution, Reporter& reporter) {
  Stream::Batch caller(stream);
  if (caller.capturing()) return absl::InvalidArgumentError("a model cannot be captured");
  RETURN_IF_ERROR(caller.Admit(program_.steps.size() + 1));
  Batches own;
  std::vector<Stream::Batch*> lanes;
  if (program_.dynamic) lanes.push_back(&caller);
  for (const auto& lane : lanes_) {
    lanes.push_back(&own.emplace_back(*lane));
    RETURN_IF_ERROR(own.back().Admit(0));
  }
  for (const auto& [task, lane] : program_.tasks) {
    if (program_.dynamic && task != nullptr)
      RETURN_IF_ERROR(lanes[lane]->launcher().Prepare(*task));
  }

  const bool marks = reporter.Wants(reporter::kSwitchTrainingTrace);
  if (marks) caller.AddMark(execution, id_, reporter::kTagStart, reporter);
  if (!program_.dynamic) {
    caller.Add({caller.launcher().Describe(TheBracket().execute, origin(), reporter)});
  }
  const SignalRef start = caller.AddSignal();
  for (Stream::Batch& lane : own) lane.Add({.wait = start});
  AddSteps(lanes, execution, reporter);
  for (Stream::Batch& lane : own) {
    Launch wait;
    if (!program_.dynamic) wait = caller.launcher().Describe(TheBracket().wait, origin(), reporter);
    caller.Add({std::move(wait), lane.AddSignal()});
  }
  if (marks) caller.AddMark(execution, id_, reporter::kTagEnd, reporter);
  return absl::OkStatus();
}

void Model::AddSteps(const std::vector<Stream::Batch*>& lanes, uint64_t execution,
                     Reporter& reporter) {
  std::vector<SignalRef> ends(program_.steps.size());
  for (size_t i = 0; i < program_.steps.size(); ++i) {
    const Step& step = program_.steps[i];
    Stream::Batch& lane = *lanes[step.lane];
    Work work;
    if (step.task != Step::kNone) {
      work.launch = program_.dynamic ? lane.launcher().Describe(program_.tasks[step.task].task,
                                                                origin(), reporter)
                                     : launches_[step.task];
      work.launch.index = execution;
    }
    if (step.after != Step::kNone) work.wait = ends[step.after];
    if (awaited_[i]) work.signal = ends[i] = std::make_shared<Signal>();
    lane.Add(std::move(work));
  }
  for (Stream::Batch* lane : lanes) lane->launcher().ReleaseMemory(reporter);
}

void Model::Unload() {
  if (own_stream_ != nullptr) own_stream_->Close();
  for (const auto& lane : lanes_) lane->Close();
  Reporter reporter = device_.reporter();
  if (source_ && !lanes_.empty()) ReportCapturedStream(true, reporter);
}

}  // namespace aclprof::sim
