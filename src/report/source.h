#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "analysis/steps/step_spans.h"
#include "input/source.h"

namespace aclprof::report {

using Form = aclprof::Source::Form;

constexpr const char* FormName(Form form) {
  return form == Form::kRaw ? "raw" : form == Form::kDatabase ? "database" : "table";
}

struct Source {
  std::string name;
  // Gives the events of an ordered analysis, OnFinish last. Can be repeated.
  std::function<absl::Status(EventSink&)> replay;
  Form form = Form::kRaw;
  // If set, totals are limited to these. The events still tell what lay between them.
  std::shared_ptr<const StepSpans> step_spans;
  // Of the chosen steps, which can have stalled before their first work.
  std::optional<int64_t> start_ns;

  bool is_table() const { return form == Form::kTable; }
};

}  // namespace aclprof::report
