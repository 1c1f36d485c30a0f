#pragma once

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define ACLPROF_SANITIZED 1
#else
#define ACLPROF_SANITIZED 0
#endif

namespace aclprof::test {

// Sanitizers make everything many times slower.
constexpr int Scaled(int count) { return ACLPROF_SANITIZED ? count / 25 : count; }

}  // namespace aclprof::test
