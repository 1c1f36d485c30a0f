#include "export/text_buffer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/bytes.h"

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

// These two write a byte too many, and the table holds their digits too.

char* WriteLeading(char* at, uint32_t below_1000) {
  const int digits = 1 + (below_1000 >= 10) + (below_1000 >= 100);
  Store(at, std::bit_cast<uint32_t>(kFractions[below_1000]) >> (8 * (4 - digits)));
  return at + digits;
}

char* WriteThree(char* at, uint32_t below_1000) {
  Store(at, std::bit_cast<uint32_t>(kFractions[below_1000]) >> 8);
  return at + 3;
}

[[gnu::noinline]] char* WriteMillions(char* at, uint64_t number) {
  at = WriteNumber(at, number / 1'000'000);
  const auto rest = static_cast<uint32_t>(number % 1'000'000);
  return WriteThree(WriteThree(at, rest / 1000), rest % 1000);
}

// Writes a minus if need be, and returns the magnitude.
uint64_t WriteSign(char*& at, int64_t number) {
  if (number >= 0) [[likely]]
    return number;
  *at++ = '-';
  return 0 - static_cast<uint64_t>(number);
}

}  // namespace

char* WriteNumber(char* at, uint64_t number) {
  if (number < 1000) return WriteLeading(at, number);
  if (number >= 1'000'000) return WriteMillions(at, number);
  const auto small = static_cast<uint32_t>(number);
  return WriteThree(WriteLeading(at, small / 1000), small % 1000);
}

char* WriteNumber(char* at, int64_t number) {
  const uint64_t magnitude = WriteSign(at, number);
  return WriteNumber(at, magnitude);
}

char* WriteNumber(char* at, Thousandths number) {
  const uint64_t magnitude = WriteSign(at, number.count);
  at = WriteNumber(at, magnitude / 1000);
  Store(at, kFractions[magnitude % 1000]);
  return at + 4;
}

char* WriteNumber(char* at, WithinSecond number) {
  at = WriteThree(WriteThree(at, number.ns / 1'000'000), number.ns / 1000 % 1000);
  Store(at, kFractions[number.ns % 1000]);
  return at + 4;
}

char* WriteNumber(char* at, Decimal number) {
  if (number.value == 0) {
    *at = '0';
    return at + 1;
  }
  if (std::abs(number.value) < 1e12) [[likely]] {
    const double rounded = number.value * 1000 + std::copysign(0.5, number.value);
    return WriteNumber(at, Thousandths{static_cast<int64_t>(rounded)});
  }
  return std::isfinite(number.value) ? WriteNumber(at, Exact{number.value})
                                     : std::copy_n("N/A", 3, at);
}

[[gnu::noinline]] char* WriteNumber(char* at, Exact number) {
  return std::to_chars(at, at + kNumberBytes, number.value).ptr;
}

void TextBuffer::swap(TextBuffer& other) noexcept {
  std::swap(storage_, other.storage_);
  std::swap(end_, other.end_);
  std::swap(limit_, other.limit_);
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
