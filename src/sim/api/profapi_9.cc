// The part of libprofapi.so that is particular to CANN 9.x, which libaclsim.so follows.
#include "sim/api/vendor.h"
#include "sim/switchboard.h"

int32_t MsprofRegisterProfileCallback(int32_t which, void* hook, uint32_t length) {
  using aclprof::reporter::Hook;
  const auto slot = static_cast<Hook>(which);
  if (length != sizeof hook || !aclprof::sim::switchboard::SetHook(slot, hook)) return -1;
  if (slot == Hook::kDevice) aclprof::sim::switchboard::ReplayDevices();
  return 0;
}

char* MsprofId2Str(uint64_t id) { return const_cast<char*>(aclprof::sim::switchboard::TextOf(id)); }
