#include "export/symbolizer.h"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

namespace aclprof {
namespace {

[[gnu::noinline]] CallStack::Frame CallersFrame() {
  const void* address = __builtin_return_address(0);
  Dl_info module{};
  dladdr(address, &module);
  return {std::filesystem::read_symlink("/proc/self/exe"),
          reinterpret_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(module.dli_fbase)};
}

TEST(Symbolizer, NamesTheCallerAndFallsBackToAnOffset) {
  const CallStack stack{
      1, {CallersFrame(), {"/no/such/libgone.so", 0x1a2b}, {"/proc/self/cmdline", 1}}};
  EXPECT_THAT(Symbolizer().Describe(stack),
              ::testing::MatchesRegex("aclprof::.*NamesTheCaller.*::TestBody\\(\\) .*\n"
                                      "libgone.so\\+0x1a2b\ncmdline\\+0x1"));
}

}  // namespace
}  // namespace aclprof
