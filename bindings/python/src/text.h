#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace aclprof::python {

namespace nb = nanobind;

// Names and messages are whatever bytes a program gave, so they need not be UTF-8.
inline nb::object ToStr(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

// Of the type aclprof.Error.
inline void SetError(std::string_view message, int code) {
  const nb::object type = nb::module_::import_("aclprof._library").attr("Error");
  PyErr_SetObject(type.ptr(), type(ToStr(message), code).ptr());
}

}  // namespace aclprof::python
