/* How our libmspti.so reaches libaclprof.so, which must not export mspti's names itself: it would
 * shadow the vendor's library in every program. The two are always installed together. */
#ifndef ACLPROF_RUNTIME_INTEROP_MSPTI_TABLE_H_
#define ACLPROF_RUNTIME_INTEROP_MSPTI_TABLE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each but is_enabled gives an msptiResult. */
struct MsptiTable {
  int (*subscribe)(void** handle);
  int (*unsubscribe)(void* handle);
  int (*register_callbacks)(void (*request)(uint8_t**, size_t*, size_t*),
                            void (*complete)(uint8_t*, size_t, size_t));
  int (*enable)(uint32_t kind, bool enabled);
  bool (*is_enabled)(uint32_t kind);
  int (*enable_domain)(const char* name, bool enabled);
  int (*enable_api_callbacks)(bool enabled);
  int (*next_record)(uint8_t* buffer, size_t used_bytes, void** record);
  int (*flush)(void);
  int (*set_flush_period)(uint32_t ms);
  int (*push_external_id)(uint32_t kind, uint64_t id);
  int (*pop_external_id)(uint32_t kind, uint64_t* last);
};

__attribute__((visibility("default"))) const struct MsptiTable* aclprofPrivateMsptiTable(void);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_RUNTIME_INTEROP_MSPTI_TABLE_H_ */
