// The numbers by which records refer to devices, strings and the rest.
#pragma once

#include <cstdint>
#include <string_view>

namespace aclprof {

inline constexpr uint32_t kMaxDevices = 64;
inline constexpr uint32_t kUnset = 0xFFFFFFFF;
inline constexpr uint32_t kNoDevice = kUnset;
inline constexpr uint32_t kNoModel = kUnset;
inline constexpr uint32_t kNoContext = kUnset;  // The task as a whole.

// A backend's own numbers, which everything else only passes on. Its layouts give their values.
enum class ChipId : uint32_t;
enum class ChannelId : uint32_t;
enum class ReportKind : uint8_t;

// The layer of the software stack that a call belongs to, numbered as in the exported database.
inline constexpr uint16_t kLevelRuntime = 5000;
inline constexpr uint16_t kLevelHccl = 5500;
inline constexpr uint16_t kLevelAicpu = 6000;
inline constexpr uint16_t kLevelNode = 10000;
inline constexpr uint16_t kLevelModel = 15000;
inline constexpr uint16_t kLevelAcl = 20000;
inline constexpr uint16_t kLevelUser = 20500;

// The id by which records refer to a string. It is CANN's hash, which must agree bit for bit. CANN
// feeds it plain `char`, whose sign differs between x86-64 and AArch64.
template <typename Char = char>
constexpr uint64_t StringId(std::string_view text) {
  if (text.empty()) return UINT64_MAX;
  uint32_t high = 0;
  uint32_t low = 0;
  for (const char c : text) {
    const auto byte = static_cast<uint32_t>(static_cast<int>(static_cast<Char>(c)));
    high = high * 29 + byte;
    low = low * 131 + byte;
  }
  return uint64_t{high} << 32 | low;
}

}  // namespace aclprof
