// Where the library must not allocate, or make a system call.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/resource.h>

#include "harness.h"

namespace aclprof::test {
namespace {

thread_local int t_allocations = 0;

}  // namespace
}  // namespace aclprof::test

#if !ACLPROF_SANITIZED
// NOLINTBEGIN(bugprone-reserved-identifier, readability-*)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t size) noexcept {
  ++aclprof::test::t_allocations;
  return __libc_malloc(size);
}
void* calloc(size_t count, size_t size) noexcept {
  ++aclprof::test::t_allocations;
  return __libc_calloc(count, size);
}
void* realloc(void* old, size_t size) noexcept {
  ++aclprof::test::t_allocations;
  return __libc_realloc(old, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  ++aclprof::test::t_allocations;
  return __libc_memalign(alignment, size);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-*)
#endif

namespace aclprof::test {
namespace {

class HotPathTest : public ReliabilityTest {
 protected:
  static constexpr int kRounds = 100'000;  // Enough to turn many pages, and to fill the rings.

  void SetUp() override {
    if (ACLPROF_SANITIZED) GTEST_SKIP() << "sanitizers allocate and make system calls themselves";
    UseSmallRings();
  }

  static void StampEveryWay(Numbering& stamps) {
    stamps.Push();
    stamps.Mark();
    aclprofPop();
    stamps.Use([](void* stamp) {
      uint32_t id = 0;
      return aclprofRangeStart(stamp, &id) != 0 ? -1 : aclprofRangeStop(id);
    });
  }

  // From here on, any system call by this thread kills the process.
  static bool ForbidSystemCalls() {
    sock_filter kill_process = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    const sock_fprog filter{1, &kill_process};
    const rlimit no_core{};
    return setrlimit(RLIMIT_CORE, &no_core) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
  }
};

TEST_F(HotPathTest, OnlyAThreadsFirstStampAllocates) {
  StartStamps();
  Numbering stamps;
  const int at_start = t_allocations;
  stamps.Mark();
  const int after_first = t_allocations;
  for (int i = 0; i < kRounds; ++i) StampEveryWay(stamps);
  EXPECT_EQ(t_allocations, after_first);
  EXPECT_GT(after_first, at_start) << "the library's allocations must be visible here";
  EXPECT_EQ(Tally(Stop()).accounted(), stamps.returned);
}

TEST_F(HotPathTest, AForkDoesNotAllocate) {
  StartStamps();
  Numbering().Mark();
  const int before = t_allocations;
  EXPECT_EQ(Child([&] { _exit(t_allocations - before); }).Wait(), 0);
}

TEST_F(HotPathTest, OnlyAThreadsFirstStampMakesSystemCalls) {
  const int control = Child([] { ForbidSystemCalls() ? (void)getppid() : _exit(0); }).Wait();
  if (control == 0) GTEST_SKIP() << "needs seccomp filters";
  ASSERT_EQ(control, -SIGSYS);

  Child child([&] {
    StartStamps();
    Numbering stamps;
    std::atomic<bool> done = false;
    std::thread([&] {
      stamps.Mark();
      if (!ForbidSystemCalls()) std::abort();
      for (int i = 0; i < kRounds; ++i) StampEveryWay(stamps);
      for (;;) done = true;  // Even ending takes a system call.
    }).detach();
    ASSERT_TRUE(Eventually([&] { return done.load(); }));
    Stop();
    _exit(HasFailure() ? 1 : 0);
  });
  ASSERT_EQ(child.Wait(), 0);
  EXPECT_EQ(Tally(OnlyCapture()).accounted(), 1 + 3 * kRounds);
}

}  // namespace
}  // namespace aclprof::test
