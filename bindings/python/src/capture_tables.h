// A run as tables. docs/python.md describes the columns.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "input/source.h"
#include "records/record_sink.h"
#include "table.h"

namespace aclprof::python {

struct CaptureTables {
  CaptureInfo info;
  Texts texts;
  std::deque<Table> tables;
  std::vector<std::string> notes;
  LossCounts losses;
};

absl::Status ReadTables(Source& source, CaptureTables& tables);

}  // namespace aclprof::python
