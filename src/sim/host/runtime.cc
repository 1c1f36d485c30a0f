#include "sim/host/runtime.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

constinit thread_local void* current_context = nullptr;

// A profiler has no use for it.
struct StreamQueue {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 807;
  uint32_t queue = 0;
};

absl::Status NoSuchModel(uint32_t id) {
  return absl::NotFoundError(absl::StrCat("model ", id, " is not loaded"));
}

// A loaded model holds room for the outputs of all its operators.
int64_t MemoryOf(const Model& model) {
  uint64_t bytes = 0;
  for (const auto& [task, lane] : model.program().tasks) {
    if (task != nullptr) bytes += task->output_bytes;
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

absl::StatusOr<Runtime*> Runtime::Get() {
  ASSIGN_OR_RETURN(Machine * machine, Machine::Get());
  static Runtime* const runtime = new Runtime(*machine);
  return runtime;
}

Runtime::Runtime(Machine& machine) : machine_(machine) {
  for (const uint32_t id : settings().visible) slots_.emplace_back(machine, id, slots_.size());
}

// ---- Start-up and commands ----

void Runtime::Boot() {
  std::call_once(booted_, switchboard::AddProducer, switchboard::kRuntimeModule, OnCommand);
}

absl::Status Runtime::Initialise() {
  if (initialised_.exchange(true)) return absl::AlreadyExistsError("aclInit was called already");
  switchboard::AnnounceInit();
  Boot();
  return absl::OkStatus();
}

absl::Status Runtime::Finalise() {
  if (initialised_.exchange(false)) switchboard::AnnounceFinalize();
  return absl::OkStatus();
}

int32_t Runtime::OnCommand(uint32_t /*kind*/, void* data, uint32_t /*length*/) {
  const auto& command = *static_cast<const reporter::Command*>(data);
  const absl::StatusOr<Runtime*> runtime = Get();
  const bool switches =
      command.type == reporter::CommandType::kStart || command.type == reporter::CommandType::kStop;
  if (runtime.ok() && switches) (*runtime)->Obey(command);
  return 0;
}

void Runtime::Obey(const reporter::Command& command) {
  const bool start = command.type == reporter::CommandType::kStart;
  if (start) RegisterTypeNames();
  if (start && settings().chip.facts->has_subtasks() &&
      (command.switches & reporter::kSwitchTaskTracks) != 0) {
    Reporter always(UINT64_MAX);
    always.With({.flag = 0}, [&] {
      always.Compact(0, always.Now(), reporter::StreamExpansion{settings().expanded_ids});
      if (settings().release >= Release::k91) always.Compact(0, always.Now(), StreamQueue{});
    });
  }
  const std::span named(command.devices, std::min(command.device_count, kMaxDevices));
  uint64_t any = 0;
  for (Slot& slot : slots_) {
    if (std::count(named.begin(), named.end(), slot.device.id()) != 0) {
      const uint64_t before = slot.device.switches();
      slot.device.Switch(command);
      for (const auto& model : ModelsOf(slot)) {
        start ? model->OnStart(current_context, command.cache_flag == 1) : model->OnStop(before);
      }
    }
    any |= slot.device.switches();
  }
  any_switches_.store(any, std::memory_order_relaxed);
}

// ---- Devices and contexts ----

absl::StatusOr<Runtime::Slot*> Runtime::SlotOf(int32_t id) {
  if (id >= 0 && static_cast<size_t>(id) < slots_.size()) return &slots_[id];
  return absl::InvalidArgumentError(
      absl::StrCat("there is no device ", id, "; ", slots_.size(), " are visible"));
}

absl::StatusOr<Runtime::Slot*> Runtime::CurrentSlot() {
  const auto found = contexts_.find(current_context);
  if (found != contexts_.end()) return found->second;
  return absl::FailedPreconditionError("this thread has no open device; call aclrtSetDevice");
}

absl::StatusOr<HostDevice*> Runtime::CurrentDevice() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(Slot * slot, CurrentSlot());
  return &slot->device;
}

// CANN repeats its notices, and so does this.
absl::Status Runtime::Open(Slot& slot, void* context) {
  Boot();
  if (slot.default_stream == nullptr) {
    ASSIGN_OR_RETURN(auto stream, Stream::Create(slot.device, settings().first_task_id));
    machine_.SetOpen(slot.device.id(), true);
    const std::lock_guard lock(mutex_);
    slot.default_stream = std::move(stream);
    contexts_[&slot] = &slot;
  }
  {
    const std::lock_guard lock(mutex_);
    contexts_[context] = &slot;
    current_context = context;
  }
  switchboard::AnnounceDevice(slot.device.id(), true);
  return absl::OkStatus();
}

void Runtime::CloseIfUnused(Slot& slot) {
  if (slot.default_stream == nullptr || slot.sets != 0 || slot.contexts != 0) return;
  for (const auto& model : ModelsOf(slot)) UnloadModel(model->id()).IgnoreError();
  for (const auto& stream : StreamsOf(slot)) Close(*stream);
  {
    const std::lock_guard lock(mutex_);
    slot.default_stream = nullptr;
    std::erase_if(contexts_, [&](const auto& entry) { return entry.second == &slot; });
  }
  machine_.SetOpen(slot.device.id(), false);
  switchboard::AnnounceDevice(slot.device.id(), false);
  switchboard::AnnounceDevice(slot.device.id(), false);
}

absl::Status Runtime::SetDevice(int32_t id) {
  ASSIGN_OR_RETURN(Slot * slot, SlotOf(id));
  const std::lock_guard lifecycle(lifecycle_mutex_);
  RETURN_IF_ERROR(Open(*slot, slot));
  ++slot->sets;
  return absl::OkStatus();
}

absl::Status Runtime::ResetDevice(int32_t id, bool force) {
  ASSIGN_OR_RETURN(Slot * slot, SlotOf(id));
  const std::lock_guard lifecycle(lifecycle_mutex_);
  slot->sets = force ? 0 : std::max(slot->sets - 1, 0);
  if (force) slot->contexts = 0;
  CloseIfUnused(*slot);
  return absl::OkStatus();
}

absl::Status Runtime::SynchronizeDevice() {
  ASSIGN_OR_RETURN(const HostDevice* device, CurrentDevice());
  absl::Status status;
  for (const auto& stream : StreamsOf(slots_[device->user_id()])) {
    const absl::Status result = stream->Synchronize();
    if (absl::IsAborted(result)) status.Update(result);  // The others are of closed streams.
  }
  return status;
}

absl::StatusOr<void*> Runtime::CreateContext(int32_t device) {
  ASSIGN_OR_RETURN(Slot * slot, SlotOf(device));
  const std::lock_guard lifecycle(lifecycle_mutex_);
  void* context = reinterpret_cast<void*>(++last_context_);
  RETURN_IF_ERROR(Open(*slot, context));
  ++slot->contexts;
  return context;
}

absl::Status Runtime::DestroyContext(void* context) {
  const std::lock_guard lifecycle(lifecycle_mutex_);
  std::unique_lock lock(mutex_);
  const auto found = contexts_.find(context);
  if (found == contexts_.end() || found->second == context) {
    return absl::InvalidArgumentError("not a context made by aclrtCreateContext");
  }
  Slot& slot = *found->second;
  contexts_.erase(found);
  lock.unlock();
  --slot.contexts;
  CloseIfUnused(slot);
  return absl::OkStatus();
}

absl::Status Runtime::SetContext(void* context) {
  const std::lock_guard lock(mutex_);
  if (!contexts_.contains(context)) return absl::InvalidArgumentError("no such context");
  current_context = context;
  return absl::OkStatus();
}

absl::StatusOr<void*> Runtime::CurrentContext() {
  RETURN_IF_ERROR(CurrentDevice().status());
  return current_context;
}

absl::StatusOr<void*> Runtime::DefaultContext(int32_t device) {
  ASSIGN_OR_RETURN(Slot * slot, SlotOf(device));
  const std::lock_guard lock(mutex_);
  if (contexts_.contains(slot)) return slot;
  return absl::FailedPreconditionError("the device is not open");
}

// ---- Streams ----

absl::StatusOr<void*> Runtime::CreateStream() {
  ASSIGN_OR_RETURN(HostDevice * device, CurrentDevice());
  ASSIGN_OR_RETURN(auto stream, Stream::Create(*device, settings().first_task_id));
  const std::lock_guard lock(mutex_);
  return streams_.emplace(stream.get(), stream).first->first;
}

absl::Status Runtime::DestroyStream(void* handle) {
  std::unique_lock lock(mutex_);
  const auto entry = streams_.extract(handle);
  lock.unlock();
  if (entry.empty()) return absl::InvalidArgumentError("no such stream");
  Close(*entry.mapped());
  return absl::OkStatus();
}

void Runtime::Close(Stream& stream) {
  stream.Close();
  if (const auto unfinished = TakeCapture(stream)) unfinished->Unload();
}

absl::StatusOr<std::shared_ptr<Stream>> Runtime::FindStream(void* handle) {
  const std::lock_guard lock(mutex_);
  if (handle == nullptr) {
    ASSIGN_OR_RETURN(Slot * slot, CurrentSlot());
    return slot->default_stream;
  }
  const auto found = streams_.find(handle);
  if (found == streams_.end()) return absl::InvalidArgumentError("no such stream");
  return found->second;
}

std::vector<std::shared_ptr<Stream>> Runtime::StreamsOf(const Slot& slot) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Stream>> streams;
  if (slot.default_stream != nullptr) streams.push_back(slot.default_stream);
  for (const auto& [handle, stream] : streams_) {
    if (&stream->device() == &slot.device) streams.push_back(stream);
  }
  return streams;
}

