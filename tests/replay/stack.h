/* What a program calls in place of AscendCL. The driver and CANN are otherwise known to aclprof
 * alone, by their sonames. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Opens device 0 as the one that made the capture in this PROF_* directory. */
void replaySetDevice(const char* capture);

/* Does all that the captured program did, at its pace, and returns when the device is idle. */
void replayRun(void);

#ifdef __cplusplus
}
#endif
