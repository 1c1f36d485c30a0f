#include "faults/injector.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names.
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace aclprof::test {
namespace {

struct Span {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool Has(uintptr_t address) const { return begin <= address && address < end; }
};

struct Module {
  Span code;
  Span data;
};

Module FindModule(std::string_view name) {
  std::pair<std::string_view, Module> search{name, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* argument) {
        auto& [wanted, module] = *static_cast<decltype(search)*>(argument);
        const std::string_view path = info->dlpi_name;
        if (wanted.empty() ? !path.empty() : path.find(wanted) == std::string_view::npos) return 0;
        for (const auto& part : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const Span span{info->dlpi_addr + part.p_vaddr,
                          info->dlpi_addr + part.p_vaddr + part.p_memsz};
          if (part.p_type == PT_LOAD && (part.p_flags & PF_X) != 0) module.code = span;
          if (part.p_type == PT_LOAD && (part.p_flags & PF_W) != 0) module.data = span;
        }
        return 1;
      },
      &search);
  return search.second;
}

Module g_library;
Module g_simulator;
Module g_program;
Module g_libc;
Module g_protobuf;  // Only the simulator uses it.

std::atomic<bool> g_watching = false;
std::atomic<uint64_t> g_calls = 0;
std::atomic<uint64_t> g_first_failure = UINT64_MAX;
std::atomic<uint64_t> g_last_failure = 0;
thread_local bool t_inside = false;

struct Block {
  size_t bytes;
  uint64_t call;
};
std::mutex g_blocks_mutex;
std::map<uintptr_t, Block>* g_blocks = nullptr;

// What the libraries allocated as they loaded, which can point to later blocks.
constinit bool g_loading = true;
constinit std::array<Span, 1 << 14> g_early_blocks;
constinit size_t g_early_count = 0;
[[gnu::constructor]] void EndLoading() { g_loading = false; }

enum class Caller : uint8_t { kOther, kLibrary, kLibraryThroughLibc };

// The innermost of the library, the simulator and this program, past our own frames. The stack is
// unwound, which takes most of a run's time, only if the direct caller is none of them.
Caller FindCaller(const void* direct = nullptr) {
  if (!g_watching || t_inside) return Caller::kOther;
  const auto from = reinterpret_cast<uintptr_t>(direct);
  if (g_library.code.Has(from)) return Caller::kLibrary;
  for (const Module* other : {&g_simulator, &g_protobuf, &g_program}) {
    if (other->code.Has(from)) return Caller::kOther;
  }
  struct Walk {
    bool left_program = false;
    bool through_libc = false;
    Caller caller = Caller::kOther;
  } walk;
  t_inside = true;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        Walk& state = *static_cast<Walk*>(argument);
        const uintptr_t address = _Unwind_GetIP(context);
        if (g_library.code.Has(address)) {
          state.caller = state.through_libc ? Caller::kLibraryThroughLibc : Caller::kLibrary;
          return _URC_END_OF_STACK;
        }
        const bool in_program = g_program.code.Has(address);
        if (g_simulator.code.Has(address) || (in_program && state.left_program))
          return _URC_END_OF_STACK;
        state.left_program |= !in_program;
        state.through_libc |= g_libc.code.Has(address);
        return _URC_NO_REASON;
      },
      &walk);
  t_inside = false;
  return walk.caller;
}

bool Fails(Caller caller, int error) {
  if (caller == Caller::kOther) return false;
  const uint64_t call = ++g_calls;
  if (call < g_first_failure || call > g_last_failure) return false;
  errno = error;
  return true;
}

bool Fails(int error) { return Fails(FindCaller(), error); }

template <typename Action>
void WithBlocks(Action action) {
  if (!g_watching || t_inside) return;
  t_inside = true;
  {
    const std::lock_guard lock(g_blocks_mutex);
    action(*g_blocks);
  }
  t_inside = false;
}

// What the C library allocates is its own to keep.
template <typename Real>
void* Allocate(size_t bytes, Real real, const void* direct_caller = nullptr) {
  const Caller caller = FindCaller(direct_caller);
  if (Fails(caller, ENOMEM)) return nullptr;
  void* block = real();
  if (g_loading) {
    g_early_blocks.at(g_early_count++) = {reinterpret_cast<uintptr_t>(block),
                                          reinterpret_cast<uintptr_t>(block) + bytes};
  } else if (caller == Caller::kLibrary) {
    WithBlocks([&](auto& all) { all[reinterpret_cast<uintptr_t>(block)] = {bytes, g_calls}; });
  }
  return block;
}

void Forget(void* block) {
  for (size_t i = g_early_count; g_loading && i-- != 0;) {
    if (g_early_blocks[i].begin != reinterpret_cast<uintptr_t>(block)) continue;
    g_early_blocks[i] = g_early_blocks[--g_early_count];
    break;
  }
  WithBlocks([&](auto& blocks) { blocks.erase(reinterpret_cast<uintptr_t>(block)); });
}

}  // namespace

