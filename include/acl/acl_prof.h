/* The profiling interface of AscendCL, as aclprof provides it. docs/reference/c-api.md has the call
 * order and every return code; aclprofxGetLastError() in acl_prof_ext.h says why a call failed.
 *
 * Every function may be called from any thread, but not from a signal handler. */
#ifndef INC_EXTERNAL_ACL_PROF_H_ /* The vendor's guard, so that only one of the two takes effect. \
                                  */
#define INC_EXTERNAL_ACL_PROF_H_

#include "acl_prof_base.h"

/* noplt saves a jump in each call, which is a good part of what a stamp costs. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define MSVP_PROF_API __attribute__((visibility("default"), noplt))
#else
#define MSVP_PROF_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Captures ---- */

/* What to collect: the dataTypeConfig of aclprofCreateConfig. */
#define ACL_PROF_ACL_API 0x0001ULL           /* Time spent in AscendCL calls. */
#define ACL_PROF_TASK_TIME 0x0002ULL         /* Device tasks, with operator types and shapes. */
#define ACL_PROF_AICORE_METRICS 0x0004ULL    /* Hardware counters for each task. */
#define ACL_PROF_AICPU 0x0008ULL             /* The phases of AI CPU operators. */
#define ACL_PROF_L2CACHE 0x0010ULL           /* L2 hit and victim rates for each task. */
#define ACL_PROF_HCCL_TRACE 0x0020ULL        /* Collectives and their tasks. */
#define ACL_PROF_TRAINING_TRACE 0x0040ULL    /* Step marks. */
#define ACL_PROF_MSPROFTX 0x0080ULL          /* The program's own ranges and marks. */
#define ACL_PROF_RUNTIME_API 0x0100ULL       /* Time spent in the runtime, and copy sizes. */
#define ACL_PROF_GE_API_L0 0x0200ULL         /* The graph engine's main phases. */
#define ACL_PROF_TASK_TIME_L0 0x0800ULL      /* Device tasks, with names only. */
#define ACL_PROF_TASK_MEMORY 0x1000ULL       /* Memory held by operators. */
#define ACL_PROF_TASK_TIME_L2 0x2000ULL      /* Served as ACL_PROF_TASK_TIME. */
#define ACL_PROF_OP_ATTR 0x4000ULL           /* Likewise. */
#define ACL_PROF_TASK_TIME_L3 0x8000ULL      /* Likewise. */
#define ACL_PROF_GE_API_L1 0x1000000ULL      /* The graph engine's finer phases. */
#define ACL_PROF_API_STATS 0x400000000ULL    /* AscendCL calls, in place of every other flag. */
#define ACL_PROF_AICORE_SHAPE 0x800000000ULL /* Shapes, with ACL_PROF_TASK_TIME_L0. */

typedef enum {
  ACL_AICORE_ARITHMETIC_UTILIZATION = 0,
  ACL_AICORE_PIPE_UTILIZATION = 1,
  ACL_AICORE_MEMORY_BANDWIDTH = 2,
  ACL_AICORE_L0B_AND_WIDTH = 3,
  ACL_AICORE_RESOURCE_CONFLICT_RATIO = 4,
  ACL_AICORE_MEMORY_UB = 5,
  ACL_AICORE_L2_CACHE = 6,
  ACL_AICORE_PIPE_EXECUTE_UTILIZATION = 7,
  ACL_AICORE_MEMORY_ACCESS = 8,
  ACL_AICORE_NONE = 0xFF
} aclprofAicoreMetrics;

/* Keys of aclprofSetConfig. Those without a comment are checked, and then named as not served. */
typedef enum {
  ACL_PROF_ARGS_MIN = 0,
  ACL_PROF_STORAGE_LIMIT = 1,            /* "500MB": the oldest records make way for the newest. */
  ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3,    /* Samples a second of device memory, from 1 to 100. */
  ACL_PROF_LLC_MODE = 4,                 /* "read" or "write": what the cache counts. */
  ACL_PROF_SYS_IO_FREQ = 5,              /* Of the NIC and RoCE, from 1 to 100. */
  ACL_PROF_SYS_INTERCONNECTION_FREQ = 6, /* Of PCIe and HCCS, from 1 to 50. */
  ACL_PROF_DVPP_FREQ = 7,
  ACL_PROF_HOST_SYS = 8,             /* "cpu,mem": sample this process. */
  ACL_PROF_HOST_SYS_USAGE = 9,       /* "cpu,mem": sample the machine. */
  ACL_PROF_HOST_SYS_USAGE_FREQ = 10, /* Samples a second, from 1 to 50. */
  ACL_PROF_LOW_POWER_FREQ = 11,
  ACL_PROF_SYS_MEM_SERVICEFLOW = 12,
  ACL_PROF_SYS_CPU_FREQ = 13,
  ACL_PROF_OPTYPE = 14,
  ACL_PROF_NTS_METRICS = 15,
  ACL_PROF_PATH = 16, /* Replaces the path given to aclprofInit. */
  ACL_PROF_ARGS_MAX = 17
} aclprofConfigType;

typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofStopConfig aclprofStopConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;

/* Names the directory in which each aclprofStart makes a new PROF_* directory. */
MSVP_PROF_API aclError aclprofInit(const char* profilerResultPath, size_t length);
MSVP_PROF_API aclError aclprofFinalize(void);

/* Takes effect at the next aclprofStart, and lasts until aclprofFinalize. */
MSVP_PROF_API aclError aclprofSetConfig(aclprofConfigType configType, const char* config,
                                        size_t configLength);

/* aicoreEvents must be NULL. No devices, with ACL_PROF_MSPROFTX, records the host alone. */
MSVP_PROF_API aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums,
                                                 aclprofAicoreMetrics aicoreMetrics,
                                                 const aclprofAicoreEvents* aicoreEvents,
                                                 uint64_t dataTypeConfig);
MSVP_PROF_API aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig);

/* Everything launched after aclprofStart returns, and finished before aclprofStop is called, is in
 * the capture or counted as lost. */
MSVP_PROF_API aclError aclprofStart(const aclprofConfig* profilerConfig);
MSVP_PROF_API aclError aclprofStop(const aclprofConfig* profilerConfig);

/* ---- Steps ---- */

typedef enum { ACL_STEP_START = 0, ACL_STEP_END = 1 } aclprofStepTag;
typedef struct aclprofStepInfo aclprofStepInfo;

/* One object marks one step: its start once, and its end once. */
MSVP_PROF_API aclprofStepInfo* aclprofCreateStepInfo(void);
MSVP_PROF_API aclError aclprofGetStepTimestamp(aclprofStepInfo* stepInfo, aclprofStepTag tag,
                                               aclrtStream stream);
MSVP_PROF_API void aclprofDestroyStepInfo(aclprofStepInfo* stepinfo);

/* ---- Subscriptions ---- */

/* Longer names and types are served too; ask for the length. */
#define ACL_PROF_MAX_OP_NAME_LEN 257
#define ACL_PROF_MAX_OP_TYPE_LEN 65

typedef enum {
  ACL_SUBSCRIBE_OP = 0,
  ACL_SUBSCRIBE_SUBGRAPH = 1,
  ACL_SUBSCRIBE_OP_THREAD = 2,
  ACL_SUBSCRIBE_NONE = 0xFF
} aclprofSubscribeOpFlag;

typedef enum {
  ACL_SUBSCRIBE_ATTRI_THREADID = 0,
  ACL_SUBSCRIBE_ATTRI_NONE = 1
} aclprofSubscribeOpAttri;

typedef struct aclprofSubscribeConfig aclprofSubscribeConfig;

/* fd points to an int, usually the write end of a pipe, and must outlive the subscription. */
MSVP_PROF_API aclprofSubscribeConfig* aclprofCreateSubscribeConfig(
    int8_t timeInfoSwitch, aclprofAicoreMetrics aicoreMetrics, void* fd);
MSVP_PROF_API aclError
aclprofDestroySubscribeConfig(const aclprofSubscribeConfig* profSubscribeConfig);

/* Writes one record to the descriptor for each operator that the model runs. */
MSVP_PROF_API aclError aclprofModelSubscribe(uint32_t modelId,
                                             const aclprofSubscribeConfig* profSubscribeConfig);
/* Writes what is left. The last user of a descriptor closes it, and sets the int to -1. */
MSVP_PROF_API aclError aclprofModelUnSubscribe(uint32_t modelId);

/* opInfo is a whole number of records, read from the descriptor by this process. Each of these
 * calls takes constant time. */
MSVP_PROF_API aclError aclprofGetOpDescSize(size_t* opDescSize);
MSVP_PROF_API aclError aclprofGetOpNum(const void* opInfo, size_t opInfoLen, uint32_t* opNumber);

/* Lengths include the final NUL. */
MSVP_PROF_API aclError aclprofGetOpTypeLen(const void* opInfo, size_t opInfoLen, uint32_t index,
                                           size_t* opTypeLen);
