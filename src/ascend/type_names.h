// The names of the numbers in Ascend's records. A view is empty for a value that has none.
#pragma once

#include <cstdint>
#include <string_view>

namespace aclprof {

// For the types of ranges and task tracks that producers do not always register.
std::string_view BuiltInTypeName(uint16_t level, uint32_t type);

// What the device calls a task or a subtask.
std::string_view SqeTypeName(uint32_t type);
std::string_view SerialSqeTypeName(uint32_t type);  // On a chip with serial numbers.
std::string_view SubtaskTypeName(uint32_t type);

}  // namespace aclprof
