// The formats of `aclprof export`. To add one, write its function in a file under this folder, and
// name it here. The command's flag, its help and the folders follow from the list.
#pragma once

#include <variant>

#include "export/exporter.h"
#include "export/timeline/trace_writer.h"
#include "input/torch/framework.h"
#include "records/record_source.h"

namespace aclprof {

// A format has files for each capture; the target outlives the exporters.
using FileFormat = void(const ExportTarget& target, Exporters& exporters);
// Or it is a timeline, which several captures can share. It adds its extension to `stem`.
using TraceFormat = std::unique_ptr<TraceWriter>(const std::string& stem);
// Or it converts a whole capture's records, and tells `findings` of notes and losses.
using RawFormat = absl::Status(RecordSource& source, const ReadOptions& options,
                               const std::filesystem::path& root, EventSink& findings);
// Or it joins a capture with what torch_npu has recorded beside it.
using TorchFormat = std::unique_ptr<Exporter>(const ExportTarget& target,
                                              torch_npu::Framework framework);

FileFormat AddCsvTables, AddDatabase, AddPprof;
TraceFormat MakeJsonTrace, MakePerfettoTrace;
RawFormat ExportProf;
TorchFormat MakeTorchOutput;

struct Format {
  const char* name;
  std::variant<FileFormat*, TraceFormat*, RawFormat*, TorchFormat*> write;
};

inline constexpr Format kFormats[] = {
    {"csv", AddCsvTables}, {"json", MakeJsonTrace}, {"perfetto", MakePerfettoTrace},
    {"db", AddDatabase},   {"pprof", AddPprof},     {"torch", MakeTorchOutput},
    {"prof", ExportProf},
};

// What ExportTarget::tables can name.
std::vector<std::string> CsvTableNames();

}  // namespace aclprof
