/* A producer that finds libprofapi.so with dlopen and dlsym, as HCCL does, and so never binds to
 * symbols that another library interposes. */
#ifndef ACLPROF_TESTS_STANDINS_HCCL_H_
#define ACLPROF_TESTS_STANDINS_HCCL_H_

#include "acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An all-reduce of `count` fp16 elements in the one-rank group "standin_group": a copy on the
 * stream, reported task by task as "hcom_allReduce_" if ACL_PROF_ACL_API and task time are on.
 * The producer registers at its first call. */
ACL_FUNC_VISIBILITY aclError HcclStandinAllReduce(uint64_t count, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_TESTS_STANDINS_HCCL_H_ */
