/* Prints "fc 12500": an operator's name and its duration in nanoseconds. */
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  static const char kModel[] = "task { name: 'fc' tbe { type: 'MatMul' duration_us: 12.5 } }";
  uint32_t model = 0;
  int ends[2];
  if (aclInit(NULL) || aclrtSetDevice(0) || aclmdlLoadFromMem(kModel, sizeof kModel - 1, &model) ||
      pipe(ends) ||
      aclprofModelSubscribe(model, aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1])) ||
      aclmdlExecute(model, NULL, NULL) || aclprofModelUnSubscribe(model)) {
    return 1;
  }
  char record[80];
  char name[64];
  while (read(ends[0], record, sizeof record) == sizeof record) {
    if (aclprofGetOpName(record, sizeof record, 0, name, sizeof name)) return 1;
    printf("%s %llu\n", name, (unsigned long long)aclprofGetOpDuration(record, sizeof record, 0));
  }
  return 0;
}
