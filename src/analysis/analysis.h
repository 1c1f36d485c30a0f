#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "analysis/decoder.h"
#include "analysis/events.h"
#include "records/record_sink.h"

namespace aclprof {

struct AnalysisOptions {
  // False: everything is given as soon as it is complete. True: tasks and collectives are held
  // until they can be given in order of start, steps get their tasks and their times, and user
  // ranges wait for their marks on a device.
  bool ordered = false;
  bool overlap = false;  // Needs `ordered`.
  bool api_ranges = true;
  bool user_ranges = true;
  bool framework = true;  // A source adds what torch_npu has recorded beside the capture.
  // Worse sources of steps go on after a better one has appeared. Not with `ordered`.
  bool every_step_source = false;
  // For a process that runs for months: an Operator lasts only for the event that points to it, and
  // a graph's reports only until its tasks are described. Not with `ordered`.
  bool forgets = false;
  // NamePatterns. If there are any, the ranges that match are the steps, and nothing else is.
  std::string step_range;
};

// Turns records into events, in one pass and in memory that follows the work in flight. Most events
// are given from OnProgress. One thread at a time; docs/internals/analysis.md has the rules.
class Analysis final : public RecordSink {
 public:
  // Without a decoder, a backend's own bytes are ignored.
  Analysis(EventSink& sink, MakeDecoder make_decoder, const AnalysisOptions& options = {});
  ~Analysis() override;

  // Gives what is complete, with no time having passed. It keeps a long batch from piling up.
  void Run();
  // Gives every task that has ended, without waiting for more about it. The analysis can go on.
  void Flush();
  // Gives the rest, counts what never completed, and calls EventSink::OnFinish. Call it once.
  void Finish();

  // For work that is already joined, as a table's is. Give each device's in about the order of its
  // start, and a step before its work. Devices are below kMaxDevices.
  void AddStep(const Step& step);
  void AddTask(Task task);
  void AddCollective(Collective collective);

  // Changes AnalysisOptions::api_ranges.
  void GiveApiRanges(bool give);

  // The input's and the analysis's own, so far.
  const LossCounts& losses() const;
  // The Step::id of the latest step of this source to begin, or 0.
  uint64_t LatestStep(Step::Source source) const;
  // What has begun and not ended. Its end is not set.
  void ForEachOpenStep(absl::FunctionRef<void(const Step&)> visit);
  void ForEachOpenRange(absl::FunctionRef<void(const UserRange&)> visit);

  void OnCapture(const CaptureInfo& capture) override;
  void OnDevice(const DeviceInfo& device) override;
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnString(uint64_t id, std::string_view text) override;
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override;
  void OnCallStack(const CallStack& stack) override;
  void OnReport(ReportKind call, bool persistent, Bytes record) override;
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override;
  void OnHostSample(const HostSample& sample) override;
  void OnThreadSpan(const ThreadSpan& span) override;
  void OnLoss(Loss cause, uint64_t count) override;
  void OnNote(std::string_view note) override;
  void OnProgress(int64_t host_ns) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aclprof
