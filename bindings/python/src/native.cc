// aclprof._native: what has to be fast, or needs C++. _native.pyi has the signatures.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "acl/acl_prof.hpp"
#include "reading.h"
#include "records/names.h"
#include "text.h"

namespace aclprof::python {
namespace {

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void TranslateError(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const aclprofx::Error& error) {
    SetError(error.what(), error.code());
  }
}

std::string ToMessage(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) {
    throw nb::type_error(nb::isinstance<nb::callable>(text)
                             ? "a message must be a str; to decorate, write @aclprof.range()"
                             : "a message must be a str");
  }
  Py_ssize_t size = 0;
  if (const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
    return {data, static_cast<size_t>(size)};
  }
  // It has a lone surrogate, as a file's name can. That must not fail the program.
  PyErr_Clear();
  const nb::bytes escaped(text.attr("encode")("utf-8", "backslashreplace"));
  return {escaped.c_str(), escaped.size()};
}

// It has no state but its message, so one object can be entered recursively, and by many threads.
struct PushedRange {
  explicit PushedRange(nb::handle text) : message(ToMessage(text)) {}
  std::string message;
};

void BindRanges(nb::module_& module) {
  nb::class_<PushedRange>(module, "Range")
      .def(nb::init<nb::handle>(), nb::arg("message") = "")
      .def_prop_ro("message", [](const PushedRange& range) { return ToStr(range.message); })
      .def(
          "__enter__",
          [](const PushedRange& range) { aclprofx::detail::WithStamp(range.message, aclprofPush); })
      .def(
          "__exit__", [](const PushedRange&, nb::handle, nb::handle, nb::handle) { aclprofPop(); },
          nb::arg().none(), nb::arg().none(), nb::arg().none());
  nb::class_<aclprofx::AsyncRange>(module, "AsyncRange")
      .def("__init__",
           [](aclprofx::AsyncRange* self, nb::handle message) {
             new (self) aclprofx::AsyncRange(ToMessage(message));
           })
      .def("end", &aclprofx::AsyncRange::End);
  module.def("pop", [] { aclprofPop(); });
  module.def(
      "mark", [](nb::handle message) { aclprofx::Mark(ToMessage(message)); }, nb::arg("message"),
      "Records an instant on this thread.");
}

// Ids are bytes, which the package has encoded and checked once.
void BindRequests(nb::module_& module) {
  module.def("step_begin", [](const nb::bytes& name) { aclprofxStepBegin(name.c_str()); });
  module.def("step_serves",
             [](const nb::bytes& id, uint32_t tokens) { aclprofxStepServes(id.c_str(), tokens); });
  module.def("request_begin", [](const nb::bytes& id, const nb::bytes& attributes, uint64_t ns) {
    aclprofxRequestBegin(id.c_str(), attributes.c_str(), ns);
  });
  module.def("request_tokens",
             [](const nb::bytes& id, uint32_t count) { aclprofxRequestTokens(id.c_str(), count); });
  module.def("request_end", [](const nb::bytes& id) { aclprofxRequestEnd(id.c_str()); });
}

void BindCapture(nb::module_& module) {
  using aclprofx::Capture;
  nb::class_<Capture>(module, "Capture")
      .def(
          "__init__",
          [](Capture* self, const std::filesystem::path& directory, uint64_t flags,
             uint32_t metrics, std::optional<std::vector<uint32_t>> devices) {
            new (self) Capture(
                directory, {flags, static_cast<aclprofAicoreMetrics>(metrics), std::move(devices)});
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), WithoutGil())
      .def("stop", &Capture::Stop, WithoutGil())
      .def_prop_ro("path", &Capture::path);
}

nb::tuple ToTuple(const aclprofxTensor& tensor) {
  std::vector<uint32_t> shape(std::begin(tensor.shape), std::end(tensor.shape));
  while (!shape.empty() && shape.back() == 0) shape.pop_back();
  return nb::make_tuple(tensor.isOutput != 0, nb::tuple(nb::cast(shape)),
                        ToStr(TensorTypeName(tensor.dataType)),
                        ToStr(TensorFormatName(tensor.format)));
}

nb::tuple ToTuple(const aclprofx::Operator& op) {
  nb::list tensors;
  for (const aclprofxTensor& tensor : op.tensors) tensors.append(ToTuple(tensor));
  nb::dict metrics;
  for (const aclprofxMetric& metric : op.metrics) metrics[metric.name] = metric.value;
  return nb::make_tuple(nb::make_tuple(ToStr(op.name), ToStr(op.type), ToStr(op.core),
                                       op.start.count(), op.duration.count(), op.device, op.model,
                                       op.stream, op.thread, op.blocks, op.mix_blocks),
                        nb::tuple(tensors), metrics);
}

// Many at a time, since taking the GIL back from a busy thread takes milliseconds.
nb::list ReadOperators(aclprofx::Subscription& subscription, int timeout_ms) {
  constexpr size_t kBatch = 1024;
  std::vector<aclprofx::Operator> batch;
  {
    const nb::gil_scoped_release unlocked;
    while (batch.size() < kBatch) {
      auto op = subscription.Next(std::chrono::milliseconds(batch.empty() ? timeout_ms : 0));
      if (!op) break;
      batch.push_back(*std::move(op));
    }
  }
  nb::list rows;
  for (const aclprofx::Operator& op : batch) rows.append(ToTuple(op));
  return rows;
}

void BindSubscription(nb::module_& module) {
  using aclprofx::Subscription;
  nb::class_<Subscription>(module, "Subscription")
      .def(
          "__init__",
          [](Subscription* self, bool to_model, uint32_t id, uint32_t metrics) {
            new (self)
                Subscription(to_model ? Subscription::Topic::kModel : Subscription::Topic::kDevice,
                             id, static_cast<aclprofAicoreMetrics>(metrics));
          },
          WithoutGil())
      .def("read", ReadOperators)
      .def("done", &Subscription::Done, WithoutGil())
      .def("close", &Subscription::Close, WithoutGil());
}

}  // namespace
}  // namespace aclprof::python

NB_MODULE(_native, module) {
  using namespace aclprof::python;
  // A daemon thread can still hold a range or a subscription at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(TranslateError);
  BindRanges(module);
  BindRequests(module);
  BindCapture(module);
  BindSubscription(module);
  BindReading(module);
}
