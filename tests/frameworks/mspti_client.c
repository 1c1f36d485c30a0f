/* A client of mspti, with the declarations of its published interface. It runs some work on the
 * simulator, and prints each record that it gets as a line of JSON. */
#include <acl/acl_sim.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMarker = 1, kKernel, kApi, kHccl, kMemcpy = 7, kExternal, kCommunication, kAclApi };
enum { kInvalidParameter = 1, kMultipleSubscribers, kMaxLimitReached, kQueueEmpty = 5 };
enum { kCustom0 = 2, kLaunches = 100 };

#define RECORD __attribute__((packed, aligned(8)))
typedef struct RECORD {
  uint32_t kind, flag, source;
  uint64_t timestamp, id;
  uint32_t process, thread;
  const char *name, *domain;
} Marker;
typedef struct RECORD {
  uint32_t kind;
  uint64_t start, end;
  uint32_t device, stream;
  uint64_t correlation;
  const char *type, *name;
} Kernel;
typedef struct RECORD {
  uint32_t kind;
  uint64_t start, end;
  uint32_t process, thread;
  uint64_t correlation;
  const char* name;
} Api;
typedef struct RECORD {
  uint32_t kind;
  uint64_t start, end;
  uint32_t device, stream;
  double bandwidth;
  const char *name, *group;
} Hccl;
typedef struct RECORD {
  uint32_t kind, direction;
  uint64_t bytes;
} Memcpy;
typedef struct RECORD {
  uint32_t kind, external_kind;
  uint64_t id, correlation;
} External;
typedef struct RECORD {
  uint32_t kind, data_type;
  uint64_t count;
  uint32_t device, stream;
  uint64_t start, end;
  const char *algorithm, *name, *group;
  uint64_t correlation;
} Communication;

int msptiSubscribe(void** subscriber, void (*callback)(void), void* userdata);
int msptiUnsubscribe(void* subscriber);
int msptiActivityRegisterCallbacks(void (*request)(uint8_t**, size_t*, size_t*),
                                   void (*complete)(uint8_t*, size_t, size_t));
int msptiActivityEnable(uint32_t kind);
int msptiActivityDisable(uint32_t kind);
bool msptiActivityIsEnabled(uint32_t kind);
int msptiActivityGetNextRecord(uint8_t* buffer, size_t validBufferSizeBytes, void** record);
int msptiActivityFlushAll(uint32_t flag);
int msptiActivityPushExternalCorrelationId(uint32_t kind, uint64_t id);
int msptiActivityPopExternalCorrelationId(uint32_t kind, uint64_t* lastId);
int msptiActivityDisableMarkerDomain(const char* name);

#define EXPECT(condition) ((condition) ? (void)0 : Fail(#condition))
#define MUST(call) EXPECT((call) == 0)

static void Fail(const char* condition) {
  fprintf(stderr, "failed: %s\n", condition);
  exit(1);
}

static void Print(const void* record) {
  const uint32_t kind = *(const uint32_t*)record;
  printf("[%u, ", kind);
  if (kind == kMarker) {
    const Marker* r = record;
    printf("\"%s\", \"%s\", %u, %" PRIu64, r->name, r->domain, r->flag, r->id);
  } else if (kind == kKernel) {
    const Kernel* r = record;
    printf("\"%s\", \"%s\", %" PRIu64 ", %" PRIu64 ", %" PRIu64, r->name, r->type,
           r->end - r->start, r->correlation, r->start);
  } else if (kind == kApi || kind == kAclApi) {
    const Api* r = record;
    printf("\"%s\", %" PRIu64 ", %u", r->name, r->correlation, r->process);
  } else if (kind == kHccl) {
    const Hccl* r = record;
    printf("\"%s\", %u, %.0f", r->name, r->device, r->bandwidth * (double)(r->end - r->start));
  } else if (kind == kMemcpy) {
    const Memcpy* r = record;
    printf("%u, %" PRIu64, r->direction, r->bytes);
  } else if (kind == kExternal) {
    const External* r = record;
    printf("%u, %" PRIu64 ", %" PRIu64, r->external_kind, r->id, r->correlation);
  } else {
    const Communication* r = record;
    printf("\"%s\", %u, %" PRIu64 ", %u", r->name, r->device, r->count, r->data_type);
  }
  puts("]");
}

static int buffers_lent;

/* Small, so that it takes many. */
static void Request(uint8_t** buffer, size_t* size, size_t* most_records) {
  *size = 1000;
  *buffer = malloc(*size);
  *most_records = 0;
  ++buffers_lent;
}

