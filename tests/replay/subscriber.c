/* Subscribes to a device, and prints a line for each operator that comes through the pipe: its
 * stream, name and duration in nanoseconds, and then any metrics as name=value.
 *
 *   replay_subscriber CAPTURE [metrics] */
#include <acl/acl_prof.h>
#include <acl/acl_prof_ext.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "replay/stack.h"

#define REQUIRE_ZERO(call) ((call) == 0 ? (void)0 : (fputs(#call " failed\n", stderr), _exit(1)))

static void print_operator(const char* records, size_t length, uint32_t index) {
  char name[256];
  aclprofxOp op = {.size = sizeof op};
  REQUIRE_ZERO(aclprofGetOpName(records, length, index, name, sizeof name));
  REQUIRE_ZERO(aclprofxGetOp(records, length, index, &op));
  printf("%u\t%s\t%" PRIu64, op.streamId, name, aclprofGetOpDuration(records, length, index));

  enum { kCapacity = 64 };
  aclprofxMetric metrics[kCapacity];
  size_t count = 0;
  REQUIRE_ZERO(aclprofxGetOpMetrics(records, length, index, metrics, kCapacity, &count));
  for (size_t i = 0; i < count && i < kCapacity; ++i) {
    printf("\t%s=%f", metrics[i].name, metrics[i].value);
  }
  printf("\n");
}

static void* read_pipe(void* read_end) {
  size_t record_size = 0;
  REQUIRE_ZERO(aclprofGetOpDescSize(&record_size));
  const size_t capacity = 50 * record_size;
  char* records = malloc(capacity);
  for (ssize_t length; (length = read(*(int*)read_end, records, capacity)) > 0;) {
    uint32_t count = 0;
    REQUIRE_ZERO(aclprofGetOpNum(records, length, &count));
    for (uint32_t i = 0; i < count; ++i) print_operator(records, length, i);
  }
  free(records);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  replaySetDevice(argv[1]);

  int ends[2];
  pthread_t reader;
  REQUIRE_ZERO(pipe(ends));
  REQUIRE_ZERO(pthread_create(&reader, NULL, read_pipe, &ends[0]));
  aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(
      1, argc > 2 ? ACL_AICORE_PIPE_UTILIZATION : ACL_AICORE_NONE, &ends[1]);
  REQUIRE_ZERO(aclprofxDeviceSubscribe(0, config));

  replayRun();

  REQUIRE_ZERO(aclprofxDeviceUnSubscribe(0));
  REQUIRE_ZERO(pthread_join(reader, NULL));
  return aclprofDestroySubscribeConfig(config);
}
