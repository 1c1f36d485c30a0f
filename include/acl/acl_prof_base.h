/* The few names that acl_prof.h needs from AscendCL's acl_base.h.
 *
 * This file has a name of its own so that it can never shadow CANN's. It defers to the real header
 * wherever that is on the include path, and is a fallback everywhere else. */
#ifndef ACLPROF_ACL_PROF_BASE_H_
#define ACLPROF_ACL_PROF_BASE_H_

#include <stddef.h>
#include <stdint.h>

#if defined(__has_include)
#if __has_include(<acl/acl_base.h>)
#include <acl/acl_base.h>
#define ACLPROF_HAS_ACL_BASE 1
#endif
#endif

#ifndef ACLPROF_HAS_ACL_BASE
typedef int aclError;
typedef void* aclrtStream;

enum {
  ACL_SUCCESS = 0,
  ACL_ERROR_NONE = 0,
  ACL_ERROR_INVALID_PARAM = 100000,
  ACL_ERROR_UNINITIALIZE = 100001,
  ACL_ERROR_REPEAT_INITIALIZE = 100002,
  ACL_ERROR_INVALID_FILE = 100003,
  ACL_ERROR_INVALID_PROFILING_CONFIG = 100010,
  ACL_ERROR_INVALID_MODEL_ID = 100011,
  ACL_ERROR_PROF_ALREADY_RUN = 100042,
  ACL_ERROR_PROF_NOT_RUN = 100043,
  ACL_ERROR_PROF_REPEAT_SUBSCRIBE = 148046,
  ACL_ERROR_PROF_API_CONFLICT = 148047,
  ACL_ERROR_BAD_ALLOC = 200000,
  ACL_ERROR_FEATURE_UNSUPPORTED = 200006,
  ACL_ERROR_PROF_MODULES_UNSUPPORTED = 200007,
  ACL_ERROR_GE_FAILURE = 500002,
  ACL_ERROR_PROFILING_FAILURE = 500005
};
#endif

#endif /* ACLPROF_ACL_PROF_BASE_H_ */
