// A capture that starts or ends on a busy device sees only part of the tasks under way. That is no
// loss, and gets a note instead of a count. The two can be told apart because a stream keeps its
// order, but only while no record is known to be lost.
#pragma once

#include "ascend/join/device.h"

namespace aclprof {

// For an end without a start: whether the task was running when the log started. If so, its other
// records are left out as well.
bool SkipInterruptedTask(Context& context, Stream& stream, const Execution& end);

// For a task that the host never reported: whether it was launched before or after the capture.
bool LaunchedOutsideCapture(Context& context, Device& device, Stream& stream,
                            const Execution& execution);

// For a kernel without counters: whether it ran before they were switched on, or after.
bool RanOutsideCounting(Context& context, const Device& device, const Stream& stream,
                        const Execution& execution);

// After the last record: gives Device::cut_off.
bool IsBusy(const Device& device);

// After the last join: whether what is left on the stream had yet to end.
bool EndedBusy(Context& context, const Device& device, Stream& stream);

}  // namespace aclprof
