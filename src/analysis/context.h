#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "analysis/analysis.h"
#include "analysis/dictionary.h"
#include "analysis/wait_clock.h"
#include "base/memory.h"
#include "base/name_patterns.h"
#include "records/clock_map.h"

namespace aclprof {

// What every part of one Analysis shares.
struct Context {
  // Every time is kept within this, so that no difference overflows, whatever the input.
  static constexpr int64_t kEndOfTime = int64_t{1} << 60;
  static constexpr size_t kMaxNotes = 1024;

  Context(EventSink& event_sink, const AnalysisOptions& analysis_options)
      : sink(event_sink), options(analysis_options) {}

  int64_t HostNs(uint32_t clock, uint64_t ticks) const {
    return std::clamp(clocks[clock].ToHostNs(ticks), -kEndOfTime, kEndOfTime);
  }
  int64_t ReportNs(uint64_t time) const { return HostNs(kReporterClock, time); }

  void Note(std::string_view note) {
    if (notes.size() < kMaxNotes && notes.emplace(note).second) sink.OnNote(note);
  }

  EventSink& sink;
  const AnalysisOptions options;
  bool gives_api_ranges = options.api_ranges;
  CaptureInfo capture;
  NamePatterns step_range{options.step_range};
  LossCounts losses;
  Dictionary names{losses};
  WaitClock waits;
  int64_t progress_ns = -kEndOfTime;  // Everything recorded before this has come.
  std::array<ClockMap, kClockCount> clocks;
  CountedSet<std::string> notes;
};

}  // namespace aclprof
