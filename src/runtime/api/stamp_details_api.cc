// The rarely used calls that add detail to stamps.
#include <atomic>
#include <cstring>

#include "acl/acl_prof_unlisted.h"
#include "base/warn.h"
#include "collector/process_dictionary.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/runtime.h"

namespace aclprof {
namespace {

template <typename Edit>
aclError EditFields(void* stamp, bool arguments_given, Edit edit) {
  if (stamp == nullptr || !arguments_given) return Fail(kStampFailure, "an argument is null");
  StampLabel& label = static_cast<StampObject*>(stamp)->label;
  rings::LabelFields fields = label.fields();
  edit(fields);
  label.SetFields(fields);
  return ACL_SUCCESS;
}

// `said` is relaxed: it only keeps stderr to one line.
aclError NameAsUnserved(std::atomic<bool>& said, const char* note) {
  if (said.load(std::memory_order_relaxed) || said.exchange(true, std::memory_order_relaxed)) {
    return ACL_SUCCESS;
  }
  Warn(note);
  return AbiCall(note, [&] {
    Runtime::Get().engine().collector().Publish([&](RecordSink& sink) { sink.OnNote(note); });
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace aclprof

using namespace aclprof;

int32_t aclprofSetCategoryName(uint32_t category, const char* categoryName) {
  if (CurrentSession() == 0) return Fail(kStampFailure, "stamps are off");
  if (categoryName == nullptr) return Fail(kStampFailure, "the name is null");
  ProcessDictionary::Get().AddTypeName(kLevelUser, category, categoryName);
  return ACL_SUCCESS;
}

int32_t aclprofSetStampCategory(void* stamp, uint32_t category) {
  return EditFields(stamp, true, [&](rings::LabelFields& fields) { fields.category = category; });
}

int32_t aclprofSetStampPayload(void* stamp, int32_t type, void* value) {
  return EditFields(stamp, value != nullptr, [&](rings::LabelFields& fields) {
    fields.payload_type = type;
    fields.payload = type >= 4 && type <= 6 ? Load<uint32_t>(value) : Load<uint64_t>(value);
  });
}

aclError aclprofSetStampTagName(void* stamp, const char* tagName, uint16_t length) {
  return EditFields(stamp, tagName != nullptr, [&](rings::LabelFields& fields) {
    fields.domain = ProcessDictionary::Get().AddString({tagName, strnlen(tagName, length)});
  });
}

aclError aclprofSetStampCallStack(void* stamp, const char* callStack, uint32_t /*length*/) {
  static std::atomic<bool> said;
  if (stamp == nullptr || callStack == nullptr) return Fail(kStampFailure, "an argument is null");
  return NameAsUnserved(said, "the text of aclprofSetStampCallStack is not kept");
}

aclError aclprofReportStamp(const char* tag, unsigned tagLen, unsigned char* /*data*/,
                            unsigned dataLen) {
  static std::atomic<bool> said;
  if (tag == nullptr) return Fail(kStampFailure, "the tag is null");
  StampLabel label;
  label.SetMessage({tag, strnlen(tag, std::min<size_t>(tagLen, rings::kMaxMessageBytes))});
  const aclError result = MarkLabel(label);
  if (result != ACL_SUCCESS || dataLen == 0) return result;
  return NameAsUnserved(said, "the data of aclprofReportStamp is not kept, only its tag");
}

aclError aclprofMsproftxSwitch(bool on) {
  return AbiCall("aclprofMsproftxSwitch", [&] {
    Runtime::Get().engine().PauseStamps(!on);
    return absl::OkStatus();
  });
}
