/* Knows nothing of any profiler.   live_unaware MODEL EXECUTIONS */
#include <acl/acl.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  uint32_t model = 0;
  if (argc != 3 || aclInit(NULL) || aclrtSetDevice(0) || aclmdlLoadFromFile(argv[1], &model)) {
    return 1;
  }
  aclmdlDataset* none = aclmdlCreateDataset();
  for (int left = atoi(argv[2]); left > 0; --left) {
    if (aclmdlExecute(model, none, none)) return 1;
  }
  aclmdlDestroyDataset(none);
  return aclmdlUnload(model) || aclrtResetDevice(0) || aclFinalize();
}
