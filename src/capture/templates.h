// Most records differ from an earlier one only in their times and counters. What is left of a
// record without those is its template, which a section stores once and then refers to by number.
#pragma once

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "capture/columns.h"

namespace aclprof {

class TemplateEncoder {
 public:
  // It remembers up to this many, which must be a power of two.
  explicit TemplateEncoder(size_t slots) : by_hash_(slots), by_context_(slots) {}

  // The template that followed the last two the time before, or null. A program repeats itself, so
  // comparing with this mostly saves drafting and hashing. If it is right, call AddExpected.
  const uint8_t* Expected() const {
    const Slot& slot = by_context_[context_];
    return slot.number != 0 ? templates_.bytes().data() + slot.offset : nullptr;
  }
  void AddExpected() { Choose(by_context_[context_].number, by_context_[context_].number); }

  // Otherwise write the template here, and then call Add. Templates that can differ in size must
  // begin with their size.
  uint8_t* Draft(size_t most_bytes) { return templates_.Reserve(most_bytes); }

  [[gnu::noinline]] void Add(const uint8_t* draft, size_t bytes) {
    Slot& slot = by_hash_[XXH3_64bits(draft, bytes) & (by_hash_.size() - 1)];
    const bool known =
        slot.number != 0 && std::memcmp(templates_.bytes().data() + slot.offset, draft, bytes) == 0;
    if (!known) {
      slot = {static_cast<uint32_t>(templates_.size()), ++count_};
      templates_.Commit(draft + bytes);
    }
    by_context_[context_] = slot;
    Choose(slot.number, known ? slot.number : 0);
  }

  bool empty() const { return choices_.empty(); }

  // Appends the templates, `between`, and the choices, and starts afresh.
  void MoveTo(Columns& out, Column& between) {
    for (Column* column : {&templates_, &between, &choices_}) out.Take(*column);
    for (Slots* slots : {&by_hash_, &by_context_}) std::ranges::fill(*slots, Slot{});
    count_ = 0;
  }

 private:
  struct Slot {
    uint32_t offset;
    uint32_t number;  // From 1.
  };

  using Slots = std::vector<Slot, CountingAllocator<Slot, MemoryUse::kWriting>>;

  void Choose(uint32_t number, uint32_t choice) {
    choices_.Number(choice);
    const uint32_t mixed = (std::exchange(last_, number) * 0x10001 + number * 0x101) * 0x9E3779B1;
    context_ = mixed >> 16 & (by_context_.size() - 1);
  }

  Slots by_hash_;
  Slots by_context_;
  size_t context_ = 0;
  uint32_t last_ = 0;
  Column templates_;
  Column choices_;  // For each record: its template's number, or 0 for the next new one.
  uint32_t count_ = 0;
};

class TemplateDecoder {
 public:
  // Version 1 has no choices: each of its records has a new template.
  TemplateDecoder(Bytes templates, Bytes choices)
      : templates_(templates), choices_(choices), has_choices_(!choices.empty()) {}

  bool done() const { return has_choices_ ? choices_.done() : templates_.done(); }

  // Empty if the section is malformed. `take` takes a new template off a cursor.
  Bytes Next(auto take) {
    if (!has_choices_) return take(templates_);
    const uint64_t choice = choices_.Number();
    if (choice == 0) return known_.emplace_back(take(templates_));
    return choice <= known_.size() ? known_[choice - 1] : Bytes();
  }

 private:
  Cursor templates_;
  Cursor choices_;
  bool has_choices_;
  std::vector<Bytes> known_;
};

}  // namespace aclprof
