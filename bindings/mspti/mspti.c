/* mspti's interface, over aclprof's collection. Enums are passed as the 32-bit numbers they are. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/interop/mspti_table.h"

#define TABLE aclprofPrivateMsptiTable()

/* Like the vendor's library, this one is where mstx's marks go unless the user says otherwise. */
__attribute__((constructor)) static void BecomeTargetOfMstx(void) {
  Dl_info library;
  if (dladdr(TABLE, &library) != 0) setenv("MSTX_INJECTION_PATH", library.dli_fname, 0);
}

int msptiSubscribe(void** subscriber, void (*callback)(void), void* userdata) {
  (void)callback;
  (void)userdata;
  return TABLE->subscribe(subscriber);
}

int msptiUnsubscribe(void* subscriber) { return TABLE->unsubscribe(subscriber); }

int msptiEnableCallback(uint32_t enable, void* subscriber, uint32_t domain, uint32_t cbid) {
  (void)subscriber;
  (void)domain;
  (void)cbid;
  return TABLE->enable_api_callbacks(enable != 0);
}

int msptiEnableDomain(uint32_t enable, void* subscriber, uint32_t domain) {
  return msptiEnableCallback(enable, subscriber, domain, 0);
}

int msptiActivityRegisterCallbacks(void (*request)(uint8_t**, size_t*, size_t*),
                                   void (*complete)(uint8_t*, size_t, size_t)) {
  return TABLE->register_callbacks(request, complete);
}

int msptiActivityEnable(uint32_t kind) { return TABLE->enable(kind, true); }
int msptiActivityDisable(uint32_t kind) { return TABLE->enable(kind, false); }
bool msptiActivityIsEnabled(uint32_t kind) { return TABLE->is_enabled(kind); }

int msptiActivityEnableMarkerDomain(const char* name) { return TABLE->enable_domain(name, true); }
int msptiActivityDisableMarkerDomain(const char* name) { return TABLE->enable_domain(name, false); }

int msptiActivityGetNextRecord(uint8_t* buffer, size_t validBufferSizeBytes, void** record) {
  return TABLE->next_record(buffer, validBufferSizeBytes, record);
}

int msptiActivityFlushAll(uint32_t flag) {
  (void)flag;
  return TABLE->flush();
}

int msptiActivityFlushPeriod(uint32_t time) { return TABLE->set_flush_period(time); }

int msptiActivityPushExternalCorrelationId(uint32_t kind, uint64_t id) {
  return TABLE->push_external_id(kind, id);
}

int msptiActivityPopExternalCorrelationId(uint32_t kind, uint64_t* lastId) {
  return TABLE->pop_external_id(kind, lastId);
}
