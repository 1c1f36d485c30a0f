#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "arrow.h"
#include "input/find.h"

namespace aclprof::python {

// Those in which any stream has met losses.
struct LossyRuns {
  std::mutex mutex;
  std::set<std::string> paths;
};

// One table of some runs, which any number of streams can read.
struct StreamedTable {
  std::string name;
  std::vector<FoundRun> runs;
  std::vector<DeviceInfo> devices;  // Of all the runs.

  std::shared_ptr<LossyRuns> lossy = std::make_shared<LossyRuns>();

  Layout layout() const;
};

// It reads on a thread of its own, from the first batch that is asked for, and stays one ahead.
Owned<ArrowArrayStream> MakeStream(std::shared_ptr<const StreamedTable> table);

}  // namespace aclprof::python
