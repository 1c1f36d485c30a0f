// Sources whose every event is chosen, so that the right answers are known.
#pragma once

#include <functional>
#include <vector>

#include "report/report.h"

namespace aclprof::report {

using Script = std::function<void(EventSink&)>;

inline Source ScriptedSource(const Script& script) {
  return {"scripted", [script](EventSink& sink) {
            script(sink);
            sink.OnFinish({});
            return absl::OkStatus();
          }};
}

inline std::vector<Source> Scripted(const Script& script) { return {ScriptedSource(script)}; }

inline Report ReportOf(const Script& script, const ReportOptions& options = {}) {
  return MakeReport(Scripted(script), options).value();
}

}  // namespace aclprof::report
