#include "reading.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "absl/strings/str_cat.h"
#include "acl/acl_prof.h"
#include "base/text.h"
#include "capture_tables.h"
#include "input/open.h"
#include "table_stream.h"
#include "text.h"

namespace aclprof::python {
namespace {

// The array takes the values over, without a copy.
template <typename T>
nb::object ToArray(std::vector<T>&& values) {
  values.reserve(1);  // NumPy wants an address even for no values.
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept->data(), {kept->size()}, owner));
}

template <typename Strings>
nb::list ToList(const Strings& strings) {
  nb::list list;
  for (const std::string& text : strings) list.append(ToStr(text));
  return list;
}

nb::dict ToColumns(Table& table) {
  const nb::object texts =
      nb::module_::import_("numpy").attr("array")(ToList(table.texts().all()), "object");
  const size_t rows = table.rows();
  nb::dict columns;
  for (Table::Column& column : table.columns()) {
    const bool is_real = column.type == schema::Type::kReal;
    if (is_real) column.reals.resize(rows, NAN);
    const nb::object array =
        is_real ? ToArray(std::move(column.reals)) : ToArray(std::move(column.wholes));
    columns[ToStr(column.name)] =
        column.type == schema::Type::kName ? texts.attr("take")(array) : array;
  }
  return columns;
}

auto Unlocked(const auto& action) {
  const nb::gil_scoped_release unlocked;
  return action();
}

void RaiseIfFailed(const absl::Status& status) {
  if (status.ok()) return;
  SetError(Std(status.message()), ACL_ERROR_INVALID_FILE);
  throw nb::python_error();
}

