/* What aclprof adds to the vendor's interface; see docs/reference/extensions.md.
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

/* Why this thread's most recent failed call failed, or "". Valid until it has another failure.
 * While stamps are off, only the first of a run of failed stamp calls in the process sets it. */
MSVP_PROF_API const char* aclprofxGetLastError(void);

/* How many devices a config can name: 0 without a driver or the simulator. */
MSVP_PROF_API aclError aclprofxGetDeviceCount(uint32_t* count);

/* Sets what the environment variable ACLPROF_<name> sets, in any letter case: ("lossless", "on").
 * It applies to whatever starts afterwards. */
MSVP_PROF_API aclError aclprofxSetOption(const char* name, const char* value);

/* The PROF_* directory of the running capture, or else of the last one; "" before the first. Valid
 * until this thread calls it again. */
MSVP_PROF_API const char* aclprofxGetCapturePath(void);

/* ---- Captures that the options describe ---- */

/* Starts what ACLPROF_OUTPUT would, at once: FLAGS, DEVICES and the other options stand in for a
 * config. Null stands for the option OUTPUT, or without that the current directory. */
MSVP_PROF_API aclError aclprofxStartCapture(const char* directory);
MSVP_PROF_API aclError aclprofxStopCapture(void);

/* ---- Steps and requests ----
 *
 * These are stamps: they cost as little, and give -1 while stamps are off. See
 * docs/reference/serving.md. */

/* Declares one step of the program, on this thread. It nests among pushed ranges. `name` can be
 * null, or say what kind of step it is: "prefill". */
MSVP_PROF_API aclError aclprofxStepBegin(const char* name);
MSVP_PROF_API aclError aclprofxStepEnd(void);

/* The step that is under way on this thread, or else its next, takes in this many tokens of the
 * request. With a null id, it only declares the load. */
MSVP_PROF_API aclError aclprofxStepServes(const char* requestId, uint32_t tokens);

/* An id has 1 to 256 bytes, and any thread can use it. The request arrived `waitedNs` ago.
 * `attributes` is null, or text such as "model=7b tenant=a", of which 767 bytes are kept. */
MSVP_PROF_API aclError aclprofxRequestBegin(const char* requestId, const char* attributes,
                                            uint64_t waitedNs);
/* It has just produced this many tokens. */
MSVP_PROF_API aclError aclprofxRequestTokens(const char* requestId, uint32_t count);
MSVP_PROF_API aclError aclprofxRequestEnd(const char* requestId);

/* ---- A framework's modules and operators ----
 *
 * These are pushed ranges, which aclprofPop ends. See docs/reference/pytorch.md. */

typedef struct aclprofxTensor {
  uint32_t isOutput;
  uint32_t format;   /* An aclFormat. */
  uint32_t dataType; /* An aclDataType. */
  uint32_t shape[8]; /* Padded with zeros. */
} aclprofxTensor;

/* Whether stamp calls succeed, as they do while something records or is waiting to. */
MSVP_PROF_API int aclprofxStampsAreOn(void);

MSVP_PROF_API aclError aclprofxModulePush(const char* name);

/* It keeps 255 bytes of the name, and the data types and shapes of the first 20 inputs. `onCpu`
 * says that the operator does its work on this thread, and not on a device. */
MSVP_PROF_API aclError aclprofxOperatorPush(const char* name, const aclprofxTensor* inputs,
                                            size_t inputCount, int onCpu);

/* On a machine without an NPU, makes the CPU device 0, whose tasks are the operators that are
 * pushed with `onCpu`. Elsewhere it does nothing. */
MSVP_PROF_API aclError aclprofxUseCpuAsDevice(void);

/* ---- Live statistics ---- */

/* They start from zero, run on through captures and subscriptions, and can be read after a stop. */
MSVP_PROF_API aclError aclprofxStartStats(void);
MSVP_PROF_API aclError aclprofxStopStats(void);

