/* Profiles a model on the first few simulated devices, a thread each.
 *
 *   profile_model MODEL DIRECTORY FLAGS METRICS RANKS ACTION...
 *
 * Each rank takes the actions in order: `run` executes the model inside a range, `marked` also
 * marks the stream there, `own` launches two kernels of the program's own and describes the first,
 * and a number sets the cores' MHz. */
#include <acl/acl_prof_ext.h>
#include <acl/acl_sim.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call)                                              \
  if ((call) != 0) {                                            \
    fprintf(stderr, "%s: %s\n", #call, aclprofxGetLastError()); \
    _Exit(1);                                                   \
  }

enum { kMaxRanks = 8, kFirstAction = 6 };

static char** arguments;
static int has_stamps;

static void run_model(uint32_t model, aclrtStream stream, int marked) {
  void* stamp = has_stamps ? aclprofCreateStamp() : NULL;
  if (stamp != NULL) MUST(aclprofSetStampTraceMessage(stamp, "request", 7) || aclprofPush(stamp));
  if (marked) MUST(aclprofMarkEx("ready", 5, stream));
  MUST(aclmdlExecuteAsync(model, NULL, NULL, stream));
  MUST(aclrtSynchronizeStream(stream));
  if (stamp != NULL) MUST(aclprofPop());
  aclprofDestroyStamp(stamp);
}

static void run_own_kernels(aclrtStream stream) {
  aclsimKernel* kernel = NULL;
  MUST(aclsimCreateKernelFromText(
      "name: 'unused' tbe { bare: true kernel_name: 'saxpy_0' blocks: 4 duration_us: 7 }",
      &kernel));
  aclprofTensor tensors[] = {{0, 2, 1, 2, {8, 16}}, {1, 2, 0, 1, {8}}};
  aclprofTensorInfo info = {
      aclprofStr2Id("mine"), aclprofStr2Id("Saxpy"), 0, 2, 0, 4, stream, tensors};
  aclprofEventAttributes attributes = {
      ACL_PROF_EVENT_ATTR_VERSION, sizeof attributes, ACL_PROF_MESSAGE_TYPE_TENSOR_INFO, {&info}};
  MUST(aclprofRangePushEx(&attributes));
  MUST(aclsimLaunchKernel(kernel, stream));
  MUST(aclprofRangePop());
  MUST(aclsimLaunchKernel(kernel, stream));
  MUST(aclrtSynchronizeStream(stream));
  MUST(aclsimDestroyKernel(kernel));
}

static void* run_rank(void* device) {
  uint32_t model = 0;
  aclrtStream stream = NULL;
  MUST(aclrtSetDevice((int32_t) * (uint32_t*)device));
  MUST(aclrtCreateStream(&stream));
  MUST(aclmdlLoadFromFile(arguments[1], &model));
  for (char** action = arguments + kFirstAction; *action != NULL; ++action) {
    const int marked = strcmp(*action, "marked") == 0;
    if (marked || strcmp(*action, "run") == 0) {
      run_model(model, stream, marked);
    } else if (strcmp(*action, "own") == 0) {
      run_own_kernels(stream);
    } else {
      MUST(aclsimSetCoreFrequency((uint32_t)atoi(*action)));
    }
  }
  return NULL;
}

int main(int argc, char** argv) {
  MUST(argc < kFirstAction);
  arguments = argv;
  const uint64_t flags = strtoull(argv[3], NULL, 0);
  const uint32_t ranks = (uint32_t)atoi(argv[5]);
  MUST(ranks > kMaxRanks);
  has_stamps = (flags & ACL_PROF_MSPROFTX) != 0;

  uint32_t devices[kMaxRanks] = {0, 1, 2, 3, 4, 5, 6, 7};
  MUST(aclInit(NULL));
  for (uint32_t i = 0; i < ranks; ++i) MUST(aclrtSetDevice((int32_t)i));
  aclprofConfig* config =
      aclprofCreateConfig(devices, ranks, (aclprofAicoreMetrics)atoi(argv[4]), NULL, flags);
  MUST(aclprofInit(argv[2], strlen(argv[2])));
  MUST(aclprofSetConfig(ACL_PROF_HOST_SYS, "cpu,mem", 7));
  MUST(aclprofStart(config));

  pthread_t threads[kMaxRanks];
  for (uint32_t i = 0; i < ranks; ++i)
    MUST(pthread_create(&threads[i], NULL, run_rank, &devices[i]));
  for (uint32_t i = 0; i < ranks; ++i) MUST(pthread_join(threads[i], NULL));

  MUST(aclprofStop(config));
  MUST(aclprofDestroyConfig(config));
  MUST(aclprofFinalize());
  MUST(aclFinalize());
  return 0;
}
