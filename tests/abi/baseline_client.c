/* Uses every function of the vendor's baseline header, and nothing else of ours. */
#include <acl/acl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acl_prof.h"

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}
#define OK(call) expect((call) == ACL_SUCCESS, #call)

static void execute(uint32_t model) {
  aclmdlDataset* none = aclmdlCreateDataset();
  OK(aclmdlExecute(model, none, none));
  OK(aclmdlDestroyDataset(none));
}

static void capture(uint32_t model, const char* directory) {
  uint32_t device = 0;
  aclprofConfig* config =
      aclprofCreateConfig(&device, 1, ACL_AICORE_PIPE_UTILIZATION, NULL,
                          ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_MSPROFTX);
  OK(aclprofInit(directory, strlen(directory)));
  OK(aclprofStart(config));
  void* stamp = aclprofCreateStamp();
  aclprofStepInfo* step = aclprofCreateStepInfo();
  uint32_t range = 0;
  OK(aclprofSetStampTraceMessage(stamp, "one run", 7));
  OK(aclprofMark(stamp));
  OK(aclprofRangeStart(stamp, &range));
  OK(aclprofPush(stamp));
  OK(aclprofGetStepTimestamp(step, ACL_STEP_START, NULL));
  execute(model);
  OK(aclprofGetStepTimestamp(step, ACL_STEP_END, NULL));
  OK(aclrtSynchronizeDevice());
  OK(aclprofPop());
  OK(aclprofRangeStop(range));
  aclprofDestroyStepInfo(step);
  aclprofDestroyStamp(stamp);
  OK(aclprofStop(config));
  OK(aclprofDestroyConfig(config));
  OK(aclprofFinalize());
}

static void print_record(const char* record, size_t size, uint32_t model) {
  char name[ACL_PROF_MAX_OP_NAME_LEN];
  char type[ACL_PROF_MAX_OP_TYPE_LEN];
  size_t name_size = 0;
  size_t type_size = 0;
  uint32_t count = 0;
  OK(aclprofGetOpNum(record, size, &count));
  OK(aclprofGetOpNameLen(record, size, 0, &name_size));
  OK(aclprofGetOpTypeLen(record, size, 0, &type_size));
  expect(count == 1 && name_size <= sizeof name && type_size <= sizeof type, "sizes");
  OK(aclprofGetOpName(record, size, 0, name, name_size));
  OK(aclprofGetOpType(record, size, 0, type, type_size));
  const uint64_t duration = aclprofGetOpDuration(record, size, 0);
  expect(aclprofGetOpEnd(record, size, 0) - aclprofGetOpStart(record, size, 0) == duration, "end");
  expect(aclprofGetModelId(record, size, 0) == model, "model id");
  printf("%s,%s,%llu\n", name, type, (unsigned long long)duration);
}

/* Through a file, which can be read afterwards. */
static void subscribe(uint32_t model) {
  FILE* file = tmpfile();
  int fd = dup(fileno(file));
  aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &fd);
  OK(aclprofModelSubscribe(model, config));
  OK(aclprofDestroySubscribeConfig(config));
  execute(model);
  OK(aclprofModelUnSubscribe(model));

  char record[128];
  size_t size = 0;
  OK(aclprofGetOpDescSize(&size));
  rewind(file);
  while (fread(record, size, 1, file) == 1) print_record(record, size, model);
  fclose(file);
}

int main(int argc, char** argv) {
  uint32_t model = 0;
  expect(argc == 3, "usage: baseline_client MODEL DIRECTORY");
  OK(aclInit(NULL));
  OK(aclrtSetDevice(0));
  OK(aclmdlLoadFromFile(argv[1], &model));
  subscribe(model);
  capture(model, argv[2]);
  return 0;
}