[[noreturn]] void Raise(const nb::object& error) {
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

std::vector<FoundRun> Find(const std::filesystem::path& path) {
  auto runs = Unlocked([&] { return FindRuns(path); });
  if (!runs.ok())
    Raise(nb::handle(PyExc_FileNotFoundError)(ENOENT, ToStr(Std(runs.status().message()))));
  return *std::move(runs);
}

// The fields of aclprof.Capture.
nb::dict LoadCapture(const std::filesystem::path& path) {
  const std::vector<FoundRun> found = Find(path);
  const std::vector<OpenedRun> runs = Unlocked([&] { return OpenRuns(found); });
  if (runs.size() != 1) {
    Raise(nb::handle(PyExc_ValueError)(
        ToStr(absl::StrCat(path.native(), " has ", runs.size(), " captures; name one, such as ",
                           runs.back().run.path.native()))));
  }
  RaiseIfFailed(runs[0].source.status());
  Source& source = **runs[0].source;
  const TableRequest request{.names = {"operators", "ranges", "steps", "api_calls", "samples"}};
  CaptureTables tables = MakeTables(request, source.devices());
  RaiseIfFailed(Unlocked([&] { return ReadTables(source, request, tables); }));
  nb::dict losses;
  for (size_t i = 0; i < kLossCount; ++i) {
    if (tables.losses.counts[i] != 0) losses[ToStr(kLossCauses[i].key)] = tables.losses.counts[i];
  }
  nb::dict fields;
  fields["path"] = runs[0].run.path;
  fields["simulated"] = source.info().backend == BackendKind::kSimulator;
  fields["epoch_ns"] = source.info().epoch_ns;
  for (Table& table : tables.tables) fields[ToStr(table.name())] = ToColumns(table);
  fields["losses"] = losses;
  fields["notes"] = ToList(tables.notes);
  return fields;
}

// As Arrow's PyCapsule interface has it: a consumer moves the struct out.
template <typename Struct>
nb::capsule ToCapsule(Owned<Struct> value, const char* name) {
  return {new Struct(value.HandOver()), name, [](void* address) noexcept {
            const std::unique_ptr<Struct> left(static_cast<Struct*>(address));
            const Owned<Struct> released(*left);
          }};
}

struct ArrowTable {
  std::shared_ptr<const StreamedTable> table;
};

struct ArrowBatch {
  Layout layout;
  Owned<ArrowArray> rows;
};

// A dictionary of tables, and a message for each run that cannot be read.
nb::tuple OpenTables(const std::filesystem::path& path, const std::vector<std::string>& names) {
  const std::vector<FoundRun> found = Find(path);
  StreamedTable all;
  nb::list failures;
  absl::Status failure;
  for (const OpenedRun& run : Unlocked([&] { return OpenRuns(found); })) {
    if (!run.source.ok()) {
      failure = run.source.status();
      failures.append(ToStr(Std(failure.message())));
      continue;
    }
    all.runs.push_back(run.run);
    all.devices.insert(all.devices.end(), (*run.source)->devices().begin(),
                       (*run.source)->devices().end());
  }
  if (all.runs.empty()) RaiseIfFailed(failure);
  nb::dict tables;
  for (const std::string& name : names) {
    all.name = name;
    tables[name.c_str()] = ArrowTable{std::make_shared<StreamedTable>(all)};
  }
  return nb::make_tuple(tables, failures);
}

// Without opening them all at once. Results are left out if they lie beside the raw data that they
// came from, and that takes opening the two together.
std::vector<std::filesystem::path> FindPaths(const std::filesystem::path& path) {
  std::map<std::filesystem::path, std::vector<FoundRun>> folders;
  for (FoundRun& run : Find(path)) folders[run.path.parent_path()].push_back(std::move(run));
  const nb::gil_scoped_release unlocked;
  std::vector<std::filesystem::path> paths;
  for (const auto& [folder, runs] : folders) {
    const auto add = [&](const FoundRun& run) {
      paths.push_back(run.torch_folder.empty() ? run.path : run.torch_folder);
    };
    if (runs.size() == 1 || std::ranges::all_of(runs, &FoundRun::raw)) {
      std::ranges::for_each(runs, add);
    } else {
      for (const OpenedRun& opened : OpenRuns(runs)) add(opened.run);
    }
  }
  return paths;
}

// One of those paths, open for a single pass over several tables.
class OpenRun {
 public:
  explicit OpenRun(const std::filesystem::path& path) {
    const std::vector<FoundRun> found = Find(path);
    auto opened = Unlocked([&] { return std::move(OpenRuns({found.front()}).front().source); });
    RaiseIfFailed(opened.status());
    source_ = *std::move(opened);
  }

  nb::dict Describe() const {
    const CaptureInfo& info = source_->info();
    nb::dict fields;
    fields["host"] = ToStr(info.host);
    fields["pid"] = info.pid;
    fields["rank"] = info.rank;
    fields["program"] = ToStr(info.program);
    fields["start_ns"] = info.start_ns;
    fields["epoch_ns"] = info.epoch_ns;
    fields["raw"] = source_->form() == Source::Form::kRaw;
    return fields;
  }

  // Calls `give` with each table's name and a batch of it. Operators have no metrics.
  void Read(const std::vector<std::string>& names, const nb::callable& give) {
    TableRequest request{.names = {names.begin(), names.end()}, .metrics = false};
    request.take = [&](Table& table) {
      ArrowBatch batch{{{table.columns().begin(), table.columns().end()}, /*compact=*/true},
                       ExportRows(table, /*compact=*/true, "")};
      const nb::gil_scoped_acquire locked;
      give(ToStr(table.name()), std::move(batch));
    };
    CaptureTables tables = MakeTables(request, {});
    RaiseIfFailed(Unlocked([&] { return ReadTables(*source_, request, tables); }));
    for (Table& table : tables.tables) {
      if (table.rows() != 0) request.take(table);
    }
  }

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace

void BindReading(nb::module_& module) {
  const auto requested = nb::arg("requested_schema").none() = nb::none();
  module.def("load", LoadCapture);
  module.def("open_tables", OpenTables);
  module.def("find_runs", FindPaths);
  nb::class_<ArrowTable>(module, "Table")
      .def_prop_ro("lossy_runs",
                   [](const ArrowTable& self) {
                     const std::lock_guard lock(self.table->lossy->mutex);
                     return ToList(self.table->lossy->paths);
                   })
      .def("__arrow_c_schema__",
           [](const ArrowTable& self) {
             return ToCapsule(ExportSchema(self.table->layout()), "arrow_schema");
           })
      .def(
          "__arrow_c_stream__",
          [](const ArrowTable& self, nb::handle) {
            return ToCapsule(MakeStream(self.table), "arrow_array_stream");
          },
          requested);
  nb::class_<ArrowBatch>(module, "Batch")
      .def(
          "__arrow_c_array__",
          [](ArrowBatch& self, nb::handle) {
            return nb::make_tuple(ToCapsule(ExportSchema(self.layout), "arrow_schema"),
                                  ToCapsule(std::move(self.rows), "arrow_array"));
          },
          requested);
  nb::class_<OpenRun>(module, "Run")
      .def(nb::init<const std::filesystem::path&>())
      .def("describe", &OpenRun::Describe)
      .def("read", &OpenRun::Read);
}

}  // namespace aclprof::python
