// The domains of mstx and NVTX, and which of them are recorded.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/options/options.h"

namespace aclprof {

// A domain is the dictionary's id of its name. So equal names share a handle, and there is nothing
// to destroy. 0 for an empty name.
using DomainId = uint64_t;
DomainId NameDomain(std::string_view name) noexcept;
DomainId DefaultDomain() noexcept;

// Applies DOMAIN_INCLUDE and DOMAIN_EXCLUDE to the ranges and marks that begin afterwards.
void SetDomainFilter(const Options& options);

// Whether stamps are on, and the filter lets the domain pass.
bool IsWanted(DomainId domain) noexcept;

}  // namespace aclprof
