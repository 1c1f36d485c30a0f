/* CANN's own profiler, as far as a test needs it: it has the symbols, and they fail. A program that
 * sees this code was linked with CANN ahead of aclprof. Arguments are ignored. */
#include <stddef.h>

enum { kProfilingFailure = 500005 };

int aclprofInit(void) { return kProfilingFailure; }
int aclprofStart(void) { return kProfilingFailure; }
int aclprofStop(void) { return kProfilingFailure; }
int aclprofFinalize(void) { return kProfilingFailure; }
int aclprofModelSubscribe(void) { return kProfilingFailure; }
int aclprofModelUnSubscribe(void) { return kProfilingFailure; }
void* aclprofCreateConfig(void) { return NULL; }
void* aclprofCreateSubscribeConfig(void) { return NULL; }
