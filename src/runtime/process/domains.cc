#include "runtime/process/domains.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "collector/process_dictionary.h"
#include "runtime/process/lifecycle.h"

namespace aclprof {
namespace {

class DomainList {
 public:
  explicit DomainList(absl::string_view names) {
    for (const absl::string_view name : absl::StrSplit(names, ',', absl::SkipWhitespace())) {
      ids_.push_back(StringId(Std(absl::StripAsciiWhitespace(name))));
    }
  }

  bool empty() const { return ids_.empty(); }
  bool Has(DomainId id) const { return std::find(ids_.begin(), ids_.end(), id) != ids_.end(); }
  bool operator==(const DomainList&) const = default;

 private:
  std::vector<DomainId> ids_;
};

struct DomainFilter {
  DomainList included;
  DomainList excluded;
  const DomainFilter* replaced;  // Never freed: a thread can still be reading it.
};

// The release in SetDomainFilter pairs with the acquires, which then see the whole filter.
std::atomic<const DomainFilter*> g_domain_filter = nullptr;

}  // namespace

DomainId NameDomain(std::string_view name) noexcept {
  return name.empty() ? 0 : ProcessDictionary::Get().AddString(name);
}

DomainId DefaultDomain() noexcept {
  static const DomainId domain = NameDomain("default");
  return domain;
}

void SetDomainFilter(const Options& options) {
  const DomainFilter* old = g_domain_filter.load(std::memory_order_acquire);
  DomainFilter filter{DomainList(options.domain_include), DomainList(options.domain_exclude), old};
  const bool unchanged = old == nullptr
                             ? filter.included.empty() && filter.excluded.empty()
                             : filter.included == old->included && filter.excluded == old->excluded;
  if (unchanged) return;
  g_domain_filter.store(new DomainFilter(std::move(filter)), std::memory_order_release);
}

bool IsWanted(DomainId domain) noexcept {
  if (CurrentSession() == 0) return false;
  const DomainFilter* filter = g_domain_filter.load(std::memory_order_acquire);
  return filter == nullptr || ((filter->included.empty() || filter->included.Has(domain)) &&
                               !filter->excluded.Has(domain));
}

}  // namespace aclprof
