#pragma once

#include <vector>

#include "records/record_sink.h"

namespace aclprof {

// Passes every record on to any number of sinks. Derive from it to watch or filter some on the way.
class ForwardingSink : public RecordSink {
 public:
  void Add(RecordSink& sink) { sinks_.push_back(&sink); }
  void Remove(RecordSink& sink) { std::erase(sinks_, &sink); }

  void OnCapture(const CaptureInfo& info) override { Each(&RecordSink::OnCapture, info); }
  void OnDevice(const DeviceInfo& device) override { Each(&RecordSink::OnDevice, device); }
  void OnAnchor(const ClockAnchor& anchor) override { Each(&RecordSink::OnAnchor, anchor); }
  void OnString(uint64_t id, std::string_view text) override {
    Each(&RecordSink::OnString, id, text);
  }
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override {
    Each(&RecordSink::OnTypeName, level, type, name);
  }
  void OnCallStack(const CallStack& stack) override { Each(&RecordSink::OnCallStack, stack); }
  void OnReport(ReportKind call, bool persistent, Bytes record) override {
    Each(&RecordSink::OnReport, call, persistent, record);
  }
  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override {
    Each(&RecordSink::OnChannel, device, channel, records);
  }
  void OnFinishedTask(const FinishedTask& task) override {
    Each(&RecordSink::OnFinishedTask, task);
  }
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override {
    Each(&RecordSink::OnStamps, thread, stamps, labels);
  }
  void OnHostSample(const HostSample& sample) override { Each(&RecordSink::OnHostSample, sample); }
  void OnThreadSpan(const ThreadSpan& span) override { Each(&RecordSink::OnThreadSpan, span); }
  void OnLoss(Loss cause, uint64_t count) override { Each(&RecordSink::OnLoss, cause, count); }
  void OnNote(std::string_view note) override { Each(&RecordSink::OnNote, note); }
  void OnProgress(int64_t host_ns) override { Each(&RecordSink::OnProgress, host_ns); }

 private:
  template <typename Method, typename... Arguments>
  void Each(Method method, const Arguments&... arguments) {
    for (RecordSink* sink : sinks_) (sink->*method)(arguments...);
  }

  std::vector<RecordSink*> sinks_;
};

}  // namespace aclprof
