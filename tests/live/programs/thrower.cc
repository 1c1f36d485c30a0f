// A C++ part of a host, which the tests load before or after the profiler.
#include <dlfcn.h>
#include <unwind.h>

#include <stdexcept>

#define EXPORTED extern "C" [[gnu::visibility("default")]]

// Throws through a range, which a destructor ends. Returns whether it caught that.
EXPORTED bool ThrowThroughRange(int (*push)(void*), int (*pop)(), void* stamp) {
  struct Range {
    int (*end)();
    ~Range() { end(); }
  };
  try {
    push(stamp);
    const Range range{pop};
    throw std::runtime_error("thrown");
  } catch (const std::runtime_error&) {
    return true;
  }
}

// The library that this one's exceptions are bound to.
EXPORTED const char* UnwinderPath() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&_Unwind_RaiseException), &info);
  return info.dli_fname;
}
