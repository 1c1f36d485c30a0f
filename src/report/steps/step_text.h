#pragma once

#include <string>

#include "report/report.h"

namespace aclprof::report {

// The tables of steps: all, by kind, and the slow ones.
void AppendSteps(std::string& out, const Report& report, size_t top);

}  // namespace aclprof::report
