/* Runs a model on the first few simulated devices, a thread each, and records all that it can.
 *
 *   capture_ranks MODEL DIRECTORY DEVICES RUNS */
#include <acl/acl.h>
#include <acl/acl_prof_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call)                                              \
  if ((call) != 0) {                                            \
    fprintf(stderr, "%s: %s\n", #call, aclprofxGetLastError()); \
    _Exit(1);                                                   \
  }

enum { kMaxDevices = 8 };

static const char* model_path;
static int runs;

static void* run_rank(void* device) {
  uint32_t model = 0;
  aclrtStream stream = NULL;
  MUST(aclrtSetDevice((int32_t) * (uint32_t*)device));
  MUST(aclrtCreateStream(&stream));
  MUST(aclmdlLoadFromFile(model_path, &model));
  aclmdlDataset* nothing = aclmdlCreateDataset();
  void* stamp = aclprofCreateStamp();
  MUST(aclprofSetStampTraceMessage(stamp, "run", 3));
  for (int run = 0; run < runs; ++run) {
    MUST(aclprofPush(stamp));
    MUST(aclprofMarkEx("ready", 5, stream));
    MUST(aclmdlExecuteAsync(model, nothing, nothing, stream));
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclprofPop());
  }
  aclprofDestroyStamp(stamp);
  MUST(aclmdlDestroyDataset(nothing));
  return NULL;
}

int main(int argc, char** argv) {
  MUST(argc != 5);
  model_path = argv[1];
  const uint32_t count = (uint32_t)atoi(argv[3]);
  runs = atoi(argv[4]);
  MUST(count > kMaxDevices);

  uint32_t devices[kMaxDevices] = {0, 1, 2, 3, 4, 5, 6, 7};
  MUST(aclInit(NULL));
  for (uint32_t i = 0; i < count; ++i) MUST(aclrtSetDevice((int32_t)i));
  aclprofConfig* config = aclprofCreateConfig(
      devices, count, ACL_AICORE_PIPE_UTILIZATION, NULL,
      ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_AICPU |
          ACL_PROF_L2CACHE | ACL_PROF_HCCL_TRACE | ACL_PROF_TRAINING_TRACE | ACL_PROF_MSPROFTX |
          ACL_PROF_RUNTIME_API | ACL_PROF_TASK_MEMORY);
  MUST(aclprofInit(argv[2], strlen(argv[2])));
  MUST(aclprofSetConfig(ACL_PROF_HOST_SYS, "cpu,mem", 7));
  MUST(aclprofStart(config));

  pthread_t threads[kMaxDevices];
  for (uint32_t i = 0; i < count; ++i)
    MUST(pthread_create(&threads[i], NULL, run_rank, &devices[i]));
  for (uint32_t i = 0; i < count; ++i) MUST(pthread_join(threads[i], NULL));

  MUST(aclprofStop(config));
  MUST(aclprofDestroyConfig(config));
  MUST(aclprofFinalize());
  MUST(aclFinalize());
  return 0;
}
