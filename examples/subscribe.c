/* Runs a model, and prints each operator's time as the device finishes it.
 *
 *   subscribe MODEL [RUNS] */
#include <acl/acl_prof.h>
#include <pthread.h>
#include <unistd.h>

#include "inference.h"

static void* print_operators(void* read_end) {
  size_t record_size = 0;
  CHECK(aclprofGetOpDescSize(&record_size));
  const size_t capacity = 256 * record_size; /* Always ask for whole records. */
  char* records = malloc(capacity);
  printf("%12s  %-24s %s\n", "duration/us", "type", "name");

  ssize_t length = 0;
  while ((length = read(*(int*)read_end, records, capacity)) > 0) {
    uint32_t count = 0;
    CHECK(aclprofGetOpNum(records, length, &count));
    for (uint32_t i = 0; i < count; ++i) {
      char name[1024];
      char type[256];
      CHECK(aclprofGetOpName(records, length, i, name, sizeof name));
      CHECK(aclprofGetOpType(records, length, i, type, sizeof type));
      const uint64_t ns = aclprofGetOpDuration(records, length, i);
      printf("%12.3f  %-24s %s\n", (double)ns / 1000, type, name);
    }
  }
  free(records);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: %s MODEL [RUNS]\n", argv[0]);
    return 2;
  }
  const int runs = argc > 2 ? atoi(argv[2]) : 1;
  const Model model = open_model(argv[1]);

  int ends[2];
  pthread_t reader;
  if (pipe(ends) != 0 || pthread_create(&reader, NULL, print_operators, &ends[0]) != 0) return 1;
  aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
  CHECK(aclprofModelSubscribe(model.id, config));

  for (int run = 0; run < runs; ++run) CHECK(aclmdlExecute(model.id, model.inputs, model.outputs));

  CHECK(aclprofModelUnSubscribe(model.id)); /* Closes the write end, which ends the reader. */
  pthread_join(reader, NULL);
  close(ends[0]);
  CHECK(aclprofDestroySubscribeConfig(config));
  close_model(model);
  fflush(stdout);
  fprintf(stderr, "These times come from the simulated NPU; keypoint_op is one whole run.\n");
  return 0;
}
