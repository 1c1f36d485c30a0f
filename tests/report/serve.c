/* Serves requests on each of some devices, with a host stall in every so many.
 *
 *   serve MODEL DIRECTORY REQUESTS DEVICES STALL_US EVERY */
#include <acl/acl_prof.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "inference.h"

enum { kMaxDevices = 8 };
static int requests, stall_us, stall_every;
static uint32_t devices[kMaxDevices], models[kMaxDevices];

static void push(const char* message) {
  void* stamp = aclprofCreateStamp();
  CHECK(aclprofSetStampTraceMessage(stamp, message, strlen(message)));
  aclprofPush(stamp);
  aclprofDestroyStamp(stamp);
}

static void* serve(void* argument) {
  const uint32_t device = *(const uint32_t*)argument;
  CHECK(aclrtSetDevice((int32_t)device));
  for (int request = 1; request <= requests; ++request) {
    push("request");
    push("fetch_input");
    if (stall_us != 0 && request % stall_every == 0) usleep(stall_us);
    aclprofPop();
    push("infer");
    CHECK(aclmdlExecute(models[device], NULL, NULL));
    aclprofPop();
    aclprofPop();
  }
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 7 || atoi(argv[4]) > kMaxDevices) return 2;
  const uint32_t count = atoi(argv[4]);
  requests = atoi(argv[3]);
  stall_us = atoi(argv[5]);
  stall_every = atoi(argv[6]);

  CHECK(aclInit(NULL));
  for (uint32_t i = 0; i < count; ++i) {
    devices[i] = i;
    CHECK(aclrtSetDevice((int32_t)i));
    CHECK(aclmdlLoadFromFile(argv[1], &models[i]));
  }
  aclprofConfig* config =
      aclprofCreateConfig(devices, count, ACL_AICORE_PIPE_UTILIZATION, NULL,
                          ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_ACL_API |
                              ACL_PROF_MSPROFTX | ACL_PROF_HCCL_TRACE | ACL_PROF_TASK_MEMORY);
  CHECK(aclprofInit(argv[2], strlen(argv[2])));
  CHECK(aclprofStart(config));
  pthread_t threads[kMaxDevices];
  for (uint32_t i = 0; i < count; ++i) pthread_create(&threads[i], NULL, serve, &devices[i]);
  for (uint32_t i = 0; i < count; ++i) pthread_join(threads[i], NULL);
  CHECK(aclprofStop(config));
  CHECK(aclprofDestroyConfig(config));
  CHECK(aclprofFinalize());
  return 0;
}
