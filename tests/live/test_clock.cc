#include "live/test_clock.h"

#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "acl/acl_prof_ext.h"
#include "base/clock.h"

namespace aclprof::test {
namespace {

std::atomic<int64_t> g_test_host_ns = 0;  // 0 while the clocks are the system's.
std::atomic<int64_t> g_test_epoch_ns = 0;
thread_local int t_readings_left = 0;  // Before the interruption.
thread_local const absl::FunctionRef<void()>* t_interrupt = nullptr;

void PassOfTheCollector() { aclprofxGetLosses(nullptr, 0); }

}  // namespace

TestClock::TestClock() {
  EXPECT_STREQ(std::getenv("ACLPROF_CLOCK"), "monotonic") << "run this test through ctest";
  g_test_epoch_ns = ClockNs(CLOCK_REALTIME) - HostNs();
  g_test_host_ns = HostNs();
}

void TestClock::Tick(int64_t ns) const { g_test_host_ns += ns; }

void TestClock::Advance(int64_t ns) const {
  PassOfTheCollector();
  Tick(ns);
  PassOfTheCollector();
}

bool TestClock::InterruptPass(int nth, absl::FunctionRef<void()> interrupt) const {
  t_interrupt = &interrupt;
  t_readings_left = nth;
  PassOfTheCollector();
  t_interrupt = nullptr;
  return std::exchange(t_readings_left, 0) == 0;
}

void TestClock::StepWallClock(int64_t ns) const {
  PassOfTheCollector();
  g_test_epoch_ns += ns;
  PassOfTheCollector();
}

}  // namespace aclprof::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) {
  using namespace aclprof;
  using namespace aclprof::test;
  if (g_test_host_ns == 0 || (clock != CLOCK_MONOTONIC_RAW && clock != CLOCK_REALTIME)) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  if (t_readings_left != 0 && --t_readings_left == 0) (*t_interrupt)();
  // Each reading takes a nanosecond, since CANN's reports are told apart by their times.
  const int64_t ns = ++g_test_host_ns + (clock == CLOCK_REALTIME ? g_test_epoch_ns.load() : 0);
  *time = {ns / kSecond, ns % kSecond};
  return 0;
}
