// The vendor's entry points, bound at run time. This is all that tells hardware from the simulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ascend/layout/driver.h"
#include "records/record_sink.h"

namespace aclprof {

struct Symbols {
  using ControlCallback = int32_t (*)(uint32_t kind, void* data, uint32_t length);
  using ReportCallback = int32_t (*)(uint32_t module, uint32_t kind, void* data, uint32_t length);

  BackendKind backend = BackendKind::kNone;
  std::vector<std::string> libraries;  // The files that they came from.

  // The driver.
  int (*device_count)(uint32_t* count);
  int (*device_info)(uint32_t device, int32_t module, int32_t info, int64_t* value);
  int (*list_channels)(uint32_t device, driver::ChannelList* list);
  int (*start_channel)(uint32_t device, uint32_t channel, driver::StartParameters* parameters);
  int (*stop_channel)(uint32_t device, uint32_t channel);
  int (*read_channel)(uint32_t device, uint32_t channel, void* buffer, uint32_t size);
  int (*poll_channels)(driver::PollEntry* ready, int capacity, int timeout_seconds);

  // CANN's libprofapi.so and runtime.
  int32_t (*install_hook)(int32_t which, void* hook, uint32_t pointer_bytes);
  int32_t (*send_command)(void* command, uint32_t length);
  uint64_t (*reporter_time)();
  int (*mark_stream)(uint64_t index, uint64_t model, uint16_t tag, void* stream);

  // Any of these can be null.
  int (*flush_channel)(uint32_t device, uint32_t channel, uint32_t* unread);
  int (*driver_version)(int* version);
  int (*soc_name)(uint32_t device, char* name, uint32_t capacity);
  int (*attach_events)(uint32_t device);
  int (*create_event_group)(uint32_t device, driver::EventGroup* group, uint32_t* id);
  int (*subscribe_events)(uint32_t device, uint32_t group, uint32_t thread, uint64_t events);
  int (*current_context)(void** context);
  int (*default_context)(int32_t user_device, void** context);
  int (*set_context)(void* context);
  int (*to_driver_id)(int32_t user, int32_t* driver);
  int32_t (*register_producer)(uint32_t module, ControlCallback callback);
  char* (*string_of)(uint64_t id);               // CANN 9.1 and later.
  int32_t (*register_control)(ControlCallback);  // CANN 8.5 only.
  int32_t (*register_reporter)(ReportCallback);  // CANN 8.5 only.
};

// Binds to the simulator if the program has loaded it, and else to the Ascend driver and CANN.
// NotFound means that this machine has no driver; any other error, that it has one we cannot use.
absl::StatusOr<Symbols> BindSymbols();

// Asks AscendCL, if the program has loaded it, whether a model with this id is loaded.
bool IsModelLoaded(BackendKind backend, uint32_t model);

// torch_npu loads libmspti.so at its first collective or annotation, which replaces the hooks for
// names. In a program that has torch_npu, this gets the load over with before our hooks go in.
void LoadMsptiAheadOfTorch();

}  // namespace aclprof
