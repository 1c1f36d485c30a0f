// The vendor's spellings of the numbers in records. A view is empty for a value that has none.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "records/ids.h"
#include "records/operator.h"

namespace aclprof {

inline std::string_view NameAt(std::span<const std::string_view> names, uint64_t value) {
  return value < names.size() ? names[value] : std::string_view();
}

std::string_view NodeKindName(OperatorKind kind);        // "AI_VECTOR_CORE"
std::string_view LevelName(uint16_t level);              // "acl", "node", "communication"
std::string_view CopyDirectionName(uint32_t direction);  // "host to device"

// These two give the number if it has no name.
std::string TensorTypeName(uint32_t data_type);  // "DT_BF16"
std::string TensorFormatName(uint32_t format);   // "NC1HWC0", or "NC1HWC0:1" with a sub-format.

// The size of one element, or 0 if it has none or is unknown.
uint32_t TensorTypeBits(uint32_t data_type);
uint32_t HcclDataTypeBytes(uint32_t data_type);

std::string_view HcclDataTypeName(uint32_t data_type);
std::string_view HcclLinkName(uint32_t link);
std::string_view HcclTransportName(uint32_t transport);
std::string_view HcclRdmaKindName(uint32_t kind);
std::string HcclAlgorithmName(uint64_t phases);  // "MESH-RING", from four bits a phase.

}  // namespace aclprof
