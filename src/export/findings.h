#pragma once

#include <string>
#include <vector>

#include "analysis/events.h"

namespace aclprof {

// "3 reports dropped because ...", for each cause that occurred.
std::vector<std::string> DescribeLosses(const LossCounts& losses);

// What a reader must know before trusting a result: whether it is simulated, and what is missing.
class Findings final : public EventSink {
 public:
  void OnCapture(const CaptureInfo& capture) override { backend_ = capture.backend; }
  void OnNote(std::string_view note) override { notes_.emplace_back(note); }
  void OnFinish(const LossCounts& losses) override { losses_ = losses; }

  // One finding a line, fit for a terminal. Empty if there is nothing to say.
  std::vector<std::string> Lines() const;

 private:
  BackendKind backend_ = BackendKind::kNone;
  std::vector<std::string> notes_;
  LossCounts losses_;
};

}  // namespace aclprof
