#pragma once

#include "export/timeline/timeline_file.h"
#include "records/sample.h"

namespace aclprof {

// Adds a sample's points to the vendor's counter lanes. Memory by module has none.
void DrawSample(const Sample& sample, Canvas& canvas);

}  // namespace aclprof
