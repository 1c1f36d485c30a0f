#pragma once

namespace aclprof {

// For programs written to the text of the vendor's header, which says microseconds.
void SetOpTimesInMicroseconds(bool microseconds);

}  // namespace aclprof
