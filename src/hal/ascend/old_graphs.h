#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "ascend/layout/reporter.h"
#include "collector/report_log.h"

namespace aclprof {

// Takes the reports of graphs that no longer exist out of the process's dictionary, so that a
// program can load and unload models for ever.
//
// A task of a graph is gone if its stream or its graph was destroyed, or if a later task has its
// ids. A model is gone with the first of its tasks that is replaced, or with the last. The other
// reports go with the tasks that they describe, and when in doubt they stay.
class OldGraphs {
 public:
  using StreamKey = std::pair<uint32_t, uint32_t>;  // Device and stream.

  // For every report that the collector reads.
  void Watch(reporter::Call call, bool persistent, Bytes record) noexcept;
  // As ReportFilter::ForgetOldGraphs.
  ReportLog Forget(uint64_t given, int64_t now_ns);

 private:
  std::map<StreamKey, uint64_t> destroyed_;  // The time, since the last search.
  bool changed_ = true;
  size_t bytes_kept_ = 0;  // By the last search.
  int64_t next_search_ns_ = 0;
};

}  // namespace aclprof
