// Records what a program annotates with mstx, Ascend's counterpart of NVTX.
#include "acl/acl_prof.h"
#include "runtime/api/stamp.h"
#include "runtime/interop/injection.h"

namespace aclprof::mstx {
namespace {

enum Module { kCore = 1, kDomains = 2 };
enum Result { kSuccess = 0, kFailure = 1 };
using GetTable = int (*)(int module, InjectionTable::Slots* slots, unsigned* size);

// Returns false if there is nothing to record.
bool Describe(DomainId domain, const char* message, StampLabel& label) {
  if (domain == 0 || message == nullptr || *message == '\0' || !IsWanted(domain)) return false;
  label.SetMessage(CutMessage(message));
  label.SetFields({.domain = domain});
  return true;
}

DomainId DomainCreate(const char* name) { return NameDomain(CutMessage(name)); }

void DomainDestroy(DomainId) {}

void DomainMark(DomainId domain, const char* message, aclrtStream stream) {
  if (StampLabel label; Describe(domain, message, label)) MarkLabel(label, stream);
}

uint64_t DomainRangeStart(DomainId domain, const char* message, aclrtStream stream) {
  StampLabel label;
  return Describe(domain, message, label) ? StartInjectedRange(label, stream) : 0;
}

void DomainRangeEnd(DomainId, uint64_t id) { StopInjectedRange(id); }

void Mark(const char* message, aclrtStream stream) { DomainMark(DefaultDomain(), message, stream); }

uint64_t RangeStart(const char* message, aclrtStream stream) {
  return DomainRangeStart(DefaultDomain(), message, stream);
}

Result Inject(GetTable get_table) {
  InjectionTable::Slots slots = nullptr;
  unsigned size = 0;
  if (get_table == nullptr || get_table(kCore, &slots, &size) != kSuccess) return kFailure;
  const InjectionTable core(slots, size);
  core.Install(1, Mark);
  core.Install(2, RangeStart);
  core.Install(3, StopInjectedRange);

  // The first headers had no domains.
  if (get_table(kDomains, &slots, &size) != kSuccess) return kSuccess;
  const InjectionTable domains(slots, size);
  domains.Install(1, DomainCreate);
  domains.Install(2, DomainDestroy);
  domains.Install(3, DomainMark);
  domains.Install(4, DomainRangeStart);
  domains.Install(5, DomainRangeEnd);
  return kSuccess;
}

}  // namespace
}  // namespace aclprof::mstx

// Called once by each shared object that uses mstx.
extern "C" MSVP_PROF_API int InitInjectionMstx(aclprof::mstx::GetTable get_table) {
  return aclprof::mstx::Inject(get_table);
}
