// What mstx and NVTX have in common. Both are headers that look for a profiler at run time, and
// hand it tables of function pointers to fill in.
#pragma once

#include <cstdint>
#include <string_view>

#include "collector/stamp_label.h"
#include "runtime/process/domains.h"

namespace aclprof {

// One module's slots. Each holds the address of one of the client's function pointers.
class InjectionTable {
 public:
  using Slots = void (***)();

  InjectionTable(Slots slots, unsigned size) : slots_(slots), size_(slots != nullptr ? size : 0) {}

  // Does nothing if the client's header is too old to have the slot.
  template <typename Function>
  void Install(unsigned slot, Function* function) const {
    if (slot >= size_ || slots_[slot] == nullptr) return;
    *slots_[slot] = reinterpret_cast<void (*)()>(function);
  }

 private:
  Slots slots_;
  unsigned size_;
};

// These interfaces set no limit, so a long message is cut, between two characters.
std::string_view CutMessage(const char* message) noexcept;

// Their range ids have 64 bits, and 0 stands for none.
uint64_t StartInjectedRange(const StampLabel& label, void* stream = nullptr) noexcept;
void StopInjectedRange(uint64_t id) noexcept;

}  // namespace aclprof
