#pragma once

#include <xxhash.h>

#include <cstdint>
#include <cstring>
#include <string_view>

#include "capture/rings.h"

namespace aclprof {

// What a stamp says, resolved when it is set: the record to copy into a page, and a hash by which a
// thread knows that its page has it already.
class StampLabel {
 public:
  StampLabel() { Clear(); }

  void Clear() {
    body_.fields = {};
    size_ = 0;
    seed_ = 0;
    key_ = kBlankKey;
  }

  // At most rings::kMaxMessageBytes.
  void SetMessage(std::string_view message) {
    // Most are this short, and then neither the hash nor the copy needs a call.
    const size_t size = message.size();
    if (size > 16 && size <= 32) return KeepInHalves<16>(message);
    if (size > 8 && size <= 16) return KeepInHalves<8>(message);
    Keep(message);
  }

  void SetFields(const rings::LabelFields& fields) {
    const uint64_t seed = XXH3_64bits(&fields, sizeof(fields));
    key_ ^= seed_ ^ seed;
    seed_ = seed;
    body_.fields = fields;
  }

  // In place of the hash of the message and the fields, which must be set before.
  void SetKey(uint64_t key) { key_ = key; }

  uint64_t key() const { return key_; }
  std::string_view message() const { return {body_.message, size_}; }
  const rings::LabelFields& fields() const { return body_.fields; }

  rings::Head head() const {
    return {rings::Kind::kLabel, 0, static_cast<uint16_t>(sizeof(body_.fields) + size_), 0};
  }
  const void* body() const { return &body_; }

 private:
  static constexpr uint64_t kBlankKey = 0x9E3779B97F4A7C15;

  void Hash(std::string_view message) {
    size_ = message.size();
    key_ = XXH3_64bits(message.data(), message.size()) ^ seed_;
  }

  [[gnu::noinline]] void Keep(std::string_view message) {
    Hash(message);
    std::memcpy(body_.message, message.data(), message.size());
  }

  // They can overlap.
  template <size_t kHalf>
  void KeepInHalves(std::string_view message) {
    Hash(message);
    for (const size_t at : {size_t{0}, message.size() - kHalf}) {
      std::memcpy(body_.message + at, message.data() + at, kHalf);
    }
  }

  uint64_t key_;
  uint64_t seed_;  // The fields' part of the key.
  size_t size_;
  struct {
    rings::LabelFields fields;
    char message[rings::kMaxMessageBytes];
  } body_;
};

}  // namespace aclprof
