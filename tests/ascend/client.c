/* A user's program, whose arguments are the calls to make: "init set:0 start:0:0x2 eager:add:3
 * stop".
 *
 * It is linked with aclprof ahead of CANN, or with LATE defined opens aclprof at the verb "load".
 * It prints a line of tab-separated fields for each result, and ends at the first AscendCL error.
 */
#define _GNU_SOURCE
#include <acl/acl.h>
#include <acl/acl_prof_ext.h>
#include <acl/acl_sim.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "standins/libs/hccl.h"

#ifdef LATE
static void* library;
#define PROF(function) ((__typeof__(&(function)))dlsym(library, #function))
#else
#define PROF(function) function
#endif

#define CHECK(call)                                             \
  do {                                                          \
    if ((call) != ACL_SUCCESS) {                                \
      fprintf(stderr, "%s: %s\n", #call, aclGetRecentErrMsg()); \
      exit(1);                                                  \
    }                                                           \
  } while (0)

static aclprofConfig* config;
static aclprofSubscribeConfig* subscription;
static aclprofStepInfo* step;
static aclrtStream stream; /* Null until the verb "stream". */
static uint32_t model;
static int pipe_ends[2];
static pthread_t reader;

static const char* verb;
static char* arguments;

static char* text(void) { return strsep(&arguments, ":"); }
static uint64_t number(uint64_t otherwise) {
  return arguments != NULL ? strtoull(text(), NULL, 0) : otherwise;
}

static int report(aclError result) {
  if (result != ACL_SUCCESS)
    printf("error\t%s\t%d\t%s\n", verb, result, PROF(aclprofxGetLastError)());
  return result == ACL_SUCCESS;
}

/* ---- Work ---- */

static void init(void) { CHECK(aclInit(NULL)); }
static void set(void) { CHECK(aclrtSetDevice((int32_t)number(0))); }
static void reset(void) { CHECK(aclrtResetDeviceForce((int32_t)number(0))); }
static void make_stream(void) { CHECK(aclrtCreateStream(&stream)); }
static void load_model(void) { CHECK(aclmdlLoadFromFile(arguments, &model)); }

static void run(void) {
  for (uint64_t i = number(1); i > 0; --i) CHECK(aclmdlExecute(model, NULL, NULL));
}

/* NAME[:COUNT] kernels of type Add, 5 us each. */
static void launch(void) {
  const aclsimKernelDesc description = {sizeof description, text(), "Add",
                                        ACLSIM_CORE_CUBE,   4,      5000};
  aclsimKernel* kernel = NULL;
  CHECK(aclsimCreateKernel(&description, &kernel));
  for (uint64_t i = number(1); i > 0; --i) CHECK(aclsimLaunchKernel(kernel, stream));
  CHECK(aclsimDestroyKernel(kernel));
}

static void eager(void) {
  launch();
  CHECK(aclrtSynchronizeStream(stream));
}

static void graph(void) {
  CHECK(aclsimBeginCapture(stream));
  launch();
  CHECK(aclsimEndCapture(stream, &model));
}

static void hccl(void) {
  CHECK(HcclStandinAllReduce(number(1), stream));
  CHECK(aclrtSynchronizeStream(stream));
}

/* ---- The profiler ---- */

#ifdef LATE
static void load(void) {
  library = dlopen(ACLPROF_LIBRARY, RTLD_NOW);
  if (library == NULL) exit(1);
}
#endif

/* FLAGS[:DEVICE...] */
static void start(void) {
  const uint64_t flags = number(0);
  uint32_t devices[8];
  uint32_t count = 0;
  do devices[count++] = (uint32_t)number(0);
  while (arguments != NULL && count < 8);
  config = PROF(aclprofCreateConfig)(devices, count, ACL_AICORE_PIPE_UTILIZATION, NULL, flags);
  if (!report(config != NULL ? ACL_SUCCESS : -1)) return;
  if (report(PROF(aclprofInit)(".", 1)) && report(PROF(aclprofStart)(config))) return;
  PROF(aclprofFinalize)();
  PROF(aclprofDestroyConfig)(config);
  config = NULL;
}

static void* start_on_this_thread(void* unused) {
  start();
  return unused;
}

/* As start, from a thread that has no context. */
static void start_elsewhere(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, start_on_this_thread, NULL);
  pthread_join(thread, NULL);
}

static void stop(void) {
  if (config == NULL) return;
  report(PROF(aclprofStop)(config));
  report(PROF(aclprofFinalize)());
  PROF(aclprofDestroyConfig)(config);
  config = NULL;
}

static void* print_operators(void* unused) {
  size_t size = 0;
  PROF(aclprofGetOpDescSize)(&size);
  char* record = malloc(size);
  while (read(pipe_ends[0], record, size) == (ssize_t)size) {
    aclprofxOp op = {sizeof op};
    if (PROF(aclprofxGetOp)(record, size, 0, &op) != ACL_SUCCESS) exit(1);
    printf("op\t%s\t%s\t%" PRIu64 "\t%u\n", op.name, op.type, op.durationNs, op.deviceId);
  }
  free(record);
  return unused;
}

/* To the model, or to [DEVICE]. */
static void subscribe(void) {
  if (pipe(pipe_ends) != 0) exit(1);
  subscription = PROF(aclprofCreateSubscribeConfig)(1, ACL_AICORE_NONE, &pipe_ends[1]);
  if (report(arguments != NULL ? PROF(aclprofxDeviceSubscribe)((uint32_t)number(0), subscription)
                               : PROF(aclprofModelSubscribe)(model, subscription))) {
    pthread_create(&reader, NULL, print_operators, NULL);
  }
}

