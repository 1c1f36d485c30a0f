/* What the simulator offers in place of CANN's operator library and graph capture.
 *
 *   aclsimKernelDesc desc = {sizeof desc, "layer0/add", "Add", ACLSIM_CORE_VECTOR, 8, 5000};
 *   aclsimKernel* add;
 *   aclsimCreateKernel(&desc, &add);
 *   aclsimLaunchKernel(add, stream);
 *   aclrtSynchronizeStream(stream);
 *   aclsimDestroyKernel(add);
 *
 * After a failure, aclGetRecentErrMsg() says why. */
#ifndef ACLSIM_ACL_SIM_H_
#define ACLSIM_ACL_SIM_H_

#include "acl.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any thread may launch a kernel, on any device. */
typedef struct aclsimKernel aclsimKernel;

typedef enum aclsimCore {
  ACLSIM_CORE_CUBE = 0,
  ACLSIM_CORE_AICPU = 1,
  ACLSIM_CORE_VECTOR = 2,
  ACLSIM_CORE_MIX_CUBE = 4, /* Both kinds, led by the cube cores. */
  ACLSIM_CORE_MIX_VECTOR = 5
} aclsimCore;

typedef struct aclsimKernelDesc {
  size_t size;      /* sizeof(aclsimKernelDesc) */
  const char* name; /* The operator's. */
  const char* type;
  aclsimCore core;
  uint32_t blocks; /* 0 means 1. */
  uint64_t durationNs;
} aclsimKernelDesc;

ACL_FUNC_VISIBILITY aclError aclsimCreateKernel(const aclsimKernelDesc* desc,
                                                aclsimKernel** kernel);

/* Takes the inside of one `task { ... }` of a model file, so it can give tensors and counters:
 *
 *   name: "fc" tbe { type: "MatMul" duration_us: 12 input { shape: [32, 1024] } }
 *
 * The kind is tbe, cce, aicpu, memcpy_async or hccl. A collective belongs to the rank of the
 * calling thread's device, and can be launched only there. */
ACL_FUNC_VISIBILITY aclError aclsimCreateKernelFromText(const char* task, aclsimKernel** kernel);

/* Launches that are still queued keep the kernel alive. */
ACL_FUNC_VISIBILITY aclError aclsimDestroyKernel(aclsimKernel* kernel);

/* Queues the kernel and returns. Blocks only while the stream's queue is full. */
ACL_FUNC_VISIBILITY aclError aclsimLaunchKernel(const aclsimKernel* kernel, aclrtStream stream);

/* Between these calls, launches on the stream are recorded instead of run. They become a model, for
 * aclmdlExecute, aclmdlExecuteAsync and aclmdlUnload. */
ACL_FUNC_VISIBILITY aclError aclsimBeginCapture(aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclsimEndCapture(aclrtStream stream, uint32_t* modelId);

typedef void* aclmdlRI;
typedef enum aclmdlRICaptureStatus {
  ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0,
  ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1
} aclmdlRICaptureStatus;

/* AscendCL's query, for the captures above. `*modelRI` is always null. */
ACL_FUNC_VISIBILITY aclError aclmdlRICaptureGetInfo(aclrtStream stream,
                                                    aclmdlRICaptureStatus* status,
                                                    aclmdlRI* modelRI);

/* Changes the AI Core frequency of the calling thread's device, as throttling does. Kernels
 * launched afterwards take the same cycles at the new rate. */
ACL_FUNC_VISIBILITY aclError aclsimSetCoreFrequency(uint32_t mhz);

#ifdef __cplusplus
}
#endif

#endif /* ACLSIM_ACL_SIM_H_ */
