// Finds what the host said about an execution.
#pragma once

#include "ascend/join/device.h"

namespace aclprof {

// How far a device's time, once mapped to the host's, is taken to be from the truth at most.
inline constexpr int64_t kMaxClockErrorNs = 1'000'000;

// Sets `stream.match` for the first of the stream's ended executions. False if the host's records
// may still come, and are worth waiting for.
bool MatchHostTask(Context& context, Device& device, Stream& stream);

// Drops the first `count` eager tasks, which the device never reported.
void DropUnseenTasks(Context& context, Stream& stream, size_t count);

}  // namespace aclprof
