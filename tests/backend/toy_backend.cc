#include "backend/toy_backend.h"

#include <algorithm>
#include <mutex>

#include "base/clock.h"
#include "collector/process_dictionary.h"
#include "hal/backend.h"

namespace aclprof {
namespace {

DeviceInfo ToyDevice() {
  return {.id = 0, .name = "Toy", .counter_hz = 1e9, .cube_cores = 1, .core_mhz = 1000};
}

// The device holds its finished tasks until it is flushed.
struct ToyQueue {
  std::mutex mutex;
  bool recording = false;
  std::vector<FinishedTask> tasks;
  uint32_t next_id = 0;
  int64_t busy_until_ns = 0;
} g_toy;

class ToyCollection final : public DeviceCollection {
 public:
  explicit ToyCollection(Collector& collector) : collector_(collector) {}

  absl::Status Apply(const DeviceRequest& request) override {
    const bool wanted = (request.devices & DeviceBit(0)) != 0;
    const std::lock_guard lock(g_toy.mutex);
    if (wanted && !g_toy.recording) {
      collector_.Publish([](RecordSink& sink) { sink.OnDevice(ToyDevice()); });
    }
    g_toy.recording = wanted;
    return absl::OkStatus();
  }

  absl::Status Flush() override {
    const std::lock_guard lock(g_toy.mutex);
    collector_.Drain([] {});  // For the names, which must precede the tasks.
    collector_.Publish([](RecordSink& sink) {
      for (const FinishedTask& task : g_toy.tasks) sink.OnFinishedTask(task);
    });
    g_toy.tasks.clear();
    return absl::OkStatus();
  }

 private:
  Collector& collector_;
};

class ToyBackend final : public Backend {
 public:
  absl::Status Attach(void (*)()) override { return absl::OkStatus(); }
  BackendKind kind() const override { return BackendKind::kOther; }
  DeviceSet open_devices() const override { return DeviceBit(0); }

  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id) const override {
    if (user_id != 0) return absl::InvalidArgumentError("there is only device 0");
    return user_id;
  }

  absl::StatusOr<DeviceInfo> Describe(uint32_t, const MetricRequest*) const override {
    return ToyDevice();
  }

  absl::StatusOr<std::unique_ptr<DeviceCollection>> Collect(Collector& collector) override {
    return std::make_unique<ToyCollection>(collector);
  }
};

}  // namespace

Backend& GetBackend() {
  static constinit ToyBackend backend;
  return backend;
}

void test::RunToyTask(std::string_view name, std::string_view type, int64_t duration_ns) {
  const std::lock_guard lock(g_toy.mutex);
  if (!g_toy.recording) return;
  const int64_t now = HostNs();
  const int64_t start_ns = std::max(now, g_toy.busy_until_ns);
  g_toy.busy_until_ns = start_ns + duration_ns;
  g_toy.tasks.push_back({.id = g_toy.next_id++,
                         .name = ProcessDictionary::Get().AddString(name),
                         .type = ProcessDictionary::Get().AddString(type),
                         .launch_ns = now,
                         .start_ns = start_ns,
                         .end_ns = g_toy.busy_until_ns});
}

}  // namespace aclprof
