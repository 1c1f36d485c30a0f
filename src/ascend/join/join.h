#pragma once

#include "analysis/decoder.h"

namespace aclprof {

// The Decoder of CANN's reports and the Ascend driver's channels.
std::unique_ptr<Decoder> MakeAscendJoin(AnalysisParts& parts);

}  // namespace aclprof
