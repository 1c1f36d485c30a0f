#pragma once

#include <memory>

#include "arrow.h"
#include "input/find.h"

namespace aclprof::python {

// One table of some runs, which any number of streams can read.
struct StreamedTable {
  std::string name;
  std::vector<FoundRun> runs;
  std::vector<DeviceInfo> devices;  // Of all the runs.

  Layout layout() const;
};

// It reads on a thread of its own, from the first batch that is asked for, and stays one ahead.
Owned<ArrowArrayStream> MakeStream(std::shared_ptr<const StreamedTable> table);

}  // namespace aclprof::python
