// The simulated CANN runtime: open devices, contexts, streams and models, by their handles.
#pragma once

#include <map>

#include "absl/container/flat_hash_map.h"
#include "sim/host/model.h"

namespace aclprof::sim {

class Runtime {
 public:
  // Never destroyed. Fails as Machine::Get() does.
  static absl::StatusOr<Runtime*> Get();

  const Settings& settings() const { return machine_.settings(); }

  // For calls that concern no one device.
  Reporter reporter() const { return Reporter(any_switches_.load(std::memory_order_relaxed)); }

  absl::Status Initialise();
  absl::Status Finalise();

  // Device ids are the user's.
  absl::Status SetDevice(int32_t id);
  absl::Status ResetDevice(int32_t id, bool force);
  absl::StatusOr<HostDevice*> CurrentDevice();
  absl::Status SynchronizeDevice();

  absl::StatusOr<void*> CreateContext(int32_t device);
  absl::Status DestroyContext(void* context);
  absl::Status SetContext(void* context);
  absl::StatusOr<void*> CurrentContext();
  absl::StatusOr<void*> DefaultContext(int32_t device);

  // A null handle is the default stream of the current device.
  absl::StatusOr<void*> CreateStream();
  absl::Status DestroyStream(void* handle);
  absl::StatusOr<std::shared_ptr<Stream>> FindStream(void* handle);

  // Queues a mark. The stream must be on the current device.
  absl::Status Mark(uint64_t index, uint64_t model, uint16_t tag, void* stream);

  absl::StatusOr<uint32_t> LoadModel(HostDevice& device, Program program);
  absl::Status BeginCapture(void* stream);
  absl::StatusOr<uint32_t> EndCapture(void* stream);
  absl::Status UnloadModel(uint32_t id);
  absl::StatusOr<std::shared_ptr<Model>> FindModel(uint32_t id);

 private:
  // Its address is the handle of the device's default context.
  struct Slot {
    Slot(Machine& machine, uint32_t id, uint32_t user_id) : device(machine, id, user_id) {}
    HostDevice device;
    std::shared_ptr<Stream> default_stream;  // Null while the device is closed.
    int sets = 0;
    int contexts = 0;
  };

  explicit Runtime(Machine& machine);

  void Boot();
  static int32_t OnCommand(uint32_t kind, void* data, uint32_t length);
  void Obey(const reporter::Command& command);

  absl::StatusOr<Slot*> SlotOf(int32_t id);
  absl::StatusOr<Slot*> CurrentSlot();           // Under mutex_.
  absl::Status Open(Slot& slot, void* context);  // Makes the context current.
  void CloseIfUnused(Slot& slot);
  std::vector<std::shared_ptr<Stream>> StreamsOf(const Slot& slot);
  std::vector<std::shared_ptr<Model>> ModelsOf(const Slot& slot);
  void Close(Stream& stream);
  std::shared_ptr<Model> TakeCapture(Stream& stream);  // Null if none is under way.
  uint32_t NextModelId();
  uint32_t AddModel(const std::shared_ptr<Model>& model);

  Machine& machine_;
  std::deque<Slot> slots_;  // By user id.
  std::once_flag booted_;
  std::atomic<bool> initialised_ = false;   // Orders nothing.
  std::atomic<uint64_t> any_switches_ = 0;  // Likewise.

  // Held while a device opens or closes, so that its notices are in order. A profiler may send
  // commands from inside those, so commands do without it.
  std::mutex lifecycle_mutex_;
  uintptr_t last_context_ = 0;

  std::mutex mutex_;  // For the tables. Never held while reporting or waiting.
  std::map<void*, Slot*> contexts_;
  absl::flat_hash_map<void*, std::shared_ptr<Stream>> streams_;
  std::map<uint32_t, std::shared_ptr<Model>> models_;
  std::map<Stream*, std::shared_ptr<Model>> captures_;  // Under way.
  uint32_t last_model_ = 0;
};

}  // namespace aclprof::sim
