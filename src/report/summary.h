#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace aclprof::report {

// The answer, most telling sentence first. Names in it are fit for a terminal.
std::vector<std::string> Summary(const Report& report);

}  // namespace aclprof::report
