#include "hal/ascend/name_recovery.h"

#include "collector/process_dictionary.h"

namespace aclprof {

void NameRecovery::Watch(reporter::Call call, Bytes record) {
  const auto head = Load<reporter::Head>(record.data());
  const Bytes payload = record.subspan(sizeof(reporter::InfoHead));
  if (call == reporter::Call::kApi && (head.level == kLevelNode || head.level == kLevelHccl)) {
    Recover({LoadPadded<reporter::Api>(record).item});
  } else if (call == reporter::Call::kCompact && reporter::Is<reporter::TaskTrack>(head)) {
    Recover({LoadPadded<reporter::TaskTrack>(payload).kernel_name});
  } else if (call == reporter::Call::kCompact && reporter::Is<reporter::NodeInfo>(head)) {
    const auto node = LoadPadded<reporter::NodeInfo>(payload);
    Recover({node.name, node.type});
  } else if (call == reporter::Call::kCompact && reporter::Is<reporter::HcclOpInfo>(head)) {
    const auto collective = LoadPadded<reporter::HcclOpInfo>(payload);
    Recover({collective.algorithm, collective.group});
  } else if (call == reporter::Call::kAdditional && reporter::Is<reporter::HcclTaskInfo>(head)) {
    const auto task = LoadPadded<reporter::HcclTaskInfo>(payload);
    Recover({task.name, task.group});
  } else if (call == reporter::Call::kAdditional &&
             reporter::Is<reporter::CapturedOperator>(head)) {
    const auto op = LoadPadded<reporter::CapturedOperator>(payload);
    Recover({op.name, op.type});
  }
}

void NameRecovery::Recover(std::initializer_list<uint64_t> ids) {
  for (const uint64_t id : ids) {
    // The ids of like names differ in few bits, so they are mixed.
    uint64_t& recent = recent_[(id * 0x9E3779B97F4A7C15 >> 40) % recent_.size()];
    if (id == 0 || id == recent) continue;
    recent = id;
    if (ProcessDictionary::Get().Has(id)) continue;
    cann_.RenewNameHooks();
    const auto string_of = cann_.symbols().string_of;
    const char* text = string_of != nullptr ? string_of(id) : nullptr;
    if (text == nullptr || *text == 0) continue;
    ProcessDictionary::Get().AddString(id, text);
    next_.OnString(id, text);
  }
}

}  // namespace aclprof
