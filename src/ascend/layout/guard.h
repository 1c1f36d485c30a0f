// Included by each of Ascend's layouts.
#pragma once

#ifdef ACLPROF_NEUTRAL
#error "This module must not include Ascend's layouts. See docs/internals/architecture.md."
#endif
