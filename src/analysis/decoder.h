#pragma once

#include <memory>

#include "records/record_sink.h"

namespace aclprof {

struct AnalysisParts;

// Makes finished tasks, samples and step edges from one backend's own bytes. It gets the devices,
// anchors, type names, reports and channels. This one knows no bytes, and ignores them.
class Decoder : public RecordSink {
 public:
  // Adds what follows from the device's chip.
  virtual DeviceInfo Complete(const DeviceInfo& device) const { return device; }
  // The call stack of the launch that `thread` reported last.
  virtual void OnLaunchStack(uint32_t /*thread*/, int64_t /*host_ns*/, uint64_t /*stack*/) {}

  // Whether it holds so much that waits should be cut short.
  virtual bool crowded() const { return false; }
  // Hands on what is complete, or has been waited for long enough.
  virtual void Run() {}
  // These two come before and after the last Run.
  virtual void EndInput() {}
  virtual void Finish() {}
};

using MakeDecoder = std::unique_ptr<Decoder> (*)(AnalysisParts& parts);

}  // namespace aclprof
