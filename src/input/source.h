#pragma once

#include <vector>

#include "analysis/analysis.h"
#include "records/record_source.h"

namespace aclprof {

// One run of one process, in whichever form the user has it.
class Source {
 public:
  // From the richest to the poorest.
  enum class Form : uint8_t { kRaw, kDatabase, kTable };

  virtual ~Source() = default;

  virtual Form form() const = 0;
  virtual const CaptureInfo& info() const = 0;
  virtual const std::vector<DeviceInfo>& devices() const = 0;
  // Null unless it is raw.
  virtual RecordSource* records() { return nullptr; }

  // Gives `sink` the events of an ordered analysis, OnFinish last. Can be repeated. What events
  // point to is gone when it returns, except for a table's metric values.
  virtual absl::Status Analyze(EventSink& sink, const AnalysisOptions& options,
                               const ReadOptions& read) = 0;
};

}  // namespace aclprof
