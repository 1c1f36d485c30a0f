/* Reads AI Core counters while a program runs, without a capture; see docs/reference/counters.md.
 *
 *   const char* names[] = {"aic_total_cycles", "aic_mac_ratio:device=1:core=3"};
 *   aclprofxCounterConfig config = {sizeof config, "PipeUtilization", names, 2};
 *   aclprofxCounters* counters;
 *   double values[2];
 *   aclprofxCreateCounters(&config, &counters);
 *   aclprofxStartCounters(counters);
 *   ...
 *   aclprofxReadCounters(counters, values, 2);
 *   aclprofxDestroyCounters(counters);
 *
 * After a failure, aclprofxGetLastError() says why. Device ids are those of aclrtSetDevice. */
#ifndef ACLPROF_ACL_PROF_COUNTERS_H_
#define ACLPROF_ACL_PROF_COUNTERS_H_

#include "acl_prof_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a metric's value covers the time since the start or the last reset. */
enum { ACLPROFX_COUNTER_SUMMED = 0, ACLPROFX_COUNTER_AVERAGED = 1, ACLPROFX_COUNTER_LAST = 2 };

enum {
  ACLPROFX_COUNTERS_BY_TIME = 0, /* Each core is sampled once a period. */
  ACLPROFX_COUNTERS_BY_TASK = 1  /* Each task is counted when it ends. */
};

typedef struct aclprofxCounterInfo {
  const char* name;    /* "aic_mac_time" */
  const char* unit;    /* "us", "GB/s", "KB", "MHz"; "" for a count or a ratio. */
  const char* formula; /* For people. */
  uint32_t kind;       /* ACLPROFX_COUNTER_* */
} aclprofxCounterInfo;

/* Both write up to `capacity` entries and set *count to how many there are. The text stays valid
 * for the life of the process. The device need not be open. */
MSVP_PROF_API aclError aclprofxListCounterGroups(uint32_t deviceId, const char** groups,
                                                 size_t capacity, size_t* count);
MSVP_PROF_API aclError aclprofxListCounters(uint32_t deviceId, const char* group,
                                            aclprofxCounterInfo* metrics, size_t capacity,
                                            size_t* count);

typedef struct aclprofxCounterConfig {
  size_t size;
  const char* group; /* A listed one, or "Custom:" and up to eight events: "Custom:0x8,0xa". */
  /* Each is NAME[:device=N][:core=M], by default on device 0 and over all its cores. */
  const char* const* metrics;
  size_t metricCount;
  uint32_t mode; /* ACLPROFX_COUNTERS_BY_* */
  /* Whole milliseconds from 10 to 1000. 0 stands for METRICS_SAMPLING_PERIOD, or else 10 ms. It
   * must be 0 when counting by task. */
  uint64_t periodNs;
} aclprofxCounterConfig;

/* Any thread may use one. */
typedef struct aclprofxCounters aclprofxCounters;

/* Refuses a group, metric, core or period that the devices cannot serve. */
MSVP_PROF_API aclError aclprofxCreateCounters(const aclprofxCounterConfig* config,
                                              aclprofxCounters** counters);
/* Stops them, if need be. */
MSVP_PROF_API void aclprofxDestroyCounters(aclprofxCounters* counters);

/* Counts from zero. Fails while anything in the process counts another group, mode or period. */
MSVP_PROF_API aclError aclprofxStartCounters(aclprofxCounters* counters);
/* One value for each metric of the config, with all work that has finished. After a stop, they stay
 * as they were then. */
MSVP_PROF_API aclError aclprofxReadCounters(aclprofxCounters* counters, double* values,
                                            size_t capacity);
MSVP_PROF_API aclError aclprofxResetCounters(aclprofxCounters* counters);
MSVP_PROF_API aclError aclprofxStopCounters(aclprofxCounters* counters);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_ACL_PROF_COUNTERS_H_ */
