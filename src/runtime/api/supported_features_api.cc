// The feature list that torch_npu reads to decide which options to offer.
#include <cstddef>

#include "absl/algorithm/container.h"
#include "acl/acl_prof_unlisted.h"
#include "runtime/engine/errors.h"
#include "runtime/process/runtime.h"

namespace aclprof {
namespace {

// The gaps are where the vendor's class has its vtable pointers.
struct Feature {
  uint64_t gap0;
  char name[64];
  uint64_t gap1;
  char compatibility[16];
  char version[16];
  char component[16];
  char component_version[16];
  char log[128];
};
static_assert(sizeof(Feature) == 272 && offsetof(Feature, compatibility) == 80);

// Not const, because callers get a pointer that lets them write.
Feature g_features[] = {
    {0, "ATTR", 0, "1", "2", "all", "all", "accepted, and collected as task time"},
    {0, "AICORE_SHAPE", 0, "1", "1", "all", "all", "shapes at task time level 0"},
    {0, "MemoryAccess", 0, "1", "2", "all", "all", "the MemoryAccess metric group"},
};

bool HasMemoryAccess() {
  if (!Runtime::Get().engine().Attach().ok()) return false;
  const absl::StatusOr<DeviceInfo> device = GetBackend().Describe(0, nullptr);
  return device.ok() && absl::c_linear_search(GetBackend().MetricGroups(*device), "MemoryAccess");
}

aclError GiveFeatures(size_t* count, void** features, bool by_chip) {
  return AbiCall("aclprofGetSupportedFeatures", [&] {
    if (count == nullptr || features == nullptr || *features != nullptr) {
      return absl::InvalidArgumentError("an argument is null, or *featuresData is not");
    }
    *count = std::size(g_features) - (by_chip && HasMemoryAccess() ? 0 : 1);
    *features = g_features;
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace aclprof

int32_t aclprofGetSupportedFeatures(size_t* featuresSize, void** featuresData) {
  return aclprof::GiveFeatures(featuresSize, featuresData, false);
}

int32_t aclprofGetSupportedFeaturesV2(size_t* featuresSize, void** featuresData) {
  return aclprof::GiveFeatures(featuresSize, featuresData, true);
}
