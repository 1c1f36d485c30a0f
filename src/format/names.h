// The vendor's spellings of the numbers in records. A view is empty for a value that has none.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "format/driver.h"
#include "format/reporter.h"

namespace aclprof {

std::string_view ChipName(driver::Chip chip);            // "910B"
std::string_view NodeKindName(reporter::NodeKind kind);  // "AI_VECTOR_CORE"
std::string_view LevelName(uint16_t level);              // "acl", "node", "communication"
std::string_view CopyDirectionName(uint32_t direction);  // "host to device"

// For the types of ranges and task tracks that producers do not always register.
std::string_view BuiltInTypeName(uint16_t level, uint32_t type);

// What the device calls a task or a subtask.
std::string_view SqeTypeName(uint32_t type);
std::string_view SubtaskTypeName(uint32_t type);

// These two give the number if it has no name.
std::string TensorTypeName(uint32_t data_type);  // "DT_BF16"
std::string TensorFormatName(uint32_t format);   // "NC1HWC0", or "NC1HWC0:1" with a sub-format.

std::string_view HcclDataTypeName(uint32_t data_type);
std::string_view HcclLinkName(uint32_t link);
std::string_view HcclTransportName(uint32_t transport);
std::string_view HcclRdmaKindName(uint32_t kind);
std::string HcclAlgorithmName(uint64_t phases);  // "MESH-RING", from four bits a phase.

}  // namespace aclprof
