// Reads a capture back, and keeps everything in it for a test to look at.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "ascend/join/join.h"
#include "capture/capture_reader.h"

namespace aclprof::test {

struct Recorded : EventSink {
  struct Range : UserRange {
    std::string message;
  };
  struct NamedTask : Task {
    std::string name;
    std::string type;
    size_t tensors;
  };

  struct Request {
    Declaration kind;
    std::string id;
    std::string attributes;
    uint32_t tokens;
  };

  explicit Recorded(const std::filesystem::path& capture) {
    auto source = OpenCapture(capture);
    EXPECT_TRUE(source.ok()) << source.status();
    if (!source.ok()) return;
    Analysis analysis(*this, MakeAscendJoin, {.ordered = true});
    EXPECT_TRUE((*source)->Read(analysis, {}).ok());
    analysis.Finish();
  }

  void OnCapture(const CaptureInfo& capture) override { info = capture; }
  void OnNote(std::string_view note) override { notes.emplace_back(note); }
  void OnHostSample(const HostSample& sample) override { host_samples.push_back(sample); }
  void OnStep(const Step& step) override { steps.push_back(step); }
  void OnFinish(const LossCounts& counts) override { losses = counts; }
  void OnUserRange(const UserRange& range) override {
    ranges.push_back({range, std::string(range.label.message)});
  }
  void OnRequest(const RequestEvent& event) override {
    requests.push_back(
        {event.kind, std::string(event.id), std::string(event.attributes), event.tokens});
  }
  void OnTask(const Task& task) override {
    if (task.op == nullptr) return;
    operators.push_back(
        {task, std::string(task.op->name), std::string(task.op->type), task.op->tensors.size()});
  }

  std::vector<std::string> messages() const {
    std::vector<std::string> all;
    all.reserve(ranges.size());
    for (const Range& range : ranges) all.push_back(range.message);
    return all;
  }

  CaptureInfo info;
  std::vector<NamedTask> operators;
  std::vector<Range> ranges;  // In the order that they ended.
  std::vector<Step> steps;
  std::vector<Request> requests;
  std::vector<HostSample> host_samples;
  std::vector<std::string> notes;
  LossCounts losses;
};

}  // namespace aclprof::test
