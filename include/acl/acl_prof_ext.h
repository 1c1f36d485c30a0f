/* What aclprof adds to the vendor's interface; see docs/extensions.md.
 *
 * A struct that begins with `size` can grow in later versions. Set it to the sizeof that you
 * compiled with, and the library reads and writes no further. */
#ifndef ACLPROF_ACL_PROF_EXT_H_
#define ACLPROF_ACL_PROF_EXT_H_

#include "acl_prof.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "1.0.0" */
MSVP_PROF_API const char* aclprofxGetVersion(void);

/* Why this thread's most recent failed call failed, or "". Valid until it has another failure. */
MSVP_PROF_API const char* aclprofxGetLastError(void);

/* Sets what the environment variable ACLPROF_<name> sets, in any letter case: ("lossless", "on").
 * It applies to whatever starts afterwards. */
MSVP_PROF_API aclError aclprofxSetOption(const char* name, const char* value);

/* The PROF_* directory of the running capture, or else of the last one; "" before the first. Valid
 * until this thread calls it again. */
MSVP_PROF_API const char* aclprofxGetCapturePath(void);

/* ---- Loss ---- */

typedef struct aclprofxLoss {
  const char* cause;   /* "stamps_dropped"; never changes. */
  const char* meaning; /* A phrase for people. */
  uint64_t count;      /* In this process, since it began. */
} aclprofxLoss;

/* Writes up to `capacity` causes, always in the same order. Returns how many there are. */
MSVP_PROF_API size_t aclprofxGetLosses(aclprofxLoss* losses, size_t capacity);

/* ---- Subscriptions ---- */

/* Like aclprofModelSubscribe, for every operator that runs on a device, with or without a model. */
MSVP_PROF_API aclError aclprofxDeviceSubscribe(uint32_t deviceId,
                                               const aclprofSubscribeConfig* config);
MSVP_PROF_API aclError aclprofxDeviceUnSubscribe(uint32_t deviceId);

typedef struct aclprofxTensor {
  uint32_t isOutput;
  uint32_t format;   /* An aclFormat. */
  uint32_t dataType; /* An aclDataType. */
  uint32_t shape[8]; /* Padded with zeros. */
} aclprofxTensor;

/* The pointers stay valid for the life of the process. */
typedef struct aclprofxOp {
  size_t size;
  const char* name;
  const char* type;
  const char* core; /* "AI_CORE", "MIX_AIV", "COMMUNICATION", ... */
  uint64_t startNs; /* Nanoseconds, whatever ACLPROF_OP_TIME_UNIT says. */
  uint64_t durationNs;
  uint32_t modelId;  /* UINT32_MAX without a model. */
  uint32_t deviceId; /* As given to aclrtSetDevice. */
  uint32_t streamId; /* UINT32_MAX for a collective. */
  uint32_t threadId; /* Of the launch. */
  uint32_t blocks;
  uint32_t mixBlocks;
  const aclprofxTensor* tensors;
  size_t tensorCount;
} aclprofxOp;

/* All of a record in one call. */
MSVP_PROF_API aclError aclprofxGetOp(const void* opInfo, size_t opInfoLen, uint32_t index,
                                     aclprofxOp* op);

typedef struct aclprofxMetric {
  const char* name; /* As in op_summary: "aic_mac_ratio". Valid for the life of the process. */
  double value;     /* NaN where there is none. */
} aclprofxMetric;

/* The metrics of the group that the subscription named. Writes up to `capacity`, and sets *count to
 * how many there are, which is 0 for an operator without counters. The last one is
 * "counter_overflow", 0 or 1. Counters are kept for the latest 65,536 operators that have them;
 * asking for older ones is an error. */
MSVP_PROF_API aclError aclprofxGetOpMetrics(const void* opInfo, size_t opInfoLen, uint32_t index,
                                            aclprofxMetric* metrics, size_t capacity,
                                            size_t* count);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_ACL_PROF_EXT_H_ */