absl::Status Runtime::Mark(uint64_t index, uint64_t model, uint16_t tag, void* handle) {
  ASSIGN_OR_RETURN(const HostDevice* device, CurrentDevice());
  ASSIGN_OR_RETURN(const auto stream, FindStream(handle));
  if (&stream->device() != device) {
    return absl::InvalidArgumentError("the stream is not on this thread's device");
  }
  return stream->Mark(index, model, tag);
}

// ---- Models ----

uint32_t Runtime::NextModelId() {
  const std::lock_guard lock(mutex_);
  return ++last_model_;
}

uint32_t Runtime::AddModel(const std::shared_ptr<Model>& model) {
  std::unique_lock lock(mutex_);
  models_[model->id()] = model;
  lock.unlock();
  switchboard::SetModelLoaded(model->id(), true);
  model->device().Hold(Module::kGraphEngine, MemoryOf(*model));
  model->OnLoaded();
  return model->id();
}

absl::StatusOr<uint32_t> Runtime::LoadModel(HostDevice& device, Program program) {
  ASSIGN_OR_RETURN(const auto model,
                   Model::Load(device, NextModelId(), std::move(program), std::nullopt));
  return AddModel(model);
}

absl::Status Runtime::BeginCapture(void* handle) {
  ASSIGN_OR_RETURN(const auto stream, FindStream(handle));
  void* context = CurrentContext().value_or(&slots_[stream->device().user_id()]);
  ASSIGN_OR_RETURN(const auto model, Model::Load(stream->device(), NextModelId(), {},
                                                 Model::Source{stream->id(), context}));
  absl::Status status =
      stream->BeginCapture([model](const TaskRef& task) { return model->Capture(task); });
  if (!status.ok()) {
    model->Unload();
    return status;
  }
  const std::lock_guard lock(mutex_);
  captures_[stream.get()] = model;
  return status;
}