/* Replaces the file, atomically, with the statistics in Prometheus's text format. */
MSVP_PROF_API aclError aclprofxWriteStats(const char* path);

#define ACLPROFX_STAT_OPERATOR 0
#define ACLPROFX_STAT_RANGE 1
#define ACLPROFX_STAT_STEP 2

typedef struct aclprofxStat {
  size_t size;
  const char* name;    /* Valid as long as its snapshot. "" for steps, and for the overflow. */
  uint32_t kind;       /* ACLPROFX_STAT_* */
  uint32_t isOverflow; /* It stands for all the names of its kind that have no row. */
  uint64_t count;
  double meanNs;
  double p50Ns; /* Quantiles are within 1%. */
  double p99Ns;
  double maxNs;
} aclprofxStat;

/* The statistics of one moment, by kind and then by name. Null if they were never started. */
typedef struct aclprofxStatsSnapshot aclprofxStatsSnapshot;
MSVP_PROF_API aclprofxStatsSnapshot* aclprofxCreateStatsSnapshot(void);
MSVP_PROF_API void aclprofxDestroyStatsSnapshot(aclprofxStatsSnapshot* snapshot);
MSVP_PROF_API size_t aclprofxGetStatCount(const aclprofxStatsSnapshot* snapshot);
MSVP_PROF_API aclError aclprofxGetStat(const aclprofxStatsSnapshot* snapshot, size_t index,
                                       aclprofxStat* stat);

/* ---- The flight recorder ---- */

/* Keeps the latest records in memory, as the FLIGHT_* options say, and saves them under
 * `directory`. Null stands for the option FLIGHT_OUTPUT, or without that the current directory. */
MSVP_PROF_API aclError aclprofxStartFlightRecorder(const char* directory);
MSVP_PROF_API aclError aclprofxStopFlightRecorder(void);

/* Writes what it holds as a capture. Unless `path` is null, sets it to the PROF_* directory, valid
 * until this thread calls again. Within FLIGHT_INTERVAL of the last save, it saves nothing and
 * gives ACL_ERROR_PROF_API_CONFLICT. */
MSVP_PROF_API aclError aclprofxSaveFlightRecording(const char** path);

/* ---- Control from outside ---- */

/* Lets the same user run `aclprof ctl` on this process. Stamp calls succeed meanwhile. */
MSVP_PROF_API aclError aclprofxStartControl(void);
MSVP_PROF_API aclError aclprofxStopControl(void);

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

/* The pointers stay valid for the life of the process. Once shapes that never repeat have filled
 * their part of ACLPROF_MEMORY_LIMIT, new ones take turns in a ring: copy `tensors` when you get
 * them. For a record that is read too late, `tensorCount` is 0, and a loss is counted. */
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
 * "counter_overflow", 0 or 1. Counters are kept for up to the latest 65,536 operators that have
 * them; asking for older ones is an error. */
MSVP_PROF_API aclError aclprofxGetOpMetrics(const void* opInfo, size_t opInfoLen, uint32_t index,
                                            aclprofxMetric* metrics, size_t capacity,
                                            size_t* count);

/* ---- For acl_prof_inline.hpp, which says what these point to. ---- */

typedef struct aclprofxRings {
  size_t size; /* sizeof(aclprofxRings) */
  const void* slots;
  const uintptr_t* pool;
  const uint64_t* session;
} aclprofxRings;

/* Leaves `rings` as it is unless this library has that version of the layout. */
MSVP_PROF_API void aclprofxGetRings(uint32_t layoutVersion, aclprofxRings* rings);
/* Pushes a range. The message ends at a NUL or after `maxLength` bytes, and `key` is a 64-bit hash
 * that no other message has. */
MSVP_PROF_API aclError aclprofxPushWithKey(const char* message, size_t maxLength, uint64_t key);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_ACL_PROF_EXT_H_ */
