/* Serves a few requests with a model, and records them for `aclprof report`.
 *
 *   capture MODEL DIRECTORY [REQUESTS] */
#include <acl/acl_prof.h>
#include <string.h>

#include "inference.h"

static void* make_stamp(const char* message) {
  void* stamp = aclprofCreateStamp();
  CHECK(aclprofSetStampTraceMessage(stamp, message, strlen(message)));
  return stamp;
}

/* Stands for decoding an image. */
static void preprocess(int request) {
  static volatile float pixels[3 * 224 * 224];
  for (size_t i = 0; i < sizeof pixels / sizeof *pixels; ++i) pixels[i] = (float)request / 255;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fprintf(stderr, "usage: %s MODEL DIRECTORY [REQUESTS]\n", argv[0]);
    return 2;
  }
  const int requests = argc > 3 ? atoi(argv[3]) : 20;
  const Model model = open_model(argv[1]);

  uint32_t device = 0;
  aclprofConfig* config = aclprofCreateConfig(
      &device, 1, ACL_AICORE_PIPE_UTILIZATION, NULL,
      ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_ACL_API | ACL_PROF_MSPROFTX);
  CHECK(aclprofInit(argv[2], strlen(argv[2])));
  CHECK(aclprofStart(config));

  void* whole = make_stamp("request");
  void* before = make_stamp("preprocess");
  void* during = make_stamp("infer");
  for (int request = 0; request < requests; ++request) {
    aclprofPush(whole);
    aclprofPush(before);
    preprocess(request);
    aclprofPop();
    aclprofPush(during);
    CHECK(aclmdlExecute(model.id, model.inputs, model.outputs));
    aclprofPop();
    aclprofPop();
  }
  aclprofDestroyStamp(whole);
  aclprofDestroyStamp(before);
  aclprofDestroyStamp(during);

  CHECK(aclprofStop(config));
  CHECK(aclprofDestroyConfig(config));
  CHECK(aclprofFinalize());
  close_model(model);
  printf("%s\n", aclprofxGetCapturePath());
  return 0;
}
