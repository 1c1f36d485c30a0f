// A run as tables. docs/reference/python.md describes the columns.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "input/source.h"
#include "records/record_sink.h"
#include "table.h"

namespace aclprof::python {

struct TableRequest {
  std::set<std::string, std::less<>> names;
  bool metrics = true;
  // If set, it is given a table whenever that is full, and then takes its rows away.
  std::function<void(Table&)> take;
  std::function<void()> check;  // Called now and then. It can throw, to end the reading.
};

struct CaptureTables {
  std::deque<Table> tables;
  std::vector<std::string> notes;
  LossCounts losses;
};

// Without rows. Their metrics are those of all these devices.
CaptureTables MakeTables(const TableRequest& request, std::span<const DeviceInfo> devices);

absl::Status ReadTables(Source& source, const TableRequest& request, CaptureTables& tables);

}  // namespace aclprof::python
