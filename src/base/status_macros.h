#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(expression)                                           \
  do {                                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) return (status_); \
  } while (false)

#define ACLPROF_JOIN_IMPL(a, b) a##b
#define ACLPROF_JOIN(a, b) ACLPROF_JOIN_IMPL(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)                    \
  auto ACLPROF_JOIN(result_, __LINE__) = (expression);          \
  if (!ACLPROF_JOIN(result_, __LINE__).ok()) {                  \
    return std::move(ACLPROF_JOIN(result_, __LINE__)).status(); \
  }                                                             \
  target = *std::move(ACLPROF_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