MSVP_PROF_API aclError aclprofGetOpType(const void* opInfo, size_t opInfoLen, uint32_t index,
                                        char* opType, size_t opTypeLen);
MSVP_PROF_API aclError aclprofGetOpNameLen(const void* opInfo, size_t opInfoLen, uint32_t index,
                                           size_t* opNameLen);
MSVP_PROF_API aclError aclprofGetOpName(const void* opInfo, size_t opInfoLen, uint32_t index,
                                        char* opName, size_t opNameLen);

/* Nanoseconds; starts and ends are on CLOCK_MONOTONIC_RAW. 0 on an error. */
MSVP_PROF_API uint64_t aclprofGetOpStart(const void* opInfo, size_t opInfoLen, uint32_t index);
MSVP_PROF_API uint64_t aclprofGetOpEnd(const void* opInfo, size_t opInfoLen, uint32_t index);
MSVP_PROF_API uint64_t aclprofGetOpDuration(const void* opInfo, size_t opInfoLen, uint32_t index);

/* ACL_ERROR_INVALID_PARAM on an error. */
MSVP_PROF_API size_t aclprofGetModelId(const void* opInfo, size_t opInfoLen, uint32_t index);
MSVP_PROF_API aclprofSubscribeOpFlag aclprofGetOpFlag(const void* opInfo, size_t opInfoLen,
                                                      uint32_t index);
/* For an ACL_SUBSCRIBE_OP_THREAD record; else NULL. Valid until this thread's next such call. */
MSVP_PROF_API const char* aclprofGetOpAttriValue(const void* opInfo, size_t opInfoLen,
                                                 uint32_t index, aclprofSubscribeOpAttri attri);

/* ---- Ranges and marks ----
 *
 * These work from the first aclprofStart with ACL_PROF_MSPROFTX until aclprofFinalize, and give -1
 * or NULL at other times. A stamp is only a message: any number of ranges and threads can use one
 * at once, and it can be changed or destroyed while they are open. */

MSVP_PROF_API void* aclprofCreateStamp(void);
MSVP_PROF_API void aclprofDestroyStamp(void* stamp);
/* Copies up to msgLen bytes, or to the first NUL. At most 1,024. */
MSVP_PROF_API aclError aclprofSetStampTraceMessage(void* stamp, const char* msg, uint32_t msgLen);

MSVP_PROF_API aclError aclprofMark(void* stamp);
/* Each thread has its own stack of pushes. */
MSVP_PROF_API aclError aclprofPush(void* stamp);
MSVP_PROF_API aclError aclprofPop(void);
/* These ranges can overlap, and can stop on another thread. */
MSVP_PROF_API aclError aclprofRangeStart(void* stamp, uint32_t* rangeId);
MSVP_PROF_API aclError aclprofRangeStop(uint32_t rangeId);
/* Marks both the present moment and the moment at which the stream gets this far. */
MSVP_PROF_API aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream);

/* ---- Describing the program's own kernels ---- */

#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8

typedef enum { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO = 0 } aclprofMessageType;

#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1

typedef struct aclprofTensor {
  uint32_t type;     /* 0 for an input, 1 for an output. */
  uint32_t format;   /* An aclFormat. */
  uint32_t dataType; /* An aclDataType. */
  uint32_t shapeDim;
  uint32_t shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
} aclprofTensor;

typedef struct aclprofTensorInfo {
  uint64_t opNameId; /* Both from aclprofStr2Id. */
  uint64_t opTypeId;
  uint32_t resv;
  uint32_t tensorNum;
  uint32_t kernelType;
  uint32_t blockNums;
  void* stream;
  aclprofTensor* tensors;
} aclprofTensorInfo;

typedef struct aclprofEventAttributes {
  uint16_t version;
  uint16_t size;
  uint32_t messageType; /* An aclprofMessageType. */
  union Message {
    aclprofTensorInfo* tensorInfo;
  } message;
} aclprofEventAttributes;
#endif

/* Registers a string. UINT64_MAX for an empty one, or NULL. */
MSVP_PROF_API uint64_t aclprofStr2Id(const char* message);
/* Kernels that this thread launches between the two calls get this name, type and these shapes. */
MSVP_PROF_API aclError aclprofRangePushEx(aclprofEventAttributes* attr);
MSVP_PROF_API aclError aclprofRangePop(void);

#ifdef __cplusplus
}
#endif

#endif /* INC_EXTERNAL_ACL_PROF_H_ */
