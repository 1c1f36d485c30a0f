// toy_program DIRECTORY: runs tasks on the toy backend with a subscription, a capture and the
// flight recorder on. Prints what the subscription got, and where the two captures are.
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "acl/acl_prof_ext.h"
#include "backend/toy_backend.h"

namespace {

void Check(aclError result) {
  if (result == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclprofxGetLastError());
  std::exit(1);
}

void PrintOperators(int fd) {
  char record[80];
  while (read(fd, record, sizeof(record)) == sizeof(record)) {
    char name[64];
    char type[64];
    Check(aclprofGetOpName(record, sizeof(record), 0, name, sizeof(name)));
    Check(aclprofGetOpType(record, sizeof(record), 0, type, sizeof(type)));
    std::printf("%s %s %" PRIu64 "\n", name, type, aclprofGetOpDuration(record, sizeof(record), 0));
  }
}

}  // namespace

int main(int argc, char** argv) {
  int ends[2];
  if (argc != 2 || pipe(ends) != 0) return 2;
  uint32_t device = 0;
  const auto* subscription = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
  const auto* config =
      aclprofCreateConfig(&device, 1, ACL_AICORE_NONE, nullptr, ACL_PROF_TASK_TIME);
  Check(aclprofxSetOption("SUBSCRIBE_DURING_CAPTURE", "on"));
  Check(aclprofxStartFlightRecorder(argv[1]));
  aclprof::test::RunToyTask("warm_up", "Fill", 7000);

  Check(aclprofxDeviceSubscribe(device, subscription));
  Check(aclprofInit(argv[1], std::strlen(argv[1])));
  Check(aclprofStart(config));
  for (int i = 0; i < 3; ++i) {
    aclprof::test::RunToyTask("fc", "MatMul", 12'500);
    aclprof::test::RunToyTask("act", "Relu", 3000);
  }
  Check(aclprofStop(config));
  Check(aclprofxDeviceUnSubscribe(device));

  const char* saved = nullptr;
  Check(aclprofxSaveFlightRecording(&saved));
  std::printf("%s\n%s\n", aclprofxGetCapturePath(), saved);
  PrintOperators(ends[0]);
  Check(aclprofDestroyConfig(config));
  Check(aclprofDestroySubscribeConfig(subscription));
}
