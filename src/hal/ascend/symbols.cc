#include "hal/ascend/symbols.h"

#include <dlfcn.h>
#include <link.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/loader.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr char kSimulator[] = "libaclsim.so.1";

// Handles are never closed: CANN keeps pointers to our hooks, and we to its functions.
void* IfLoaded(const char* soname) {
  void* handle = OpenLibrary(soname, RTLD_LAZY | RTLD_NOLOAD);
  dlerror();  // The host's next dlerror() must not see ours.
  return handle;
}

class Library {
 public:
  explicit Library(void* handle) : handle_(handle) {}

  static absl::StatusOr<Library> Open(const char* soname) {
    if (void* handle = OpenLibrary(soname, RTLD_LAZY)) return Library(handle);
    return absl::FailedPreconditionError(dlerror());
  }

  template <typename Function>
  bool Optional(const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    dlerror();
    return function != nullptr;
  }

  template <typename Function>
  void Require(const char* name, Function*& function) {
    if (!Optional(name, function)) missing_.push_back(name);
  }

  absl::Status status() const {
    if (missing_.empty()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrCat(path(), " lacks ", absl::StrJoin(missing_, ", ")));
  }

  std::string path() const {
    link_map* map = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
  }

 private:
  void* handle_;
  std::vector<const char*> missing_;
};

absl::StatusOr<Library> OpenCannLibrary(const char* soname) {
  absl::StatusOr<Library> library = Library::Open(soname);
  if (library.ok()) return library;
  return absl::FailedPreconditionError(
      absl::StrCat("there is an Ascend driver but no CANN (", library.status().message(),
                   "); CANN's set_env.sh puts it on the library path"));
}

absl::StatusOr<Symbols> Bind(BackendKind backend, Library driver, Library reporter,
                             Library runtime) {
  Symbols s{.backend = backend};
  driver.Require("drvGetDevNum", s.device_count);
  driver.Require("halGetDeviceInfo", s.device_info);
  driver.Require("prof_drv_get_channels", s.list_channels);
  driver.Require("prof_drv_start", s.start_channel);
  driver.Require("prof_stop", s.stop_channel);
  driver.Require("prof_channel_read", s.read_channel);
  driver.Require("prof_channel_poll", s.poll_channels);
  driver.Optional("halProfDataFlush", s.flush_channel);
  driver.Optional("halGetAPIVersion", s.driver_version);
  driver.Optional("halGetSocVersion", s.soc_name);
  driver.Optional("halEschedAttachDevice", s.attach_events);
  driver.Optional("halEschedCreateGrpEx", s.create_event_group);
  driver.Optional("halEschedSubscribeEvent", s.subscribe_events);

  reporter.Require("MsprofRegisterProfileCallback", s.install_hook);
  reporter.Require("profSetProfCommand", s.send_command);
  reporter.Require("MsprofSysCycleTime", s.reporter_time);
  reporter.Optional("MsprofRegisterCallback", s.register_producer);
  reporter.Optional("MsprofId2Str", s.string_of);
  if (reporter.Optional("profRegCtrlCallback", s.register_control)) {
    reporter.Require("profRegReporterCallback", s.register_reporter);
  }

  runtime.Require("rtProfilerTraceEx", s.mark_stream);
  // Despite its name, this takes a user's id and gives the driver's.
  runtime.Optional("rtGetVisibleDeviceIdByLogicDeviceId", s.to_driver_id);
  runtime.Optional("rtCtxGetCurrent", s.current_context);
  runtime.Optional("rtGetPriCtxByDeviceId", s.default_context);
  runtime.Optional("rtCtxSetCurrent", s.set_context);

  for (const Library* library : {&driver, &reporter, &runtime}) {
    RETURN_IF_ERROR(library->status());
    const std::string path = library->path();
    if (s.libraries.empty() || s.libraries.back() != path) s.libraries.push_back(path);
  }
  return s;
}

}  // namespace

absl::StatusOr<Symbols> BindSymbols() {
  if (void* handle = IfLoaded(kSimulator)) {
    const Library simulator(handle);
    return Bind(BackendKind::kSimulator, simulator, simulator, simulator);
  }
  absl::StatusOr<Library> driver = Library::Open("libascend_hal.so");
  if (!driver.ok()) {
    return absl::NotFoundError(absl::StrCat("there is no Ascend driver (",
                                            driver.status().message(),
                                            "), and the program has not loaded the simulator"));
  }
  ASSIGN_OR_RETURN(Library reporter, OpenCannLibrary("libprofapi.so"));
  ASSIGN_OR_RETURN(Library runtime, OpenCannLibrary("libruntime.so"));
  return Bind(BackendKind::kAscend, *std::move(driver), std::move(reporter), std::move(runtime));
}

bool IsModelLoaded(BackendKind backend, uint32_t model) {
  const std::vector<const char*> sonames = backend == BackendKind::kSimulator
                                               ? std::vector<const char*>{kSimulator}
                                               : std::vector{"libascendcl.so", "libacl_mdl.so"};
  for (const char* soname : sonames) {
    void* handle = IfLoaded(soname);
    if (handle == nullptr) continue;
    Library acl(handle);
    void* (*create)() = nullptr;
    int (*describe)(void*, uint32_t) = nullptr;
    int (*destroy)(void*) = nullptr;
    acl.Require("aclmdlCreateDesc", create);
    acl.Require("aclmdlGetDesc", describe);
    acl.Require("aclmdlDestroyDesc", destroy);
    if (!acl.status().ok()) continue;
    void* description = create();
    const bool loaded = describe(description, model) == 0;
    destroy(description);
    return loaded;
  }
  return false;
}

void LoadMsptiAheadOfTorch() {
  if (IfLoaded("libtorch_npu.so") == nullptr) return;
  // torch_npu loads nothing if something preloaded answers its question.
  if (dlsym(RTLD_DEFAULT, "msptiActivityIsEnabled") == nullptr)
    OpenLibrary("libmspti.so", RTLD_LAZY);
  dlerror();
}

}  // namespace aclprof
