/* Knows PAPI and AscendCL, and nothing of aclprof. Prints the events after 3 runs of the model, and
 * after a reset and 2 more; without events, lists those that there are.
 *
 *   papi_client MODEL [EVENT...] */
#include <acl/acl.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
  if ((call) != 0) return fprintf(stderr, "%s failed\n", #call), 1

static int list(void) {
  const int component = PAPI_get_component_index("sde");
  int code = PAPI_NATIVE_MASK;
  for (int next = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, next, component) == PAPI_OK;
       next = PAPI_ENUM_EVENTS) {
    PAPI_event_info_t info;
    CHECK(PAPI_get_event_info(code, &info));
    printf("%s\n", info.symbol);
  }
  return 0;
}

int main(int argc, char** argv) {
  CHECK(PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT);
  if (argc < 3) return list();
  uint32_t model = 0;
  CHECK(aclInit(NULL));
  CHECK(aclrtSetDevice(1));
  CHECK(aclmdlLoadFromFile(argv[1], &model));
  CHECK(aclmdlExecute(model, NULL, NULL)); /* Before the start, so not counted. */

  int set = PAPI_NULL;
  long long values[32];
  CHECK(PAPI_create_eventset(&set));
  for (int i = 2; i < argc; ++i) CHECK(PAPI_add_named_event(set, argv[i]));
  CHECK(PAPI_start(set));
  for (int runs = 3; runs > 1; --runs) {
    for (int i = 0; i < runs; ++i) CHECK(aclmdlExecute(model, NULL, NULL));
    CHECK(PAPI_read(set, values));
    for (int i = 2; i < argc; ++i) printf("%lld%c", values[i - 2], i + 1 < argc ? ' ' : '\n');
    CHECK(PAPI_reset(set));
  }
  CHECK(PAPI_stop(set, values));
  return 0;
}
