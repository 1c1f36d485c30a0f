/* Profiles a model as torch_npu does: it finds every function by name, in CANN's libraries.
 *
 *   looks_up MODEL DIRECTORY */
#define _GNU_SOURCE
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define FIND(library, name) ((__typeof__(name)*)dlsym(library, #name))
#define EXPECT(condition) \
  if (!(condition)) return printf("failed: %s\n", #condition), 1

int main(int argc, char** argv) {
  void* acl = dlopen("libascendcl.so", RTLD_LAZY);
  void* profiler = dlopen("libmsprofiler.so", RTLD_LAZY);
  EXPECT(argc == 3 && acl != NULL && profiler != NULL);
  /* Other lookups stay as they were. Seen from the shim, the next dlsym would be glibc's. */
  EXPECT(dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"));
  EXPECT(dlsym(dlopen("libm.so.6", RTLD_LAZY), "aclprofInit") == NULL);
  EXPECT(dlsym(profiler, "aclprofNoSuchThing") == NULL && dlerror() != NULL);

  uint32_t device = 0;
  uint32_t model = 0;
  EXPECT(FIND(acl, aclInit)(NULL) == 0 && FIND(acl, aclrtSetDevice)(0) == 0);
  EXPECT(FIND(acl, aclmdlLoadFromFile)(argv[1], &model) == 0);
  EXPECT(FIND(acl, aclprofInit)(argv[2], strlen(argv[2])) == 0);
  EXPECT(FIND(profiler, aclprofSetConfig)(ACL_PROF_STORAGE_LIMIT, "500MB", 5) == 0);
  aclprofConfig* config =
      FIND(acl, aclprofCreateConfig)(&device, 1, ACL_AICORE_NONE, NULL, ACL_PROF_TASK_TIME);
  EXPECT(FIND(acl, aclprofStart)(config) == 0);
  EXPECT(FIND(acl, aclmdlExecute)(model, NULL, NULL) == 0);
  EXPECT(FIND(acl, aclprofStop)(config) == 0 && FIND(acl, aclprofFinalize)() == 0);
  return 0;
}
