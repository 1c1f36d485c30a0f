#pragma once

#include <string>

#include "report/json.h"
#include "report/roofline/roofline.h"

namespace aclprof::report {

// The peaks, the share of them that each kind of step and each shape reaches, and what has no
// formula.
void AppendRoofline(std::string& out, const Profile& profile, const Roofline& roofline, size_t top);

// The field "roofline".
void WriteRoofline(Json& json, const Roofline& roofline);
// The fields that say how near some work came to the peaks. They are null if it is unknown.
void WriteFootprint(Json& json, const Roofline& roofline, const std::optional<Footprint>& work,
                    double ns);
// For one operator: those fields over its `shapes` that have a formula, and the first `top` shapes.
void WriteShapes(Json& json, const Roofline& roofline, std::span<const Shape* const> shapes,
                 size_t top);

}  // namespace aclprof::report
