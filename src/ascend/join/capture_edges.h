// A capture that starts or ends on a busy device sees only part of the tasks under way. That is no
// loss, and gets a note instead of a count. The two can be told apart because a stream keeps its
// order, but only while no record is known to be lost.
//
// These are no loss:
// - A task without a start, if its stream has logged no start before.
// - A task without a name, if it precedes the stream's first reported task, or follows a task that
//   was running when the log began.
// - A graph's kernel without counters, if it ended before an A2's or A3's first counter record.
// - A task without a name or counters, if the capture ended on a busy device and no later task of
//   the stream has them.
// - A stream's last tasks, if one was running at the end, or the stream logged after the last
//   reading of the device's clock.
//
// Two cases cannot be told from loss, and are counted: the end of a device that logged nothing in
// the capture's last second, and a backlog on a stream that was between two tasks at the start and
// gets no launch within WaitClock::kLong.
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
