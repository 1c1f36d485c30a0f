// Appending text and numbers at the speed of memcpy: no locale, no format string, no allocation.
#pragma once

#include <charconv>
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

// Written with three decimals, zero as "0", and anything but a finite number as "N/A".
struct Decimal {
  double value;
};

inline Decimal Microseconds(double ns) { return {ns / 1000}; }

// Written with as many digits as it takes to read it back.
struct Exact {
  double value;
};

class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  std::string_view view() const { return {storage_.get(), size()}; }
  size_t size() const { return end_ - storage_.get(); }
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
    char* at = Room(kNumberBytes);
    end_ = std::to_chars(at, at + kNumberBytes, value).ptr;
    return *this;
  }
  TextBuffer& operator<<(Thousandths number);
  TextBuffer& operator<<(Decimal number);
  TextBuffer& operator<<(Exact number);

 private:
  static constexpr size_t kNumberBytes = 32;

  char* Room(size_t bytes) {
    if (static_cast<size_t>(limit_ - end_) < bytes) [[unlikely]] {
      Grow(bytes);
    }
    return end_;
  }
  void Grow(size_t bytes);

  std::unique_ptr<char[]> storage_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace aclprof
