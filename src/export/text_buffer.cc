#include "export/text_buffer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace aclprof {
namespace {

// ".000" to ".999"
constexpr auto kFractions = [] {
  std::array<std::array<char, 4>, 1000> all{};
  for (int i = 0; i < 1000; ++i) {
    all[i] = {'.', static_cast<char>('0' + i / 100), static_cast<char>('0' + i / 10 % 10),
              static_cast<char>('0' + i % 10)};
  }
  return all;
}();

// Most whole parts are small, and the table holds their digits too.
char* WriteWhole(char* at, uint64_t value) {
  if (value < 1000) {
    const int digits = 1 + (value >= 10) + (value >= 100);
    const auto text = std::bit_cast<uint32_t>(kFractions[value]) >> (8 * (4 - digits));
    std::memcpy(at, &text, sizeof(text));
    return at + digits;
  }
  at = WriteWhole(at, value / 1000);
  const auto text = std::bit_cast<uint32_t>(kFractions[value % 1000]) >> 8;
  std::memcpy(at, &text, sizeof(text));
  return at + 3;
}

}  // namespace

void TextBuffer::swap(TextBuffer& other) noexcept {
  std::swap(storage_, other.storage_);
  std::swap(end_, other.end_);
  std::swap(limit_, other.limit_);
}

TextBuffer& TextBuffer::operator<<(Thousandths number) {
  char* at = Room(kNumberBytes);
  auto magnitude = static_cast<uint64_t>(number.count);
  if (number.count < 0) {
    *at++ = '-';
    magnitude = -magnitude;
  }
  at = WriteWhole(at, magnitude / 1000);
  std::memcpy(at, kFractions[magnitude % 1000].data(), 4);
  end_ = at + 4;
  return *this;
}

TextBuffer& TextBuffer::operator<<(Decimal number) {
  if (number.value == 0) return *this << '0';
  if (std::abs(number.value) < 1e12) [[likely]] {
    const double rounded = number.value * 1000 + std::copysign(0.5, number.value);
    return *this << Thousandths{static_cast<int64_t>(rounded)};
  }
  return std::isfinite(number.value) ? *this << Exact{number.value} : *this << "N/A";
}

TextBuffer& TextBuffer::operator<<(Exact number) {
  char* at = Room(kNumberBytes);
  end_ = std::to_chars(at, at + kNumberBytes, number.value).ptr;
  return *this;
}

void TextBuffer::Grow(size_t bytes) {
  const std::string_view old = view();
  const size_t capacity = std::max<size_t>(2 * (old.size() + bytes), 1024);
  std::unique_ptr<char[]> storage(new char[capacity]);
  end_ = std::copy(old.begin(), old.end(), storage.get());
  limit_ = storage.get() + capacity;
  storage_ = std::move(storage);
}

}  // namespace aclprof
