// The vendor's settings: flag masks, and the keys of aclprofSetConfig.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "collector/host_sampler.h"
#include "records/sample.h"

namespace aclprof {

// What aclprofStart and aclprofStop check and compare: the flags, and those that they imply.
uint64_t EffectiveMask(uint64_t flags);
absl::Status CheckMask(uint64_t mask);
// The part of a mask that we collect.
uint64_t ServedMask(uint64_t mask);

// What aclprofSetConfig has set. Our own settings are the Options.
struct VendorSettings {
  uint64_t storage_limit = 0;
  HostSampling host;
  SampleRequest samples;
  std::map<int, std::string> unserved;  // By key.

  // Any key but ACL_PROF_PATH.
  absl::Status Set(int key, absl::string_view value);
};

// A sentence for each flag and setting that is valid but not served.
std::vector<std::string> UnservedNotes(uint64_t mask, const VendorSettings& settings);

}  // namespace aclprof