static void unsubscribe(void) {
  report(arguments != NULL ? PROF(aclprofxDeviceUnSubscribe)((uint32_t)number(0))
                           : PROF(aclprofModelUnSubscribe)(model));
  pthread_join(reader, NULL);
  close(pipe_ends[0]);
  PROF(aclprofDestroySubscribeConfig)(subscription);
}

static void begin_step(void) {
  step = PROF(aclprofCreateStepInfo)();
  report(PROF(aclprofGetStepTimestamp)(step, ACL_STEP_START, stream));
}

static void end_step(void) {
  report(PROF(aclprofGetStepTimestamp)(step, ACL_STEP_END, stream));
  PROF(aclprofDestroyStepInfo)(step);
  CHECK(aclrtSynchronizeStream(stream));
}

static void mark(void) {
  report(PROF(aclprofMarkEx)(arguments, strlen(arguments), stream));
  CHECK(aclrtSynchronizeStream(stream));
}

static void losses(void) {
  aclprofxLoss all[64];
  const size_t count = PROF(aclprofxGetLosses)(all, 64);
  for (size_t i = 0; i < count; ++i) {
    if (all[i].count != 0) printf("loss\t%s\t%" PRIu64 "\n", all[i].cause, all[i].count);
  }
}

/* ---- Another profiler ---- */

/* Sends producers the command TYPE with SWITCHES for device 0, as CANN's own collector would. */
static void command(void) {
  uint32_t words[5424 / 4] = {0};
  words[280 / 4] = (uint32_t)number(0);
  const uint64_t switches = number(0);
  memcpy(words, &switches, sizeof switches);
  words[16 / 4] = 1;
  words[276 / 4] = UINT32_MAX;
  ((int (*)(void*, uint32_t))dlsym(RTLD_DEFAULT, "profSetProfCommand"))(words, sizeof words);
}

static int32_t on_command(uint32_t kind, void* data, uint32_t length) {
  const uint32_t* words = data;
  if (kind != 1 || length != 5424) return -1;
  printf("command\t%u\t0x%" PRIx64, words[280 / 4], (uint64_t)words[1] << 32 | words[0]);
  for (uint32_t i = 0; i < words[16 / 4]; ++i) printf("\t%u", words[20 / 4 + i]);
  printf("\n");
  return 0;
}

/* Prints the commands that a producer gets from now on. */
static void listen_in(void) {
  ((int (*)(uint32_t, void*))dlsym(RTLD_DEFAULT, "MsprofRegisterCallback"))(99, on_command);
}

static const char* type_name;
static int destroyed;
static void destroy(void) { destroyed = 1; }

/* A producer whose statics are built at its first INIT, and which can name a type at START. */
static int32_t on_command_with_statics(uint32_t kind, void* data, uint32_t length) {
  static int built;
  if (destroyed) abort();
  if (!built++) atexit(destroy);
  if (type_name != NULL && ((const uint32_t*)data)[280 / 4] == 1) {
    ((int (*)(uint16_t, uint32_t, const char*))dlsym(RTLD_DEFAULT, "MsprofRegTypeInfo"))(
        20000, 0xB0001, type_name);
  }
  return on_command(kind, data, length);
}

/* [TYPE_NAME] */
static void producer(void) {
  type_name = arguments;
  ((int (*)(uint32_t, void*))dlsym(RTLD_DEFAULT, "MsprofRegisterCallback"))(
      98, on_command_with_statics);
}

static uint64_t raw_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Prints the unit of the producers' timestamps. */
static void unit(void) {
  const uint64_t before = raw_ns();
  const uint64_t time = ((uint64_t(*)(void))dlsym(RTLD_DEFAULT, "MsprofSysCycleTime"))();
  printf("unit\t%s\n", before <= time && time <= raw_ns() ? "ns" : "ticks");
}

/* LIBRARY[:FUNCTION[:TEXT]] opens a library, and prints the result of its function. */
static void call(void) {
  void* opened = dlopen(text(), RTLD_NOW);
  if (opened == NULL) exit(1);
  if (arguments == NULL) return;
  int (*function)(const char*) = (int (*)(const char*))dlsym(opened, text());
  printf("result\t%d\n", function(arguments));
}

static void loaded(void) {
  printf("loaded\t%d\n", dlopen(arguments, RTLD_NOW | RTLD_NOLOAD) != NULL);
}

static void unset(void) { unsetenv(arguments); }

static const struct {
  const char* name;
  void (*act)(void);
} verbs[] = {
#ifdef LATE
    {"load", load},
#endif
    {"init", init},
    {"set", set},
    {"reset", reset},
    {"stream", make_stream},
    {"model", load_model},
    {"run", run},
    {"eager", eager},
    {"graph", graph},
    {"hccl", hccl},
    {"start", start},
    {"start_elsewhere", start_elsewhere},
    {"stop", stop},
    {"subscribe", subscribe},
    {"unsubscribe", unsubscribe},
    {"begin", begin_step},
    {"end", end_step},
    {"mark", mark},
    {"losses", losses},
    {"command", command},
    {"listen", listen_in},
    {"producer", producer},
    {"unit", unit},
    {"call", call},
    {"loaded", loaded},
    {"unset", unset},
};

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    arguments = argv[i];
    verb = text();
    size_t found = 0;
    while (strcmp(verbs[found].name, verb) != 0) {
      if (++found == sizeof verbs / sizeof *verbs) return 2;
    }
    verbs[found].act();
  }
  return 0;
}
