// A backend for one imaginary device, which knows nothing of Ascend.
#pragma once

#include <cstdint>
#include <string_view>

namespace aclprof::test {

// Runs one task on the device, which takes no real time.
void RunToyTask(std::string_view name, std::string_view type, int64_t duration_ns);

}  // namespace aclprof::test
