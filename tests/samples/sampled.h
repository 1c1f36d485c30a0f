#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "ascend/directory/prof_reader.h"
#include "ascend/join/join.h"
#include "capture/capture_reader.h"

namespace aclprof::test {

// The system samples of a capture, ours or the vendor's.
struct Sampled : EventSink {
  explicit Sampled(const std::filesystem::path& path) {
    auto source = IsProfDirectory(path) ? OpenProfDirectory(path) : OpenCapture(path);
    EXPECT_TRUE(source.ok()) << source.status();
    if (!source.ok()) return;
    Analysis analysis(*this, MakeAscendJoin, {.ordered = true});
    EXPECT_TRUE((*source)->Read(analysis, {}).ok());
    analysis.Finish();
  }

  void OnSample(const Sample& sample) override { all.push_back(sample); }
  void OnNote(std::string_view note) override { notes.emplace_back(note); }
  void OnFinish(const LossCounts& counts) override { losses = counts; }

  std::vector<Sample> Of(Series series, uint32_t device = 0) const {
    std::vector<Sample> some = all;
    std::erase_if(some, [&](const Sample& s) { return s.series != series || s.device != device; });
    return some;
  }

  std::vector<double> Values(Series series, size_t field = 0, uint32_t device = 0) const {
    std::vector<double> values;
    for (const Sample& sample : Of(series, device)) values.push_back(sample.values[field]);
    return values;
  }

  double Total(Series series, size_t field = 0, uint32_t device = 0) const {
    double total = 0;
    for (const double value : Values(series, field, device)) total += value;
    return total;
  }

  std::vector<Sample> all;
  std::vector<std::string> notes;
  LossCounts losses;
};

}  // namespace aclprof::test
