#include "runtime/interop/injection.h"

#include <cstring>

#include "runtime/api/stamp.h"

namespace aclprof {

std::string_view CutMessage(const char* message) noexcept {
  if (message == nullptr) return "";
  size_t size = strnlen(message, rings::kMaxMessageBytes);
  const size_t shortest = rings::kMaxMessageBytes - 3;
  while (size > shortest && (message[size] & 0xC0) == 0x80) --size;
  return {message, size};
}

uint64_t StartInjectedRange(const StampLabel& label, void* stream) noexcept {
  uint32_t id = 0;
  return StartRange(label, id, stream) == ACL_SUCCESS ? id : 0;
}

void StopInjectedRange(uint64_t id) noexcept {
  if (id != 0 && id <= UINT32_MAX) StopRange(id);
}

}  // namespace aclprof
