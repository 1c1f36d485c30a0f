/* Functions that the vendor's libraries export, or once did, without declaring them. Frameworks
 * such as torch_npu look them up by name. New programs should not need them. */
#ifndef ACLPROF_ACL_PROF_UNLISTED_H_
#define ACLPROF_ACL_PROF_UNLISTED_H_

#include <stdbool.h>

#include "acl_prof.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the devices but keeps nothing, so that the aclprofStart after it is quick. */
MSVP_PROF_API int aclprofWarmup(const aclprofConfig* config);
/* Until aclprofFinalize, devices that open during a capture join it even if they were not named. */
MSVP_PROF_API int aclprofRegisterDeviceCallback(void);
MSVP_PROF_API int32_t aclprofGetSupportedFeatures(size_t* featuresSize, void** featuresData);
MSVP_PROF_API int32_t aclprofGetSupportedFeaturesV2(size_t* featuresSize, void** featuresData);

MSVP_PROF_API int32_t aclprofSetCategoryName(uint32_t category, const char* categoryName);
MSVP_PROF_API int32_t aclprofSetStampCategory(void* stamp, uint32_t category);
/* value points to 4 bytes for types 4 to 6 (uint32, int32, float), and to 8 for every other. */
MSVP_PROF_API int32_t aclprofSetStampPayload(void* stamp, int32_t type, void* value);
/* The tag becomes the stamp's domain. */
MSVP_PROF_API aclError aclprofSetStampTagName(void* stamp, const char* tagName, uint16_t length);
/* Accepted, and named as not served. */
MSVP_PROF_API aclError aclprofSetStampCallStack(void* stamp, const char* callStack,
                                                uint32_t length);
/* Pauses and resumes the recording of stamps, until aclprofFinalize. */
MSVP_PROF_API aclError aclprofMsproftxSwitch(bool on);
/* Records the tag as a mark. The data is named as not served. */
MSVP_PROF_API aclError aclprofReportStamp(const char* tag, unsigned tagLen, unsigned char* data,
                                          unsigned dataLen);

/* Subscriptions by graph id, and to what the calling thread launches on a device. */
MSVP_PROF_API int32_t aclgrphProfGraphSubscribe(uint32_t graphId,
                                                const aclprofSubscribeConfig* config);
MSVP_PROF_API int32_t aclgrphProfGraphUnSubscribe(uint32_t graphId);
MSVP_PROF_API int32_t ProfOpSubscribe(uint32_t deviceId, const void* config);
MSVP_PROF_API int32_t ProfOpUnSubscribe(uint32_t deviceId);
MSVP_PROF_API size_t aclprofGetGraphId(const void* opInfo, size_t opInfoLen, uint32_t index);
/* 0 on every chip that aclprof supports, as with the vendor's library. */
MSVP_PROF_API uint64_t ProfGetOpExecutionTime(const void* opInfo, uint32_t opInfoLen,
                                              uint32_t index);

#ifdef __cplusplus
}
#endif

#endif /* ACLPROF_ACL_PROF_UNLISTED_H_ */
