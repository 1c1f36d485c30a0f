// How the vendor's outputs describe events.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "analysis/events.h"

namespace aclprof {

inline std::string_view OrNa(std::string_view text) { return text.empty() ? "N/A" : text; }

// Whether a task gets a row in op_summary. A collective's tasks do not: it has one of its own.
bool IsSummarized(const Task& task);

// An operator's kind of core, or else the task's type: "AI_CORE", "EVENT_RECORD", "Other".
std::string_view TaskKindName(const Task& task);

// The kernel that the runtime launched, if it named one. Without its report, the operator.
std::string_view KernelName(const Task& task);

// HCCL's ranges go by the task that they launch, and the others by their type. Can be empty.
inline std::string_view CallName(const ApiRange& range) {
  return range.level == kLevelHccl && !range.item_name.empty() ? range.item_name : range.name;
}

inline std::string CallNameOrType(const ApiRange& range) {
  return CallName(range).empty() ? std::to_string(range.type) : std::string(CallName(range));
}

// Each joins its tensors with semicolons.
struct TensorTexts {
  bool any = false;
  std::string shapes;
  std::string data_types;
  std::string formats;

  std::string QuotedShapes() const { return any ? '"' + shapes + '"' : "N/A"; }
};
TensorTexts DescribeTensors(const Operator& op, bool outputs);

// By its type, which is NVTX's.
std::variant<uint64_t, int64_t, double> PayloadOf(const Label& label);

// For a copy whose direction has no name.
inline constexpr std::string_view kOtherDirection = "other";

// By OverlapInterval::Lane.
inline constexpr std::array<std::string_view, 4> kOverlapNames = {
    "Computing", "Communication", "Communication(Not Overlapped)", "Free"};

// By UserRange::Kind.
inline constexpr std::array<std::string_view, 4> kRangeKindNames = {"marker", "push/pop",
                                                                    "start/end", "marker_ex"};

inline std::string_view RangeKindName(const UserRange& range) {
  return kRangeKindNames[static_cast<size_t>(range.kind)];
}

// An mstx range or a mark on a stream: it has a domain in place of a category and a payload.
inline bool IsExtended(const UserRange& range) {
  return range.label.domain != 0 || range.kind == UserRange::Kind::kStreamMark;
}

inline std::string_view DomainName(const UserRange& range) {
  return range.domain.empty() ? "default" : range.domain;
}

}  // namespace aclprof
