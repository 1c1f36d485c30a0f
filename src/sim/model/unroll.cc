// Runs a model's control flow once, with nominal durations, to find the steps of an execution and
// what each waits for. Whatever would hang a device is found here, when the model is loaded.
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/model/compile.h"

namespace aclprof::sim {
namespace {

bool Holds(const pb::StreamSwitch& test, uint64_t visits) {
  switch (test.condition()) {
    case pb::StreamSwitch::EQUAL:
      return visits == test.value();
    case pb::StreamSwitch::NOT_EQUAL:
      return visits != test.value();
    case pb::StreamSwitch::GREATER:
      return visits > test.value();
    case pb::StreamSwitch::GREATER_OR_EQUAL:
      return visits >= test.value();
    case pb::StreamSwitch::LESS:
      return visits < test.value();
    default:
      return visits <= test.value();
  }
}

class Unroller {
 public:
  Unroller(const pb::Model& model, const Program& program)
      : model_(model), program_(program), lanes_(program.lanes), states_(model.task_size()) {}

  absl::StatusOr<std::vector<Step>> Run() && {
    RETURN_IF_ERROR(Lay());
    for (int i = 0; i < model_.task_size(); ++i) RETURN_IF_ERROR(Check(i));
    for (Lane& lane : lanes_) lane.next = lane.starts_alone ? 0 : lane.tasks.size();
    size_t visits = 0;
    while (Lane* lane = Earliest()) {
      if (++visits > kMaxSteps) return TooLong();
      lane->Running() ? Visit(*lane) : Restart(*lane);
    }
    for (const Lane& lane : lanes_) {
      if (!lane.Running()) continue;
      const int index = lane.tasks[lane.next];
      return Error(index, absl::StrCat("waits for event ", model_.task(index).event_wait().id(),
                                       ", which is never recorded for it"));
    }
    return std::move(steps_);
  }

 private:
  struct Lane {
    std::vector<int> tasks;
    std::map<uint32_t, size_t> labels;  // Positions in `tasks`.
    std::map<uint32_t, size_t> waits;   // How many have ended, by event.
    std::deque<uint32_t> activations;   // The steps that asked for further runs.
    bool starts_alone = true;
    size_t next = 0;
    Nanos clock = 0;

    bool Running() const { return next < tasks.size(); }
  };

  struct TaskState {
    uint64_t visits = 0;
    int choice = 0;  // Of a label switch: its place in `index`, and the visits made with it.
    uint32_t choice_visits = 0;
  };

  absl::Status Error(int index, absl::string_view problem) const {
    return absl::InvalidArgumentError(absl::StrCat(TaskLabel(model_, index), ": ", problem));
  }

  absl::Status TooLong() const {
    return Error(looping_task_, absl::StrCat("its loop never ends, or takes one execution past ",
                                             kMaxSteps, " tasks"));
  }

  Lane& LaneOf(int index) { return lanes_[program_.tasks[index].lane]; }

  absl::Status Lay() {
    for (int i = 0; i < model_.task_size(); ++i) {
      const pb::Task& task = model_.task(i);
      Lane& lane = LaneOf(i);
      by_stream_[task.stream()] = &lane;
      if (task.has_label_set() &&
          !lane.labels.emplace(task.label_set().label(), lane.tasks.size()).second) {
        return Error(i, absl::StrCat("label ", task.label_set().label(), " is set twice"));
      }
      lane.tasks.push_back(i);
    }
    return absl::OkStatus();
  }

  absl::Status Check(int index) {
    const pb::Task& task = model_.task(index);
    if (task.has_label_goto()) return CheckLabel(index, task.label_goto().label());
    if (task.has_label_switch()) return CheckSwitch(index, task.label_switch());
    if (task.has_stream_active()) return Link(index, task.stream_active().stream());
    if (task.has_stream_switch()) return Link(index, task.stream_switch().stream());
    return absl::OkStatus();
  }

  absl::Status CheckLabel(int index, uint32_t label) {
    if (LaneOf(index).labels.contains(label)) return absl::OkStatus();
    return Error(index, absl::StrCat("no task on its stream sets label ", label));
  }

