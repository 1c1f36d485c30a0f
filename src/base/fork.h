// State that a fork affects registers itself, with one of these objects at namespace scope beside
// it. A child has none of our threads, so it abandons what they use, and starts out switched off.
#pragma once

#include <cstdint>
#include <mutex>

namespace aclprof {

// Call it once, when the library loads.
void InstallForkHandlers();

// Changes in a forked child, so that an object can tell that it was inherited.
uint32_t ForkGeneration();

// `reset` runs in each child. It must not allocate or lock: the host's allocator can be locked
// until its own handler has run.
class ResetInChild {
 public:
  explicit ResetInChild(void (*reset)()) noexcept;
  ResetInChild(const ResetInChild&) = delete;

 private:
  friend struct ForkHandlers;

  void (*const reset_)();
  const ResetInChild* const next_;
};

// A fork waits for `mutex`, so that the child can go on using what that guards.
class LockedDuringFork {
 public:
  // An inner mutex may be taken while an outer one is held. No other nesting is allowed.
  enum class Nesting : uint8_t { kOuter, kInner };

  explicit LockedDuringFork(std::mutex& mutex, Nesting nesting = Nesting::kInner) noexcept;
  LockedDuringFork(const LockedDuringFork&) = delete;

 private:
  friend struct ForkHandlers;

  std::mutex& mutex_;
  const Nesting nesting_;
  const LockedDuringFork* const next_;
};

}  // namespace aclprof