absl::StatusOr<uint32_t> Runtime::EndCapture(void* handle) {
  ASSIGN_OR_RETURN(const auto stream, FindStream(handle));
  RETURN_IF_ERROR(stream->EndCapture());
  const std::shared_ptr<Model> model = TakeCapture(*stream);
  if (model == nullptr) return absl::InvalidArgumentError("the capture has not begun yet");
  model->EndCapture();
  return AddModel(model);
}

std::shared_ptr<Model> Runtime::TakeCapture(Stream& stream) {
  const std::lock_guard lock(mutex_);
  const auto entry = captures_.extract(&stream);
  return entry.empty() ? nullptr : entry.mapped();
}

absl::Status Runtime::UnloadModel(uint32_t id) {
  std::unique_lock lock(mutex_);
  const auto entry = models_.extract(id);
  lock.unlock();
  if (entry.empty()) return NoSuchModel(id);
  switchboard::SetModelLoaded(id, false);
  entry.mapped()->Unload();
  entry.mapped()->device().Hold(Module::kGraphEngine, -MemoryOf(*entry.mapped()));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Model>> Runtime::FindModel(uint32_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = models_.find(id);
  if (found == models_.end()) return NoSuchModel(id);
  return found->second;
}

std::vector<std::shared_ptr<Model>> Runtime::ModelsOf(const Slot& slot) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Model>> models;
  for (const auto& [id, model] : models_) {
    if (&model->device() == &slot.device) models.push_back(model);
  }
  return models;
}

}  // namespace aclprof::sim
