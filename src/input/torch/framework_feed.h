#pragma once

#include "analysis/analysis.h"
#include "input/scope_feed.h"
#include "input/torch/framework.h"
#include "records/forwarding_sink.h"

namespace aclprof::torch_npu {

// Stands between a capture and its analysis, and adds PyTorch's operators, modules, annotations and
// task queue in step with the capture's progress.
class FrameworkFeed final : public ForwardingSink {
 public:
  // `sink` is the analysis's.
  FrameworkFeed(Framework framework, const AnalysisOptions& options, Analysis& analysis,
                EventSink& sink);

  // The profiler's steps, or the ranges that the user has named as steps.
  std::vector<Step> Steps(const std::string& step_range) const;

  void OnProgress(int64_t host_ns) override;
  // After the capture's last record.
  void Finish();

 private:
  void GiveUpTo(int64_t host_ns);

  const Framework framework_;
  const bool wants_ranges_;
  EventSink& sink_;
  ScopeFeed scopes_;
  std::vector<Dequeue> dequeues_;  // In order of enqueue.
  size_t next_dequeue_ = 0;
};

}  // namespace aclprof::torch_npu
