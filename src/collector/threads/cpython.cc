#include "collector/threads/cpython.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/fork.h"
#include "base/thread.h"
#include "collector/threads/thread_probe.h"

namespace aclprof::cpython {
namespace {

struct Object;

struct MethodDefinition {
  static constexpr int kTakesTuple = 1;
  const char* name;
  Object* (*function)(Object* self, Object* arguments);
  int flags = kTakesTuple;
  const char* doc = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): CPython's names.
#define ACLPROF_PYTHON_API(X)                                                \
  X(int, Py_IsInitialized, ())                                               \
  X(int, Py_AddPendingCall, (int (*)(void*), void*))                         \
  X(Object*, Py_BuildValue, (const char*, ...))                              \
  X(void, Py_DecRef, (Object*))                                              \
  X(void, PyErr_Clear, ())                                                   \
  X(int, PyGILState_Ensure, ())                                              \
  X(void, PyGILState_Release, (int))                                         \
  X(void*, PyEval_SaveThread, ())                                            \
  X(void, PyEval_RestoreThread, (void*))                                     \
  X(int, PyGC_Disable, ())                                                   \
  X(int, PyGC_Enable, ())                                                    \
  X(Object*, PyImport_ImportModule, (const char*))                           \
  X(Object*, PySys_GetObject, (const char*))                                 \
  X(Object*, PyObject_GetAttrString, (Object*, const char*))                 \
  X(Object*, PyObject_CallObject, (Object*, Object*))                        \
  X(Object*, PyObject_CallMethod, (Object*, const char*, const char*, ...))  \
  X(Object*, PyCFunction_NewEx, (const MethodDefinition*, Object*, Object*)) \
  X(Object*, PyTuple_GetItem, (Object*, ssize_t))                            \
  X(int, PyDict_Next, (Object*, ssize_t*, Object**, Object**))               \
  X(unsigned long, PyLong_AsUnsignedLong, (Object*))                         \
  X(const char*, PyUnicode_AsUTF8AndSize, (Object*, ssize_t*))

#define DECLARE(result, name, parameters) result(*name) parameters = nullptr;
ACLPROF_PYTHON_API(DECLARE)
#undef DECLARE
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

enum class Stage : uint8_t { kAbsent, kFound, kAsked, kAttached, kExiting };
// Sequentially consistent with `g_visitors`: either a visitor sees kExiting, or OnExit sees it.
constinit std::atomic<Stage> g_stage = Stage::kAbsent;
constinit std::atomic<int> g_visitors = 0;
const ResetInChild kNoVisitorsInChild([] { g_visitors = 0; });

// The latest collections. One at a time runs, so there is one writer. The release of
// `g_collection_count` pairs with the acquire in TakeCollections, which is never a lap behind for
// long; the fields are relaxed.
struct Collection {
  std::atomic<uint32_t> thread;
  std::atomic<int64_t> start_ns;
  std::atomic<int64_t> end_ns;
};
constinit std::array<Collection, 256> g_collections{};
constinit std::atomic<uint64_t> g_collection_count = 0;

struct Release {
  void operator()(Object* object) const { Py_DecRef(object); }
};
using Owned = std::unique_ptr<Object, Release>;

Owned Checked(Object* result) {
  if (result == nullptr) PyErr_Clear();
  return Owned(result);
}

Owned Attribute(const Owned& object, const char* name) {
  return object != nullptr ? Checked(PyObject_GetAttrString(object.get(), name)) : nullptr;
}

absl::string_view TextOf(Object* string) {
  const char* text = string != nullptr ? PyUnicode_AsUTF8AndSize(string, nullptr) : nullptr;
  if (text == nullptr) PyErr_Clear();
  return text != nullptr ? text : "?";
}

Object* OnCollection(Object* /*self*/, Object* arguments) {
  constexpr int64_t kShortestNs = 200 * kMicrosecond;
  static int64_t start_ns = INT64_MAX;
  const int64_t now_ns = HostNs();
  if (TextOf(PyTuple_GetItem(arguments, 0)) == "start") {
    start_ns = now_ns;
  } else if (start_ns < now_ns - kShortestNs) {
    const uint64_t count = g_collection_count.load(std::memory_order_relaxed);
    Collection& slot = g_collections[count % g_collections.size()];
    slot.thread.store(gettid(), std::memory_order_relaxed);
    slot.start_ns.store(start_ns, std::memory_order_relaxed);
    slot.end_ns.store(now_ns, std::memory_order_relaxed);
    g_collection_count.store(count + 1, std::memory_order_release);
  }
  return Py_BuildValue("");
}

// An interpreter that is shutting down kills a thread that asks for the GIL, so none may be asking.
Object* OnExit(Object* /*self*/, Object* /*arguments*/) {
  g_stage = Stage::kExiting;
  if (g_visitors != 0) {
    void* state = PyEval_SaveThread();
    const int64_t deadline_ns = HostNs() + kSecond;
    while (g_visitors != 0 && HostNs() < deadline_ns) SleepNs(100 * kMicrosecond);
    PyEval_RestoreThread(state);
  }
  return Py_BuildValue("");
}

bool Register(const Owned& with, const char* method, const MethodDefinition& definition) {
  const Owned function = Checked(PyCFunction_NewEx(&definition, nullptr, nullptr));
  return with != nullptr && function != nullptr &&
         Checked(PyObject_CallMethod(with.get(), method, "O", function.get())) != nullptr;
}

// The interpreter calls this on its main thread.
int Install(void* /*argument*/) {
  static constexpr MethodDefinition kOnCollection{"aclprof_on_collection", OnCollection};
  static constexpr MethodDefinition kOnExit{"aclprof_on_exit", OnExit};
  Register(Attribute(Checked(PyImport_ImportModule("gc")), "callbacks"), "append", kOnCollection);
  if (Register(Checked(PyImport_ImportModule("atexit")), "register", kOnExit)) {
    g_stage = Stage::kAttached;
  }
  return 0;
}

std::vector<CallStack::Frame> Describe(Owned frame) {
  constexpr size_t kMaxFrames = 32;
  std::vector<CallStack::Frame> frames;
  for (Owned code; frames.size() < kMaxFrames && (code = Attribute(frame, "f_code")) != nullptr;
       frame = Attribute(frame, "f_back")) {
    const Owned name = Attribute(code, "co_name");
    const Owned path = Attribute(code, "co_filename");
    const Owned line = Attribute(frame, "f_lineno");
    const absl::string_view file = TextOf(path.get());
    const auto number = static_cast<int>(line != nullptr ? PyLong_AsUnsignedLong(line.get()) : 0);
    PyErr_Clear();
    frames.push_back(
        {absl::StrCat(TextOf(name.get()), " at ", file.substr(file.rfind('/') + 1), ":", number),
         CallStack::Frame::kNamed});
  }
  return frames;
}

std::vector<CallStack::Frame> FramesWithGil(uint32_t thread) {
  Object* current_frames = PySys_GetObject("_current_frames");
  if (current_frames == nullptr) return {};
  const Owned by_thread = Checked(PyObject_CallObject(current_frames, nullptr));
  Object* handle = nullptr;
  Object* frame = nullptr;
  for (ssize_t at = 0;
       by_thread != nullptr && PyDict_Next(by_thread.get(), &at, &handle, &frame);) {
    clockid_t clock = 0;
    if (pthread_getcpuclockid(PyLong_AsUnsignedLong(handle), &clock) == 0 &&
        clock == CpuClockOf(thread)) {
      return Describe(Checked(Py_BuildValue("O", frame)));
    }
  }
  return {};
}

}  // namespace

void Find() {
  bool complete = true;
#define LOOK_UP(result, name, parameters) \
  complete = complete && ((name) = reinterpret_cast<decltype(name)>(dlsym(RTLD_DEFAULT, #name)));
  ACLPROF_PYTHON_API(LOOK_UP)
#undef LOOK_UP
  if (complete) g_stage = Stage::kFound;
  dlerror();  // The host must not find our failure there.
}

void Attach() {
  Stage expected = Stage::kFound;
  if (g_stage != expected || Py_IsInitialized() == 0) return;
  if (g_stage.compare_exchange_strong(expected, Stage::kAsked) &&
      Py_AddPendingCall(Install, nullptr) != 0) {
    g_stage = Stage::kFound;
  }
}

void TakeCollections(uint64_t& next, absl::FunctionRef<void(const ThreadSpan&)> give) {
  const uint64_t count = g_collection_count.load(std::memory_order_acquire);
  next = std::max(next, count - std::min(count, g_collections.size() / 2));
  for (; next < count; ++next) {
    const Collection& slot = g_collections[next % g_collections.size()];
    give({slot.thread.load(std::memory_order_relaxed), ThreadState::kCollecting,
          slot.start_ns.load(std::memory_order_relaxed),
          slot.end_ns.load(std::memory_order_relaxed)});
  }
}

std::vector<CallStack::Frame> FramesOf(uint32_t thread) {
  ++g_visitors;
  const absl::Cleanup leave = [] { --g_visitors; };
  if (g_stage != Stage::kAttached) return {};
  const int gil = PyGILState_Ensure();
  // Or our allocations could start a collection, and run the program's finalizers on this thread.
  const bool collects = PyGC_Disable() != 0;
  const absl::Cleanup restore = [&] {
    if (collects) PyGC_Enable();
    PyGILState_Release(gil);
  };
  return FramesWithGil(thread);
}

}  // namespace aclprof::cpython
