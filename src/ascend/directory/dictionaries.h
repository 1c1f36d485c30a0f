// The host files that are not made of fixed-size records.
#pragma once

#include "ascend/directory/slices.h"

namespace aclprof::vendor {

// Whether there were any.
bool ReadStrings(SliceReader slices, RecordSink& sink);
void ReadTypeNames(SliceReader slices, RecordSink& sink);
void ReadVariableOperators(SliceReader slices, RecordSink& sink);

}  // namespace aclprof::vendor
