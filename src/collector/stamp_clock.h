// The clock that stamps read: the CPU's counter, or host time where that cannot be trusted.
#pragma once

#include <cstdint>

#include "records/record_sink.h"

namespace aclprof {

// Call it when the library loads; it also starts the measurement of the counter's frequency.
void ChooseStampClock();

bool StampsUseCpuCounter();
uint64_t StampTicks();

ClockAnchor AnchorCpuCounter(uint32_t clock);
ClockAnchor AnchorHostTime(uint32_t clock);

}  // namespace aclprof
