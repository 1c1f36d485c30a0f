// The byte-level coding of chunks: LEB128 numbers and length-prefixed bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace aclprof {

inline constexpr size_t kMaxVarintBytes = 10;

inline uint8_t* PutVarint(uint8_t* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) [[unlikely]] {
      *to++ = static_cast<uint8_t>(value | 0x80);
    }
  *to++ = static_cast<uint8_t>(value);
  return to;
}

// Folds a difference of either sign into a small unsigned number.
constexpr uint64_t ZigZag(uint64_t delta) { return (delta << 1) ^ (0 - (delta >> 63)); }
constexpr uint64_t UnZigZag(uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

// A growing buffer. Unlike a vector, it can be written through a bare pointer without being zeroed.
class Column {
 public:
  Column() = default;
  Column(Column&& other) noexcept { Swap(other); }
  Column& operator=(Column other) noexcept {
    Swap(other);
    return *this;
  }
  ~Column() { Free(); }

  // Makes room for `bytes` more, and returns where they go. Commit() then says how far they went.
  uint8_t* Reserve(size_t bytes) {
    if (capacity_ - size_ < bytes) [[unlikely]]
      Grow(bytes);
    return data_ + size_;
  }
  void Commit(const uint8_t* end) { size_ = end - data_; }

  void Number(uint64_t value) { Commit(PutVarint(Reserve(kMaxVarintBytes), value)); }
  void Real(double value) { Number(std::bit_cast<uint64_t>(value)); }
  void Raw(Bytes bytes) { Commit(std::copy(bytes.begin(), bytes.end(), Reserve(bytes.size()))); }
  void Blob(Bytes bytes) {
    Number(bytes.size());
    Raw(bytes);
  }
  void Text(std::string_view text) { Blob(AsBytes(text)); }

  Bytes bytes() const { return {data_, size_}; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void Grow(size_t bytes) {
    const size_t capacity = std::max(2 * capacity_, size_ + bytes);
    auto* data = static_cast<uint8_t*>(AllocateCounted(MemoryUse::kWriting, capacity));
    std::copy_n(data_, size_, data);
    Free();
    data_ = data;
    capacity_ = capacity;
  }

  void Free() {
    if (data_ != nullptr) FreeCounted(MemoryUse::kWriting, data_, capacity_);
  }

  void Swap(Column& other) {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  uint8_t* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Reads what a Column wrote. Past the end it gives zeros and empty views, and ok() turns false.
class Cursor {
 public:
  explicit Cursor(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint64_t Number() {
    // Counters have lengths that no branch predictor can guess, so up to 4 bytes are done without.
    if (left() >= sizeof(uint32_t)) [[likely]] {
      const auto word = Load<uint32_t>(at_);
      if (const uint32_t ends = ~word & 0x80808080; ends != 0) [[likely]] {
        const uint32_t bytes = word & (ends ^ (ends - 1));
        at_ += std::countr_zero(ends) / 8 + 1;
        return (bytes & 0x7F) | (bytes >> 1 & 0x3F80) | (bytes >> 2 & 0x1FC000) |
               (bytes >> 3 & 0xFE00000);
      }
    }
    const auto [value, next] = LongNumber(at_, end_);
    next != nullptr ? void(at_ = next) : Fail();
    return value;
  }
  double Real() { return std::bit_cast<double>(Number()); }
  Bytes Raw(size_t size) {
    if (size > left()) {
      Fail();
      return {};
    }
    at_ += size;
    return {at_ - size, size};
  }
  Bytes Blob() { return Raw(Number()); }
  std::string_view Text() { return AsText(Blob()); }

  void Fail() {
    ok_ = false;
    at_ = end_;
  }
  bool ok() const { return ok_; }
  bool done() const { return at_ == end_; }
  size_t left() const { return end_ - at_; }

 private:
  // With where it ends, or null. Static, so that the cursor can stay in registers.
  [[gnu::noinline]] static std::pair<uint64_t, const uint8_t*> LongNumber(const uint8_t* at,
                                                                          const uint8_t* end) {
    uint64_t value = 0;
    for (int shift = 0; at != end && shift < 64; shift += 7) {
      const uint8_t byte = *at++;
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return {value, at};
    }
    return {0, nullptr};
  }

  const uint8_t* at_;
  const uint8_t* end_;
  bool ok_ = true;
};

}  // namespace aclprof
