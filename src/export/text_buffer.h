// Appending text and numbers at the speed of memcpy: no locale, no format string, no allocation.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace aclprof {

// A count of thousandths, written with three decimals: nanoseconds as microseconds, say.
struct Thousandths {
  int64_t count;
};

// Nanoseconds below a second, written as microseconds with all their digits: "000012.345".
struct WithinSecond {
  uint32_t ns;
};

// Written with three decimals, zero as "0", and anything but a finite number as "N/A".
struct Decimal {
  double value;
};

inline Decimal Microseconds(double ns) { return {ns / 1000}; }

// Written with as many digits as it takes to read it back.
struct Exact {
  double value;
};

// Each writes at most kNumberBytes at `at`, and returns where the number ends.
inline constexpr size_t kNumberBytes = 32;
char* WriteNumber(char* at, uint64_t number);
char* WriteNumber(char* at, int64_t number);
char* WriteNumber(char* at, Thousandths number);
char* WriteNumber(char* at, WithinSecond number);
char* WriteNumber(char* at, Decimal number);
char* WriteNumber(char* at, Exact number);

class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  std::string_view view() const { return {storage_.get(), size()}; }
  size_t size() const { return end_ - storage_.get(); }
  char& back() { return end_[-1]; }
  void clear() { end_ = storage_.get(); }
  void swap(TextBuffer& other) noexcept;

  TextBuffer& operator<<(std::string_view text) {
    if (!text.empty()) std::memcpy(Room(text.size()), text.data(), text.size());
    end_ += text.size();
    return *this;
  }
  TextBuffer& operator<<(char c) {
    *Room(1) = c;
    ++end_;
    return *this;
  }
  template <std::integral T>
  TextBuffer& operator<<(T value) {
    return Number(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value});
  }
  TextBuffer& operator<<(Thousandths number) { return Number(number); }
  TextBuffer& operator<<(WithinSecond number) { return Number(number); }
  TextBuffer& operator<<(Decimal number) { return Number(number); }
  TextBuffer& operator<<(Exact number) { return Number(number); }

  // Gives `write` room for `bytes`. It returns where its text ends.
  template <typename Write>
  TextBuffer& Append(size_t bytes, Write write) {
    end_ = write(Room(bytes));
    return *this;
  }

 private:
  template <typename T>
  TextBuffer& Number(T number) {
    return Append(kNumberBytes, [&](char* at) { return WriteNumber(at, number); });
  }

  char* Room(size_t bytes) {
    if (static_cast<size_t>(limit_ - end_) < bytes) [[unlikely]] {
      Grow(bytes);
    }
    return end_;
  }
  [[gnu::noinline]] void Grow(size_t bytes);

  std::unique_ptr<char[]> storage_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace aclprof
