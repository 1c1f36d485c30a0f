#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {

const Rule kCompilationRule{
    "compilation", Rule::Topic::kHost, "Compilation at run time",
    "Use prebuilt kernels, with torch_npu.npu.set_compile_mode(jit_compile=False). Otherwise pad "
    "the inputs to a few shapes, and run each of them once before serving.",
    [](const Subject& subject) -> Finding {
      const HostWaits::Sum& waits = subject.log.waits.compilations;
      return {waits.ns, absl::StrFormat("%d call(s) of CANN's operator compiler left the device "
                                        "idle for %s.",
                                        waits.count, Time(waits.ns))};
    }};

}  // namespace aclprof::report
