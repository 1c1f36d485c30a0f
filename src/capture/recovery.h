#pragma once

#include <span>

#include "capture/chunk.h"
#include "records/record_sink.h"

namespace aclprof {

// Gives `sink` what a `rings` file holds and the segments lack. `marks` (the last of each page) and
// `losses` are what the segments had.
void RecoverRings(Bytes file, std::span<const PageMark> marks, const LossCounts& losses,
                  RecordSink& sink);

}  // namespace aclprof
