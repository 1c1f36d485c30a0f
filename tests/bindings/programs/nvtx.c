/* Knows only NVTX's own headers. It fails if a push or a pop gives the wrong level. */
#include <nvtx3/nvToolsExt.h>

#define EXPECT(condition) \
  if (!(condition)) return __LINE__

static nvtxEventAttributes_t event;

static const nvtxEventAttributes_t* named(const char* message) {
  const nvtxEventAttributes_t fresh = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event = fresh;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = message;
  return &event;
}

int main(void) {
  EXPECT(nvtxRangePushA("outer") == 0);
  EXPECT(nvtxRangePushW(L"wide \u5377\u79ef \U0001F600") == 1);
  nvtxMarkA("mark");
  EXPECT(nvtxRangePop() == 1);
  EXPECT(nvtxRangePop() == 0);
  EXPECT(nvtxRangePop() < 0);
  nvtxRangeEnd(nvtxRangeStartA("started"));

  named("payload");
  event.category = 7;
  event.payloadType = NVTX_PAYLOAD_TYPE_INT32;
  event.payload.iValue = -3;
  nvtxMarkEx(&event);

  /* Two domains whose ranges cross. */
  nvtxDomainHandle_t io = nvtxDomainCreateA("io");
  nvtxDomainHandle_t net = nvtxDomainCreateW(L"net");
  EXPECT(nvtxDomainRangePushEx(io, named("read")) == 0);
  named(NULL);
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(net, "send");
  event.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
  event.payload.dValue = 2.5;
  EXPECT(nvtxDomainRangePushEx(net, &event) == 0);
  EXPECT(nvtxDomainRangePop(io) == 0);
  nvtxDomainMarkEx(net, named("between"));
  EXPECT(nvtxDomainRangePop(net) == 0);
  nvtxDomainDestroy(io);
  return 0;
}
