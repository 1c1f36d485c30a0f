// Compares runs whose work varies: operators by shape and steps by kind, so that a different mix of
// work is no change.
//
// A shape that the earlier run never had counts only among its operator's other shapes. If over
// half of the later run's operator time is unlike anything in the earlier, the plain totals are
// compared. Without steps, operators are still compared by shape if the mean size of their tensors
// differs.
#pragma once

#include "report/diff/diff.h"

namespace aclprof::report {

// Whether totals would mislead.
bool MixMatters(const Profile& before, const Profile& after);

// `diff` has both profiles. If the runs have too little in common, it only clears `like_for_like`.
absl::Status CompareLikeForLike(std::span<const Source> before, std::span<const Source> after,
                                Diff& diff);

}  // namespace aclprof::report