  absl::Status CheckSwitch(int index, const pb::LabelSwitch& choice) {
    for (const uint32_t label : choice.labels()) RETURN_IF_ERROR(CheckLabel(index, label));
    if (choice.index().empty()) return Error(index, "a label switch needs an index");
    for (const uint32_t i : choice.index()) {
      if (i >= static_cast<uint32_t>(choice.labels_size())) {
        return Error(index, absl::StrCat("index ", i, " is past its labels"));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Link(int index, uint32_t stream) {
    const auto found = by_stream_.find(stream);
    if (found == by_stream_.end()) {
      return Error(index, absl::StrCat("activates stream ", stream, ", which has no tasks"));
    }
    Lane& target = *found->second;
    if (&target != &LaneOf(index) && &target != &lanes_.front()) target.starts_alone = false;
    return absl::OkStatus();
  }

  // The record that ends the lane's next wait for an event, if there has been one.
  uint32_t RecordFor(Lane& lane, uint32_t event) {
    const std::vector<uint32_t>& records = records_[event];
    const size_t waits = lane.waits[event];
    return waits < records.size() ? records[waits] : Step::kNone;
  }

  bool CanGo(Lane& lane) {
    if (!lane.Running()) return !lane.activations.empty();
    const pb::Task& task = model_.task(lane.tasks[lane.next]);
    return !task.has_event_wait() || RecordFor(lane, task.event_wait().id()) != Step::kNone;
  }

  Lane* Earliest() {
    Lane* earliest = nullptr;
    for (Lane& lane : lanes_) {
      if ((earliest == nullptr || lane.clock < earliest->clock) && CanGo(lane)) earliest = &lane;
    }
    return earliest;
  }

  uint32_t AddStep(Lane& lane, uint32_t task, uint32_t after) {
    if (after != Step::kNone) lane.clock = std::max(lane.clock, ends_[after]);
    if (task != Step::kNone) {
      lane.clock += program_.tasks[task].task->idle + program_.tasks[task].task->duration;
    }
    steps_.push_back({task, static_cast<uint32_t>(&lane - lanes_.data()), after});
    ends_.push_back(lane.clock);
    return steps_.size() - 1;
  }

  void Restart(Lane& lane) {
    AddStep(lane, Step::kNone, lane.activations.front());
    lane.activations.pop_front();
    lane.next = 0;
  }

  void Visit(Lane& lane) {
    const int index = lane.tasks[lane.next++];
    if (program_.tasks[index].task == nullptr) return;
    const pb::Task& task = model_.task(index);
    TaskState& state = states_[index];
    ++state.visits;
    uint32_t after = Step::kNone;
    if (task.has_event_wait()) {
      after = RecordFor(lane, task.event_wait().id());
      ++lane.waits[task.event_wait().id()];
    }
    const uint32_t step = AddStep(lane, index, after);
    if (task.has_event_record()) records_[task.event_record().id()].push_back(step);
    if (task.has_label_goto()) Jump(index, task.label_goto().label());
    if (task.has_label_switch()) Jump(index, Choose(task.label_switch(), state));
    if (task.has_stream_active()) Activate(index, task.stream_active().stream(), step);
    if (task.has_stream_switch() && Holds(task.stream_switch(), state.visits)) {
      Activate(index, task.stream_switch().stream(), step);
    }
  }

  static uint32_t Choose(const pb::LabelSwitch& choice, TaskState& state) {
    while (state.choice + 1 < choice.index_size() &&
           state.choice_visits >=
               (state.choice < choice.times_size() ? choice.times(state.choice) : 1)) {
      ++state.choice;
      state.choice_visits = 0;
    }
    ++state.choice_visits;
    return choice.labels(static_cast<int>(choice.index(state.choice)));
  }

  void Jump(int index, uint32_t label) {
    Lane& lane = LaneOf(index);
    const size_t position = lane.labels[label];
    if (position < lane.next) Suspect(index);
    lane.next = position;
  }

  void Activate(int index, uint32_t stream, uint32_t step) {
    by_stream_[stream]->activations.push_back(step);
    Suspect(index);
  }

  // Of the tasks that can make a loop, the one reached most often is named if it does not end.
  void Suspect(int index) {
    if (states_[index].visits > looping_visits_) {
      looping_task_ = index;
      looping_visits_ = states_[index].visits;
    }
  }

  const pb::Model& model_;
  const Program& program_;
  std::vector<Lane> lanes_;
  std::vector<TaskState> states_;
  std::map<uint32_t, Lane*> by_stream_;
  std::map<uint32_t, std::vector<uint32_t>> records_;  // Steps, by event.
  std::vector<Step> steps_;
  std::vector<Nanos> ends_;
  int looping_task_ = 0;
  uint64_t looping_visits_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Step>> Unroll(const pb::Model& model, const Program& program) {
  return Unroller(model, program).Run();
}

}  // namespace aclprof::sim
