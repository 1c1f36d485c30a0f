// The requests' part of the report.
#pragma once

#include "report/json.h"
#include "report/report.h"

namespace aclprof::report {

// The field "requests".
void WriteRequests(Json& json, const Report& report, size_t top);
void AppendRequests(std::string& out, const Report& report, size_t top);
// All about the one that was asked for.
void AppendRequest(std::string& out, const Report& report, size_t top);

}  // namespace aclprof::report
