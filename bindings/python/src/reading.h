#pragma once

#include <nanobind/nanobind.h>

namespace aclprof::python {

// Finding runs, and reading them into NumPy or Arrow.
void BindReading(nanobind::module_& module);

}  // namespace aclprof::python
