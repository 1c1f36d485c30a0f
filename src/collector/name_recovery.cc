#include "collector/name_recovery.h"

#include "collector/process_dictionary.h"

namespace aclprof {

void NameRecovery::OnReport(reporter::Call call, bool persistent, Bytes record) {
  const auto head = Load<reporter::Head>(record.data());
  const Bytes payload = record.subspan(sizeof(reporter::InfoHead));
  if (call == reporter::Call::kApi && head.level == reporter::kLevelNode) {
    Recover(LoadPadded<reporter::Api>(record).item);
  } else if (call == reporter::Call::kCompact && reporter::Is<reporter::TaskTrack>(head)) {
    Recover(LoadPadded<reporter::TaskTrack>(payload).kernel_name);
  } else if (call == reporter::Call::kCompact && reporter::Is<reporter::NodeInfo>(head)) {
    Recover(LoadPadded<reporter::NodeInfo>(payload).type);
  }
  ForwardingSink::OnReport(call, persistent, record);
}

void NameRecovery::Recover(uint64_t id) {
  if (id == 0 || !asked_.insert(id).second || ProcessDictionary::Get().Has(id)) return;
  const char* text = symbols_.string_of(id);
  if (text == nullptr || *text == 0) return;
  ProcessDictionary::Get().AddString(id, text);
  OnString(id, text);
}

}  // namespace aclprof