static void Complete(uint8_t* buffer, size_t size, size_t valid) {
  void* record = NULL;
  int status = 0;
  EXPECT(valid <= size);
  while ((status = msptiActivityGetNextRecord(buffer, valid, &record)) == 0) Print(record);
  EXPECT(status == kMaxLimitReached);
  free(buffer);
  --buffers_lent;
}

/* What mstx's header does. */
static struct {
  void (*mark)(const char*, void*);
  uint64_t (*start)(const char*, void*);
  void (*end)(uint64_t);
  void* (*create_domain)(const char*);
  void (*mark_in_domain)(void*, const char*, void*);
} mstx;

static int GetMstxTable(int module, void*** table, unsigned* size) {
  static void* core[] = {NULL, &mstx.mark, &mstx.start, &mstx.end};
  static void* domains[] = {NULL, &mstx.create_domain, NULL, &mstx.mark_in_domain};
  *table = module == 1 ? core : domains;
  *size = 4;
  return 0;
}

static void Launch(const char* task) {
  aclsimKernel* kernel = NULL;
  MUST(aclsimCreateKernelFromText(task, &kernel));
  MUST(aclsimLaunchKernel(kernel, NULL));
  MUST(aclsimDestroyKernel(kernel));
}

static void* AllReduce(void* device) {
  MUST(aclrtSetDevice(*(int*)device));
  Launch("hccl { collective: ALL_REDUCE count: 4096 data_type: FP32 devices: [0, 1] }");
  MUST(aclrtSynchronizeStream(NULL));
  return NULL;
}

static void Work(void) {
  static char from[256], to[256];
  int devices[] = {0, 1};
  uint64_t last = 0;
  const uint64_t range = mstx.start("layer", NULL);
  for (uint64_t i = 0; i < kLaunches; ++i) {
    MUST(msptiActivityPushExternalCorrelationId(kCustom0, 7));
    MUST(msptiActivityPushExternalCorrelationId(kCustom0, 1000 + i));
    Launch("name: 'fc' tbe { type: 'MatMul' duration_us: 12 }");
    MUST(msptiActivityPopExternalCorrelationId(kCustom0, &last));
    EXPECT(last == 1000 + i);
    MUST(msptiActivityPopExternalCorrelationId(kCustom0, &last));
  }
  EXPECT(msptiActivityPopExternalCorrelationId(kCustom0, &last) == kQueueEmpty);
  Launch("name: 'relu' tbe { type: 'Relu' core: AI_VECTOR_CORE duration_us: 3 }");
  mstx.end(range);
  mstx.mark("done", NULL);
  mstx.mark_in_domain(mstx.create_domain("hidden"), "unseen", NULL);
  MUST(aclrtMemcpyAsync(to, sizeof to, from, sizeof from, ACL_MEMCPY_HOST_TO_DEVICE, NULL));
  pthread_t peer;
  MUST(pthread_create(&peer, NULL, AllReduce, &devices[1]));
  AllReduce(&devices[0]);
  MUST(pthread_join(peer, NULL));
}

int main(void) {
  const uint32_t kinds[] = {kMarker, kKernel,   kApi,           kHccl,
                            kMemcpy, kExternal, kCommunication, kAclApi};
  void *subscriber = NULL, *second = NULL;
  void* tool = dlopen(getenv("MSTX_INJECTION_PATH"), RTLD_NOW);
  MUST(((int (*)(void*))dlsym(tool, "InitInjectionMstx"))(GetMstxTable));
  MUST(aclInit(NULL));
  MUST(aclrtSetDevice(0));

  MUST(msptiSubscribe(&subscriber, NULL, NULL));
  EXPECT(msptiSubscribe(&second, NULL, NULL) == kMultipleSubscribers);
  MUST(msptiActivityRegisterCallbacks(Request, Complete));
  EXPECT(msptiActivityEnable(13) == kInvalidParameter && !msptiActivityIsEnabled(kKernel));
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; ++i) MUST(msptiActivityEnable(kinds[i]));
  EXPECT(msptiActivityIsEnabled(kKernel));
  MUST(msptiActivityDisableMarkerDomain("hidden"));
  Work();
  MUST(msptiActivityFlushAll(1));
  puts("[0, \"flushed\"]");

  MUST(msptiActivityDisable(kKernel));
  Launch("name: 'unseen' tbe { type: 'Add' duration_us: 1 }");
  MUST(aclrtSynchronizeStream(NULL));
  MUST(msptiUnsubscribe(subscriber));
  EXPECT(buffers_lent == 0);
  return aclFinalize();
}
