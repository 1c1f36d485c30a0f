#include "collector/threads/native_stack.h"

#include <asm/perf_regs.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "collector/threads/frames.h"

namespace aclprof {
namespace {

constexpr size_t kStackBytes = 16 << 10;
constexpr size_t kMaxCallers = 32;

// Reads any address of this process. One that is not mapped gives zeros, and no signal.
class Memory {
 public:
  size_t Read(uintptr_t address, void* to, size_t bytes) const {
    return std::max<ssize_t>(pread(file_.get(), to, bytes, static_cast<off_t>(address)), 0);
  }
  template <typename T>
  T At(uintptr_t address) const {
    T value{};
    Read(address, &value, sizeof(value));
    return value;
  }

 private:
  UniqueFd file_{open("/proc/self/mem", O_RDONLY | O_CLOEXEC)};
};

struct Snapshot {
  uintptr_t pc = 0;
  std::vector<uintptr_t> stack = std::vector<uintptr_t>(kStackBytes / sizeof(uintptr_t));
};

// CalleeBefore gives nothing unless a call precedes the address, and 0 if its target is unknown.
#if defined(__x86_64__)
constexpr uint64_t kStackPointer = uint64_t{1} << PERF_REG_X86_SP;

std::optional<uintptr_t> CalleeBefore(uintptr_t address, const Memory& memory) {
  const auto code = memory.At<std::array<uint8_t, 7>>(address - 7);
  const uintptr_t relative = address + Load<int32_t>(&code[3]);
  if (code[2] == 0xE8) {
    const bool is_plt = memory.At<uint16_t>(relative) == 0x25FF;
    if (!is_plt) return relative;
    return memory.At<uintptr_t>(relative + 6 + memory.At<int32_t>(relative + 2));
  }
  if (code[1] == 0xFF && code[2] == 0x15) return memory.At<uintptr_t>(relative);
  for (const size_t start : {0, 1, 3, 4, 5}) {
    if (code[start] == 0xFF && (code[start + 1] & 0x38) == 0x10) return 0;
  }
  return std::nullopt;
}
#else
constexpr uint64_t kStackPointer = uint64_t{1} << PERF_REG_ARM64_SP;

std::optional<uintptr_t> CalleeBefore(uintptr_t address, const Memory& memory) {
  const auto code = memory.At<uint32_t>(address - 4);
  if (code >> 26 == 0x25) return address - 4 + (static_cast<int32_t>(code << 6) >> 4);  // BL
  if ((code & 0xFFFFFC1F) == 0xD63F0000) return 0;                                      // BLR
  return std::nullopt;
}
#endif

// The file ends in the stack pointer and the program counter, or says "running".
std::optional<Snapshot> SnapshotIfBlocked(uint32_t thread, const Memory& memory) {
  const UniqueFd file(
      open(absl::StrCat("/proc/self/task/", thread, "/syscall").c_str(), O_RDONLY | O_CLOEXEC));
  char text[256] = "";
  char* pc = read(file.get(), text, sizeof(text) - 1) > 0 ? std::strrchr(text, ' ') : nullptr;
  if (pc == nullptr) return std::nullopt;
  *pc = '\0';
  const char* sp = std::strrchr(text, ' ');
  if (sp == nullptr) return std::nullopt;
  Snapshot snapshot{std::strtoull(pc + 1, nullptr, 16)};
  memory.Read(std::strtoull(sp, nullptr, 16), snapshot.stack.data(), kStackBytes);
  return snapshot;
}

std::optional<Snapshot> SnapshotWhileRunning(uint32_t thread) {
  // Some filters answer this call by killing the process.
  if (prctl(PR_GET_SECCOMP) != 0) return std::nullopt;
  perf_event_attr wanted{.type = PERF_TYPE_SOFTWARE, .size = sizeof(wanted)};
  wanted.config = PERF_COUNT_SW_TASK_CLOCK;
  wanted.sample_period = 200 * kMicrosecond;
  wanted.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.sample_regs_user = kStackPointer;
  wanted.sample_stack_user = kStackBytes;
  wanted.exclude_kernel = wanted.exclude_hv = wanted.wakeup_events = 1;
  struct Sample {
    perf_event_header header;
    uint64_t pc;
    uint64_t abi;
    uint64_t sp;
    uint64_t stack_bytes;
    uintptr_t stack[kStackBytes / sizeof(uintptr_t)];
    uint64_t bytes_filled;
  };

  const UniqueFd event(static_cast<int>(
      syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  const size_t page = getpagesize();
  const size_t bytes = page + std::max(page, 2 * kStackBytes);
  // Writable, so that the kernel never overwrites the first sample.
  void* ring = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (ring == MAP_FAILED) return std::nullopt;
  const absl::Cleanup unmap = [&] { munmap(ring, bytes); };
  pollfd wait{event.get(), POLLIN};
  poll(&wait, 1, 10);
  ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  const auto& sample = *reinterpret_cast<const Sample*>(static_cast<char*>(ring) + page);
  if (sample.header.type != PERF_RECORD_SAMPLE || sample.header.size != sizeof(Sample)) {
    return std::nullopt;
  }
  Snapshot snapshot{sample.pc};
  std::memcpy(snapshot.stack.data(), sample.stack, std::min(sample.bytes_filled, kStackBytes));
  return snapshot;
}

// Null outside every function that has unwinding tables.
uintptr_t FunctionAround(uintptr_t address) {
  return reinterpret_cast<uintptr_t>(
      _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address)));
}

}  // namespace

std::vector<CallStack::Frame> NativeFramesOf(uint32_t thread) {
  const Memory memory;
  std::optional<Snapshot> snapshot = SnapshotIfBlocked(thread, memory);
  if (!snapshot) snapshot = SnapshotWhileRunning(thread);
  if (!snapshot) return {};

  struct Call {
    uintptr_t address;
    uintptr_t function;
  };
  const std::lock_guard lock(g_unwind_mutex);
  std::vector<Call> calls = {{snapshot->pc + 1, FunctionAround(snapshot->pc + 1)}};
  for (const uintptr_t word : snapshot->stack) {
    const uintptr_t function = word != 0 ? FunctionAround(word) : 0;
    const auto callee = function != 0 ? CalleeBefore(word, memory) : std::nullopt;
    if (!callee) continue;
    const auto called = std::find_if(calls.rbegin(), calls.rend(), [&](const Call& call) {
      return *callee != 0 && call.function == *callee;
    });
    if (called != calls.rend()) calls.erase(called.base(), calls.end());
    calls.push_back({word, function});
  }
  calls.resize(std::min(calls.size(), kMaxCallers));
  std::vector<CallStack::Frame> frames;
  frames.reserve(calls.size());
  for (const Call& call : calls) frames.push_back(LocateFrame(call.address));
  return frames;
}

}  // namespace aclprof
