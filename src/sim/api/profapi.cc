// The part of libprofapi.so that is the same in every release.
#include "sim/api/vendor.h"
#include "sim/switchboard.h"

namespace {

namespace reporter = aclprof::reporter;
namespace switchboard = aclprof::sim::switchboard;

int32_t Pass(reporter::Call call, uint32_t flag, const void* record, uint32_t length) {
  return record != nullptr ? switchboard::Report(call, flag, record, length) : -1;
}

}  // namespace

int32_t profSetProfCommand(void* command, uint32_t length) {
  if (command == nullptr || length != sizeof(reporter::Command)) return -1;
  switchboard::SendCommand(*static_cast<const reporter::Command*>(command));
  return 0;
}

int32_t MsprofRegisterCallback(uint32_t module, switchboard::Producer callback) {
  if (callback == nullptr) return -1;
  switchboard::AddProducer(module, callback);
  return 0;
}

int32_t MsprofReportApi(uint32_t flag, const reporter::Api* api) {
  return Pass(reporter::Call::kApi, flag, api, sizeof *api);
}

int32_t MsprofReportEvent(uint32_t flag, const reporter::Event* event) {
  return Pass(reporter::Call::kEvent, flag, event, sizeof *event);
}

int32_t MsprofReportCompactInfo(uint32_t flag, const void* record, uint32_t length) {
  return Pass(reporter::Call::kCompact, flag, record, length);
}

int32_t MsprofReportAdditionalInfo(uint32_t flag, const void* record, uint32_t length) {
  return Pass(reporter::Call::kAdditional, flag, record, length);
}

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char* name) {
  if (name == nullptr) return -1;
  switchboard::NameType(level, type, name);
  return 0;
}

uint64_t MsprofGetHashId(const char* text, size_t length) {
  return switchboard::IdOf({text, text == nullptr ? 0 : length});
}

uint64_t MsprofStr2Id(const char* text, size_t length) { return MsprofGetHashId(text, length); }

uint64_t MsprofSysCycleTime() { return switchboard::Timestamp(); }

int32_t MsprofSetDeviceIdByGeModelIdx(uint32_t model, uint32_t /*device*/) {
  switchboard::SetModelLoaded(model, true);
  return 0;
}

int32_t MsprofUnsetDeviceIdByGeModelIdx(uint32_t model, uint32_t /*device*/) {
  switchboard::SetModelLoaded(model, false);
  return 0;
}
