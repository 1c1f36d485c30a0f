// Views of raw bytes, and alignment-safe moves between them and fixed-layout structs.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace aclprof {

static_assert(std::endian::native == std::endian::little, "every record is little-endian");

using Bytes = std::span<const uint8_t>;

template <typename T>
requires std::is_trivially_copyable_v<T> Bytes BytesOf(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof(T)};
}

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The caller has checked that a whole T lies at `from`.
template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

// Reads a T from untrusted bytes. Whatever they are too short to cover is zero.
template <typename T>
T LoadPadded(Bytes bytes) {
  if (bytes.size() >= sizeof(T)) return Load<T>(bytes.data());
  T value{};
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<uint8_t*>(&value));
  return value;
}

}  // namespace aclprof
