#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <new>

#include "base/fork.h"

namespace aclprof {

// One T per thread, made on first use and destroyed when the thread ends.
//
// `thread_local` will not do. A library loaded by dlopen has no static TLS, so each access calls
// into the loader, which can allocate and lock again whenever the host loads another library. Here
// the thread pointer picks a slot in a table instead: a multiplication, a load and a comparison.
template <typename T>
class PerThread {
 public:
  // Null before the thread's first Get(), and for the rare thread whose slot another one has.
  static T* Peek() {
    const uintptr_t self = Self();
    const Slot& slot = SlotOf(self);
    // Relaxed: only this thread ever stores `self` there.
    if (slot.owner.load(std::memory_order_relaxed) != self) [[unlikely]]
      return nullptr;
    if (slot.value == nullptr) __builtin_unreachable();
    return slot.value;
  }

  // For callers that can fail. A `thread_local` with a destructor aborts without memory.
  static T& GetOrThrow() {
    T* value = Get();
    if (value == nullptr) throw std::bad_alloc();
    return *value;
  }

  // Null only if memory has run out.
  static T* Get() noexcept {
    static_cast<void>(&reset_in_child_);  // A template's member exists only if it is used.
    if (T* value = Peek()) return value;
    auto* value = static_cast<T*>(pthread_getspecific(Key()));
    if (value == nullptr) {
      value = new (std::nothrow) T;
      if (value == nullptr) return nullptr;
      if (pthread_setspecific(Key(), value) != 0) {
        delete value;
        return nullptr;
      }
    }
    Slot& slot = SlotOf(Self());
    uintptr_t owner = slot.owner.load(std::memory_order_relaxed);
    // This acquire pairs with the release in Destroy: the previous owner is done with `value`.
    if (owner == 0 &&
        slot.owner.compare_exchange_strong(owner, Self(), std::memory_order_acquire)) {
      slot.value = value;
    }
    return value;
  }

 private:
  friend struct InlineLayout;

  static constexpr int kSlotBits = 12;

  struct Slot {
    std::atomic<uintptr_t> owner;
    T* value;
  };

  static uintptr_t Self() { return reinterpret_cast<uintptr_t>(__builtin_thread_pointer()); }

  static Slot& SlotOf(uintptr_t self) {
    return slots_[static_cast<uint32_t>(self) * 0x9E3779B1U >> (32 - kSlotBits)];
  }

  static void Destroy(void* value) {
    if (Peek() != nullptr) SlotOf(Self()).owner.store(0, std::memory_order_release);
    delete static_cast<T*>(value);
  }

  static pthread_key_t Key() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, Destroy);
      return made;
    }();
    return key;
  }

  // In a forked child every T describes the parent. They are leaked, not destroyed.
  static void ForgetAll() {
    for (Slot& slot : slots_) {
      if (slot.owner.load(std::memory_order_relaxed) != 0) {
        slot.owner.store(0, std::memory_order_relaxed);
      }
    }
    pthread_setspecific(Key(), nullptr);
  }

  static inline Slot slots_[1 << kSlotBits];
  // Makes the key as the library loads, when no fork of the program's can interrupt that.
  static inline const ResetInChild reset_in_child_{(Key(), ForgetAll)};
};

}  // namespace aclprof
