#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/api/stamp.h"
#include "runtime/interop/injection.h"

namespace aclprof {

// A thread's NVTX pushes. NVTX has a stack for each domain, and two domains' ranges need not nest,
// while a ring has one stack. So the domain that finds that one empty gets it, and the pushes of
// the others are recorded as started ranges meanwhile.
class NvtxStacks {
 public:
  // Both return the range's level in its domain, from 0. `label` is null for a range that is not
  // to be recorded.
  int Push(DomainId domain, const StampLabel* label) {
    Stack& stack = StackOf(domain);
    if (stack.depth < kMaxDepth) {
      uint64_t& range = stack.ranges.emplace_back(kUnrecorded);
      if (label != nullptr) range = Open(domain, *label);
    }
    return static_cast<int>(std::min(stack.depth++, kMaxDepth));
  }

  // Negative if the domain has nothing pushed.
  int Pop(DomainId domain) {
    Stack& stack = StackOf(domain);
    if (stack.depth == 0) return -1;
    if (stack.depth <= kMaxDepth) {
      Close(stack.ranges.back());
      stack.ranges.pop_back();
    }
    return static_cast<int>(std::min(--stack.depth, kMaxDepth));
  }

 private:
  static constexpr uint64_t kMaxDepth = 1 << 20;  // For a program that never pops.
  static constexpr uint64_t kUnrecorded = 0;
  static constexpr uint64_t kPushed = UINT64_MAX;

  struct Stack {
    DomainId domain;
    uint64_t depth = 0;
    std::vector<uint64_t> ranges;  // kUnrecorded, kPushed, or the id of a started range.
  };

  // Takes over an empty stack, so there are only as many as domains have ranges open at once.
  Stack& StackOf(DomainId domain) {
    Stack* vacant = nullptr;
    for (Stack& stack : stacks_) {
      if (stack.domain == domain) return stack;
      if (stack.depth == 0) vacant = &stack;
    }
    if (vacant == nullptr) vacant = &stacks_.emplace_back();
    vacant->domain = domain;
    return *vacant;
  }

  uint64_t Open(DomainId domain, const StampLabel& label) {
    if (pushed_ != 0 && owner_ != domain) return StartInjectedRange(label);
    if (PushLabel(label) != ACL_SUCCESS) return kUnrecorded;
    owner_ = domain;
    ++pushed_;
    return kPushed;
  }

  void Close(uint64_t range) {
    if (range != kPushed) return StopInjectedRange(range);
    --pushed_;
    PopLabel();
  }

  std::vector<Stack> stacks_;
  DomainId owner_ = 0;  // Of the ring's stack, while `pushed_` is not 0.
  size_t pushed_ = 0;
};

}  // namespace aclprof
