// Extension calls that start, stop and read the features of runtime/extensions.h.
#include "acl/acl_prof_ext.h"
#include "base/status_macros.h"
#include "runtime/errors.h"
#include "runtime/runtime.h"

using namespace aclprof;

namespace {

Extensions& TheExtensions() { return Runtime::Get().extensions(); }

// The options, with `directory` as the value of `name` unless it is null.
absl::StatusOr<Options> OptionsWith(const char* name, const char* directory) {
  Options options = Runtime::Get().engine().options();
  if (directory != nullptr) RETURN_IF_ERROR(options.Set(name, directory));
  return options;
}

}  // namespace

aclError aclprofxStartCapture(const char* directory) {
  return AbiCall(__func__, [&]() -> absl::Status {
    TheExtensions().Awaken();
    ASSIGN_OR_RETURN(const Options options, OptionsWith("OUTPUT", directory));
    return TheExtensions().capture().Start(options).status();
  });
}

aclError aclprofxStopCapture() {
  return AbiCall(__func__, [] { return TheExtensions().capture().Stop().status(); });
}