void StartFailing(uint64_t call, bool lasting) {
  g_library = FindModule("/libaclprof.so");
  g_simulator = FindModule("/libaclsim.so");
  g_libc = FindModule("/libc.so");
  g_protobuf = FindModule("/libprotobuf.so");
  g_program = FindModule("");
  g_blocks = new std::map<uintptr_t, Block>;
  g_first_failure = call;
  g_last_failure = lasting ? UINT64_MAX : call;
  g_watching = true;
}

uint64_t StopFailing() {
  g_last_failure = 0;
  return g_calls;
}

std::map<uint64_t, size_t> LeakedBlocks() {
  g_watching = false;
  std::map<uintptr_t, Block> unreached = *g_blocks;
  // Abseil keeps the texts of error numbers for good, once it has been asked for one.
  std::vector<Span> to_scan = {g_library.data, FindModule("/libabsl_strerror").data};
  for (const Span& early : std::span(g_early_blocks).first(g_early_count)) to_scan.push_back(early);
  while (!to_scan.empty()) {
    const Span span = to_scan.back();
    to_scan.pop_back();
    for (uintptr_t at = (span.begin + 7) & ~uintptr_t{7}; at + 8 <= span.end; at += 8) {
      const uintptr_t word = *reinterpret_cast<const uintptr_t*>(at);
      auto block = unreached.upper_bound(word);
      if (block == unreached.begin() || word >= (--block)->first + block->second.bytes) continue;
      to_scan.push_back({block->first, block->first + block->second.bytes});
      unreached.erase(block);
    }
  }
  std::map<uint64_t, size_t> leaked;
  for (const auto& [address, block] : unreached) leaked[block.call] += block.bytes;
  return leaked;
}

}  // namespace aclprof::test

using namespace aclprof::test;

#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
#define FAILING(result, name, failure, error, parameters, arguments) \
  result name parameters {                                           \
    static const auto real = REAL(name);                             \
    return Fails(error) ? (failure) : real arguments;                \
  }

#pragma GCC visibility push(default)

void* operator new(size_t bytes) {  // NOLINT(misc-new-delete-overloads): the usual one fits.
  void* block = Allocate(
      bytes, [=] { return __libc_malloc(bytes); }, __builtin_return_address(0));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

extern "C" {

void* malloc(size_t bytes) {
  return Allocate(bytes, [=] { return __libc_malloc(bytes); });
}

void* calloc(size_t count, size_t bytes) {
  return Allocate(count * bytes, [=] { return __libc_calloc(count, bytes); });
}

void* aligned_alloc(size_t alignment, size_t bytes) {
  return Allocate(bytes, [=] { return __libc_memalign(alignment, bytes); });
}

void* realloc(void* block, size_t bytes) {
  return Allocate(bytes, [=] {
    Forget(block);
    return __libc_realloc(block, bytes);
  });
}

void free(void* block) {
  Forget(block);
  __libc_free(block);
}

int open(const char* path, int flags, ...) {
  static const auto real = REAL(open);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return Fails(EMFILE) ? -1 : real(path, flags, mode);
}

// clang-format off
FAILING(void*, mmap, MAP_FAILED, ENOMEM, (void* a, size_t b, int c, int d, int e, off_t f), (a, b, c, d, e, f))
FAILING(int, shmget, -1, ENOSPC, (key_t a, size_t b, int c), (a, b, c))
FAILING(void*, shmat, MAP_FAILED, ENOMEM, (int a, const void* b, int c), (a, b, c))
FAILING(int, pthread_create, EAGAIN, EAGAIN, (pthread_t* a, const pthread_attr_t* b, void* (*c)(void*), void* d), (a, b, c, d))
FAILING(FILE*, fopen, nullptr, EMFILE, (const char* a, const char* b), (a, b))
FAILING(ssize_t, write, -1, EIO, (int a, const void* b, size_t c), (a, b, c))
FAILING(int, ftruncate, -1, EIO, (int a, off_t b), (a, b))
FAILING(int, mkdir, -1, EIO, (const char* a, mode_t b), (a, b))
FAILING(int, rename, -1, EIO, (const char* a, const char* b), (a, b))
FAILING(int, unlink, -1, EIO, (const char* a), (a))
FAILING(int, access, -1, EIO, (const char* a, int b), (a, b))
FAILING(int, statvfs, -1, EIO, (const char* a, struct statvfs* b), (a, b))
FAILING(int, socket, -1, EMFILE, (int a, int b, int c), (a, b, c))
FAILING(int, bind, -1, ENOMEM, (int a, const sockaddr* b, socklen_t c), (a, b, c))
FAILING(int, listen, -1, ENOMEM, (int a, int b), (a, b))
// clang-format on

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
