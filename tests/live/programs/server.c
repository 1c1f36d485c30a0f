/* Stamps, but never starts a capture. Each argument is one thing to do:
 *
 *   device     open one; requests then launch two kernels
 *   N          serve N requests
 *   serve      say "ready", serve until stdin ends, then say how many requests that was
 *   fork       go on in a child as well, and wait for it
 *   init       print what aclprofInit gives */
#include <acl/acl_prof_ext.h>
#include <acl/acl_sim.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static aclrtStream stream;
static aclsimKernel* kernels[2];

static void require(aclError result) {
  if (result != ACL_SUCCESS) exit(1);
}

static void open_device(void) {
  require(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream));
  for (int i = 0; i < 2; ++i) {
    const aclsimKernelDesc desc = {
        sizeof desc, i ? "mlp" : "attention", "Add", ACLSIM_CORE_VECTOR, 8, 20000};
    require(aclsimCreateKernel(&desc, &kernels[i]));
  }
}

static void push(const char* message) {
  void* stamp = aclprofCreateStamp();
  require(aclprofSetStampTraceMessage(stamp, message, strlen(message)) || aclprofPush(stamp));
  aclprofDestroyStamp(stamp);
}

static void forward(void) {
  push("forward");
  for (int i = 0; stream != NULL && i < 2; ++i) require(aclsimLaunchKernel(kernels[i], stream));
  require(aclprofPop());
}

static void handle_request(void) {
  push("request");
  forward();
  require(stream != NULL ? aclrtSynchronizeStream(stream) : usleep(50));
  require(aclprofPop());
}

static void serve(void) {
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  long served = 1;
  handle_request();
  puts("ready");
  fflush(stdout);
  for (; poll(&input, 1, 1) == 0; ++served) handle_request();
  printf("%ld\n", served);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    int status = 0;
    if (strcmp(argv[i], "device") == 0) open_device();
    if (strcmp(argv[i], "serve") == 0) serve();
    if (strcmp(argv[i], "init") == 0) printf("%d\n", aclprofInit(".", 1));
    if (strcmp(argv[i], "fork") == 0 && fork() != 0) require(wait(&status) < 0 || status != 0);
    for (int left = atoi(argv[i]); left > 0; --left) handle_request();
  }
  return 0;
}
