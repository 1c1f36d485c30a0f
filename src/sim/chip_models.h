// The products that the simulator can be. The first is the default.
#pragma once

#include "sim/settings.h"

namespace aclprof::sim {

inline constexpr EventAlias kEdgeAliases[] = {{0x12c, 0x8}};
inline constexpr EventAlias kA5Aliases[] = {
    {0x501, 0x8},   {0x301, 0x416}, {0x1, 0x9},    {0x701, 0x302}, {0x202, 0xc},  {0x203, 0xd},
    {0x714, 0x303}, {0x34, 0x54},   {0x35, 0x55},  {0x323, 0x49},  {0x324, 0x4a}, {0x400, 0x12},
    {0x401, 0x13},  {0x56f, 0x15},  {0x570, 0x16}, {0x707, 0x31},  {0x709, 0x32}};

inline constexpr ChipModel kChipModels[] = {
    {&FactsOf(ChipId::k910B), "Ascend910B2", 24, 48, 1800},
    {&FactsOf(ChipId::k310B), "Ascend310B4", 1, 1, 1250, kEdgeAliases},
    {&FactsOf(ChipId::k310P), "Ascend310P3", 8, 7, 1060},
    {&FactsOf(ChipId::k910A), "Ascend910A", 32, 0, 1000},
    {&FactsOf(ChipId::k950), "Ascend950PR", 28, 56, 1650, kA5Aliases},
};

}  // namespace aclprof::sim
