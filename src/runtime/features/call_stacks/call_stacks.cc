#include "runtime/features/call_stacks/call_stacks.h"

#include <dlfcn.h>
#include <xxhash.h>

#include <array>
#include <atomic>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/loader.h"
#include "base/name_patterns.h"
#include "collector/loss_totals.h"
#include "collector/process_dictionary.h"
#include "collector/thread_ring.h"
#include "collector/threads/frames.h"

namespace aclprof {
namespace {

constexpr int kMaxFrames = 64;
constexpr size_t kMaxDistinctStacks = 16384;

// Never freed, because a producer can be reading any that was ever current.
struct StackChoice {
  std::pair<std::string, std::string> lists;
  const StackChoice* previous;
  NamePatterns ranges{lists.first};
  NamePatterns launches{lists.second};
  int (*backtrace)(void**, int) = nullptr;
  // Direct-mapped: a name's id, with the verdict as its lowest bit. Relaxed: each stands alone.
  mutable std::array<std::atomic<uint64_t>, 4096> launch_verdicts{};
};

// The release in ChooseCallStacks pairs with the acquires in the producers' two functions.
std::atomic<const StackChoice*> g_stack_choice = nullptr;

// Without the innermost frames, which are this library's.
CallStack DescribeStack(uint64_t id, std::span<void* const> addresses) {
  const std::string own = LocateFrame(reinterpret_cast<uintptr_t>(&g_stack_choice)).module;
  CallStack stack{id};
  for (const void* address : addresses) {
    CallStack::Frame frame = LocateFrame(reinterpret_cast<uintptr_t>(address));
    if (!stack.frames.empty() || frame.module != own) stack.frames.push_back(std::move(frame));
  }
  return stack;
}

// Gives the id of the calling thread's stack, which is then in the dictionary; or 0.
uint64_t TakeStack(const StackChoice& choice) {
  if (choice.backtrace == nullptr) return 0;
  const std::lock_guard lock(g_unwind_mutex);
  static auto& known = *new CountedSet<uint64_t, MemoryUse::kDictionary>;
  void* addresses[kMaxFrames];
  const size_t depth = std::max(choice.backtrace(addresses, kMaxFrames), 0);
  const uint64_t id = XXH3_64bits(addresses, depth * sizeof(void*));
  if (known.contains(id)) return id;
  if (known.size() == kMaxDistinctStacks) {
    g_loss_totals.Add(Loss::kNamesDropped, 1);
    return 0;
  }
  ProcessDictionary::Get().AddCallStack(DescribeStack(id, {addresses, depth}));
  known.insert(id);
  return id;
}

uint64_t StackForLabel(std::string_view message) noexcept {
  try {
    const StackChoice* choice = g_stack_choice.load(std::memory_order_acquire);
    return choice != nullptr && choice->ranges.Match(message) ? TakeStack(*choice) : 0;
  } catch (const std::bad_alloc&) {
    g_loss_totals.Add(Loss::kNamesDropped, 1);
    return 0;
  }
}

bool WantsLaunch(const StackChoice& choice, uint64_t name) {
  auto& slot = choice.launch_verdicts[(name >> 1) % choice.launch_verdicts.size()];
  uint64_t verdict = slot.load(std::memory_order_relaxed);
  if ((verdict | 1) != (name | 1)) {
    const bool wanted = choice.launches.Match(ProcessDictionary::Get().StringOf(name));
    verdict = (name & ~uint64_t{1}) | (wanted ? 1 : 0);
    slot.store(verdict, std::memory_order_relaxed);
  }
  return (verdict & 1) != 0;
}

void StampLaunchStack(uint64_t name) noexcept {
  try {
    const StackChoice* choice = g_stack_choice.load(std::memory_order_acquire);
    if (g_gates.reports.load(std::memory_order_relaxed) == nullptr) return;
    ThreadRing* ring = ThisThreadRing::Peek();
    if (ring == nullptr || choice == nullptr || !WantsLaunch(*choice, name)) return;
    ring->LaunchStack(TakeStack(*choice));
  } catch (const std::bad_alloc&) {
    g_loss_totals.Add(Loss::kNamesDropped, 1);
  }
}

// Opened privately: it also defines _Unwind_*, and in the global scope would take over C++
// exceptions.
absl::Status LoadUnwinder(StackChoice& choice) {
  if (choice.previous != nullptr) choice.backtrace = choice.previous->backtrace;
  if (choice.backtrace != nullptr || (choice.ranges.empty() && choice.launches.empty())) {
    return absl::OkStatus();
  }
  void* library = OpenLibrary("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, "unw_backtrace") : nullptr;
  if (function == nullptr) {
    return absl::UnavailableError(absl::StrCat("call stacks need libunwind: ", dlerror()));
  }
  choice.backtrace = reinterpret_cast<decltype(choice.backtrace)>(function);
  return absl::OkStatus();
}

}  // namespace

absl::Status ChooseCallStacks(const std::string& ranges, const std::string& launches) {
  const StackChoice* current = g_stack_choice.load(std::memory_order_acquire);
  const std::pair lists(ranges, launches);
  if (lists == (current != nullptr ? current->lists : decltype(lists)())) return absl::OkStatus();
  auto* choice = new StackChoice{lists, current};
  absl::Status status = LoadUnwinder(*choice);
  g_stack_choice.store(choice, std::memory_order_release);
  g_label_stack.store(choice->ranges.empty() ? nullptr : StackForLabel, std::memory_order_relaxed);
  g_launch_observer.store(choice->launches.empty() ? nullptr : StampLaunchStack,
                          std::memory_order_relaxed);
  return status;
}

}  // namespace aclprof
