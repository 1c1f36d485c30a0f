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
                                                   std::optional<uint16_t> captured_from) {
  std::shared_ptr<Model> model(new Model(device, id, std::move(program), captured_from));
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

  Reporter reporter(tape_);
  if (captured_from_) {
    ReportCapturedStream(false, reporter);
  } else {
    reporter.ModelEvent(reporter::kModelLoad, 0, id_);
    reporter.Additional(reporter::kSwitchTaskTimeL0, reporter.Next(),
                        reporter::GraphIdMap{switchboard::IdOf(program_.name), kOfflineGraph, id_});
  }
  if (!program_.dynamic) RETURN_IF_ERROR(DescribeTasks(reporter));
  if (!captured_from_) reporter.ModelEvent(reporter::kModelLoad, 0, id_);
  tape_.Seal();
  return absl::OkStatus();
}

absl::Status Model::DescribeTasks(Reporter& reporter) {
  Batches lanes;
  for (const auto& stream : lanes_) lanes.emplace_back(*stream);
  for (const auto& [task, lane] : program_.tasks) {
    Launch& launch = launches_.emplace_back();
    if (task == nullptr) continue;
    Launcher& launcher = lanes[lane].launcher();
    RETURN_IF_ERROR(launcher.Prepare(*task));
    launch = launcher.Describe(task, origin(), reporter);
    if (launcher.has_wrapped()) {
      return absl::InvalidArgumentError("a static model has at most 65535 tasks on a stream");
    }
  }
  for (Stream::Batch& lane : lanes) lane.launcher().ReleaseMemory(reporter);
  return absl::OkStatus();
}

void Model::ReportCapturedStream(bool destroyed, Reporter& reporter) {
  if (!reporter.Wants(reporter::kSwitchTaskTracks)) return;
  reporter.Compact(reporter::kSwitchTaskTracks, reporter.Now(),
                   reporter::CapturedStream{.destroyed = destroyed,
                                            .model_stream = lanes_.front()->id(),
                                            .original_stream = captured_from_.value_or(0),
                                            .model = static_cast<uint16_t>(id_),
                                            .device = static_cast<uint16_t>(device_.id())});
}

void Model::Describe(bool at_start, bool forget) {
  if (!forgotten_) tape_.Play(device_.switches(), at_start);
  if (forget) forgotten_ = true;
}

absl::Status Model::Execute(Stream* stream) {
  if (stream != nullptr && &stream->device() != &device_) {
    return absl::InvalidArgumentError("the stream and the model are on different devices");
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
  if (captured_from_ && !lanes_.empty()) ReportCapturedStream(true, reporter);
}

}  // namespace aclprof::sim
