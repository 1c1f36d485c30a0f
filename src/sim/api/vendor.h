// The driver, runtime and reporter symbols of CANN that the simulator serves. Profilers bind them
// by name, so only their definitions and the simulator's tests include this.
#pragma once

#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"

#pragma GCC visibility push(default)
extern "C" {

// libascend_hal.so
int drvGetDevNum(uint32_t* count);
int halGetAPIVersion(int* version);
int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t* value);
int halGetSocVersion(uint32_t device, char* name, uint32_t size);
int prof_drv_get_channels(unsigned device, aclprof::driver::ChannelList* list);
int prof_drv_start(unsigned device, unsigned channel, aclprof::driver::StartParameters* parameters);
int prof_stop(unsigned device, unsigned channel);
int prof_channel_read(unsigned device, unsigned channel, char* buffer, unsigned size);
int prof_channel_poll(aclprof::driver::PollEntry* entries, int count, int seconds);
int halProfDataFlush(unsigned device, unsigned channel, unsigned* unread);
int halEschedAttachDevice(unsigned device);
int halEschedCreateGrpEx(uint32_t device, aclprof::driver::EventGroup* group, unsigned* id);
int halEschedSubscribeEvent(unsigned device, unsigned group, unsigned thread, uint64_t events);

// libruntime.so
int rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t tag, void* stream);
int rtCtxGetCurrent(void** context);
int rtCtxSetCurrent(void* context);
int rtGetPriCtxByDeviceId(int32_t user, void** context);
int rtGetVisibleDeviceIdByLogicDeviceId(int32_t user, int32_t* logical);

// libprofapi.so, for profilers
int32_t MsprofRegisterProfileCallback(int32_t which, void* hook, uint32_t length);
int32_t profSetProfCommand(void* command, uint32_t length);
char* MsprofId2Str(uint64_t id);

// libprofapi.so, for producers
int32_t MsprofRegisterCallback(uint32_t module, int32_t (*callback)(uint32_t, void*, uint32_t));
int32_t MsprofReportApi(uint32_t flag, const aclprof::reporter::Api* api);
int32_t MsprofReportEvent(uint32_t flag, const aclprof::reporter::Event* event);
int32_t MsprofReportCompactInfo(uint32_t flag, const void* record, uint32_t length);
int32_t MsprofReportAdditionalInfo(uint32_t flag, const void* record, uint32_t length);
int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char* name);
uint64_t MsprofGetHashId(const char* text, size_t length);
uint64_t MsprofStr2Id(const char* text, size_t length);
uint64_t MsprofSysCycleTime();
int32_t MsprofSetDeviceIdByGeModelIdx(uint32_t model, uint32_t device);
int32_t MsprofUnsetDeviceIdByGeModelIdx(uint32_t model, uint32_t device);
}
#pragma GCC visibility pop
