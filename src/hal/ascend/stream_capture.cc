#include "hal/ascend/stream_capture.h"

#include <dlfcn.h>

#include <atomic>

#include "base/loader.h"

namespace aclprof {
namespace {

using CaptureQuery = int(void* stream, int* status, void** graph);

int NoCaptureQuery(void* /*stream*/, int* /*status*/, void** /*graph*/) { return -1; }

// A program that has a stream has loaded one of these.
CaptureQuery* FindCaptureQuery() {
  for (const char* soname : {"libaclsim.so.1", "libacl_rt.so", "libascendcl.so"}) {
    void* library = OpenLibrary(soname, RTLD_LAZY | RTLD_NOLOAD);
    void* function = library != nullptr ? dlsym(library, "aclmdlRICaptureGetInfo") : nullptr;
    if (function != nullptr) return reinterpret_cast<CaptureQuery*>(function);
  }
  return NoCaptureQuery;
}

}  // namespace

bool IsBeingCaptured(void* stream) {
  constexpr int kActive = 1;
  if (stream == nullptr) return false;  // The default stream cannot be captured.
  // Relaxed: it is code. A guarded static could be left locked in a forked child.
  static constinit std::atomic<CaptureQuery*> known = nullptr;
  CaptureQuery* query = known.load(std::memory_order_relaxed);
  if (query == nullptr) {
    query = FindCaptureQuery();
    known.store(query, std::memory_order_relaxed);
  }
  int status = 0;
  void* graph = nullptr;
  return query(stream, &status, &graph) == 0 && status == kActive;
}

}  // namespace aclprof
