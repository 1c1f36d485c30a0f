// Included by each of Ascend's layouts.
#pragma once

#ifdef ACLPROF_NEUTRAL
#error \
    "This module knows no vendor, so it must not include Ascend's layouts. See docs/architecture.md."
#endif
