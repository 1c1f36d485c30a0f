// The products that the simulator can be. The first is the default.
#pragma once

#include "sim/settings.h"

namespace aclprof::sim {

inline constexpr EventAlias kEdgeAliases[] = {{0x12c, 0x8}};

inline constexpr ChipModel kChipModels[] = {
    {&FactsOf(ChipId::k910B), "Ascend910B2", 24, 48, 1800},
    {&FactsOf(ChipId::k310B), "Ascend310B4", 1, 1, 1250, kEdgeAliases},
    {&FactsOf(ChipId::k310P), "Ascend310P3", 8, 7, 1060},
    {&FactsOf(ChipId::k910A), "Ascend910A", 32, 0, 1000},
};

}  // namespace aclprof::sim
