// Records what a program annotates with NVTX, so that code ported from CUDA keeps its ranges.
#include <utf8cpp/utf8/unchecked.h>

#include <bit>
#include <cstddef>
#include <mutex>
#include <string>
#include <unordered_set>

#include "acl/acl_prof.h"
#include "base/fork.h"
#include "base/per_thread.h"
#include "collector/process_dictionary.h"
#include "runtime/interop/injection.h"
#include "runtime/interop/nvtx_stacks.h"

namespace aclprof::nvtx {
namespace {

// ---- NVTX's binary interface, as of versions 2 and 3 ----

enum Module { kCore = 1, kDomains = 5 };
enum MessageType : int32_t { kNarrow = 1, kWide = 2, kRegistered = 3 };
constexpr uint32_t kCallbacksTable = 1;

struct Attributes {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t color_type;
  uint32_t color;
  int32_t payload_type;  // 1 to 3 have 64 bits, and 4 to 6 have 32, as in aclprofSetStampPayload.
  int32_t reserved;
  uint64_t payload;
  int32_t message_type;
  const void* message;
};
static_assert(sizeof(Attributes) == 48 && offsetof(Attributes, message_type) == 32);

struct Callbacks {
  size_t size;
  int (*get_table)(int module, InjectionTable::Slots* slots, unsigned* size);
};
using GetExportTable = const void* (*)(uint32_t id);

// ---- Text ----

// A narrow or wide string, as UTF-8 that fits a label.
class Text {
 public:
  explicit Text(const char* narrow) : view_(CutMessage(narrow)) {}

  explicit Text(const wchar_t* wide) {
    char* end = converted_;
    for (; wide != nullptr && *wide != 0 && end < converted_ + rings::kMaxMessageBytes; ++wide) {
      const auto point = std::bit_cast<uint32_t>(*wide);
      const bool valid = point < 0xD800 || (point > 0xDFFF && point <= 0x10FFFF);
      end = utf8::unchecked::append(valid ? point : 0xFFFD, end);
    }
    *end = '\0';
    view_ = CutMessage(converted_);
  }

  Text(const Text&) = delete;

  std::string_view view() const { return view_; }

 private:
  std::string_view view_;
  char converted_[rings::kMaxMessageBytes + 4];
};

// A registered string's handle points to its text. These stay out of the process's dictionary,
// which every capture repeats: Python's nvtx registers every message, even one that is used once.
class RegisteredStrings {
 public:
  static const char* Add(std::string_view view) {
    std::string text(view);
    const std::lock_guard lock(mutex_);
    if (texts_ == nullptr) texts_ = new std::unordered_set<std::string>;
    if (const auto found = texts_->find(text); found != texts_->end()) return found->c_str();
    if (bytes_ > kMaxBytes) return "(too many registered strings)";
    bytes_ += text.size() + kEntryBytes;
    return texts_->insert(std::move(text)).first->c_str();
  }

 private:
  static constexpr size_t kMaxBytes = 256 << 20;
  static constexpr size_t kEntryBytes = 80;

  static inline constinit std::mutex mutex_;
  static inline const LockedDuringFork locked_during_fork_{mutex_};
  static inline std::unordered_set<std::string>* texts_ = nullptr;  // Never freed.
  static inline size_t bytes_ = 0;
};

// ---- Events: each takes a narrow string, a wide one, or attributes ----

template <typename Char>
void Describe(DomainId domain, const Char* message, StampLabel& label) {
  label.SetMessage(Text(message).view());
  if (domain != 0) label.SetFields({.domain = domain});
}

void Describe(DomainId domain, const Attributes* event, StampLabel& label) {
  if (event == nullptr || event->size < sizeof(Attributes)) return Describe(domain, "", label);
  if (event->message_type == kWide) {
    label.SetMessage(Text(static_cast<const wchar_t*>(event->message)).view());
  } else if (event->message_type == kNarrow || event->message_type == kRegistered) {
    label.SetMessage(CutMessage(static_cast<const char*>(event->message)));
  }
  rings::LabelFields fields{.domain = domain, .category = event->category};
  if (event->payload_type >= 1 && event->payload_type <= 6) {
    fields.payload_type = event->payload_type;
    fields.payload = event->payload_type <= 3 ? event->payload : event->payload & UINT32_MAX;
  }
  label.SetFields(fields);
}

// The null domain is recorded as no domain, like aclprofPush, and filtered as "default".
template <typename Event>
const StampLabel* IfWanted(DomainId domain, const Event* event, StampLabel& label) {
  if (!IsWanted(domain != 0 ? domain : DefaultDomain())) return nullptr;
  Describe(domain, event, label);
  return &label;
}

template <typename Event>
void DomainMark(DomainId domain, const Event* event) {
  if (StampLabel label; IfWanted(domain, event, label)) MarkLabel(label);
}

template <typename Event>
uint64_t DomainStart(DomainId domain, const Event* event) {
  StampLabel label;
  return IfWanted(domain, event, label) ? StartInjectedRange(label) : 0;
}

void DomainEnd(DomainId, uint64_t id) { StopInjectedRange(id); }

template <typename Event>
int DomainPush(DomainId domain, const Event* event) try {
  NvtxStacks* stacks = PerThread<NvtxStacks>::Get();
  StampLabel label;
  return stacks != nullptr ? stacks->Push(domain, IfWanted(domain, event, label)) : -1;
} catch (const std::bad_alloc&) {
  return -1;
}

int DomainPop(DomainId domain) try {
  NvtxStacks* stacks = PerThread<NvtxStacks>::Get();
  return stacks != nullptr ? stacks->Pop(domain) : -1;
} catch (const std::bad_alloc&) {
  return -1;
}

template <typename Char>
void DomainNameCategory(DomainId, uint32_t category, const Char* name) {
  ProcessDictionary::Get().AddTypeName(kLevelUser, category, Text(name).view());
}

template <typename Char>
const char* RegisterString(DomainId, const Char* text) try {
  return RegisteredStrings::Add(Text(text).view());
} catch (const std::bad_alloc&) {
  return nullptr;
}

template <typename Char>
DomainId DomainCreate(const Char* name) {
  return NameDomain(Text(name).view());
}

// The same call without its first argument, the domain.
template <auto kFunction, typename... Arguments>
auto InNullDomain(Arguments... arguments) {
  return kFunction(0, arguments...);
}

// ---- Injection ----

void InstallCore(const InjectionTable& table) {
  table.Install(1, InNullDomain<DomainMark<Attributes>, const Attributes*>);
  table.Install(2, InNullDomain<DomainMark<char>, const char*>);
  table.Install(3, InNullDomain<DomainMark<wchar_t>, const wchar_t*>);
  table.Install(4, InNullDomain<DomainStart<Attributes>, const Attributes*>);
  table.Install(5, InNullDomain<DomainStart<char>, const char*>);
  table.Install(6, InNullDomain<DomainStart<wchar_t>, const wchar_t*>);
  table.Install(7, StopInjectedRange);
  table.Install(8, InNullDomain<DomainPush<Attributes>, const Attributes*>);
  table.Install(9, InNullDomain<DomainPush<char>, const char*>);
  table.Install(10, InNullDomain<DomainPush<wchar_t>, const wchar_t*>);
  table.Install(
      11, +[] { return DomainPop(0); });
  table.Install(12, InNullDomain<DomainNameCategory<char>, uint32_t, const char*>);
  table.Install(13, InNullDomain<DomainNameCategory<wchar_t>, uint32_t, const wchar_t*>);
}

void InstallDomains(const InjectionTable& table) {
  table.Install(1, DomainMark<Attributes>);
  table.Install(2, DomainStart<Attributes>);
  table.Install(3, DomainEnd);
  table.Install(4, DomainPush<Attributes>);
  table.Install(5, DomainPop);
  table.Install(8, DomainNameCategory<char>);
  table.Install(9, DomainNameCategory<wchar_t>);
  table.Install(10, RegisterString<char>);
  table.Install(11, RegisterString<wchar_t>);
  table.Install(12, DomainCreate<char>);
  table.Install(13, DomainCreate<wchar_t>);
}

bool Inject(GetExportTable get_export_table) {
  if (get_export_table == nullptr) return false;
  const auto* callbacks = static_cast<const Callbacks*>(get_export_table(kCallbacksTable));
  if (callbacks == nullptr || callbacks->size < sizeof(Callbacks)) return false;

  InjectionTable::Slots slots = nullptr;
  unsigned size = 0;
  if (callbacks->get_table(kCore, &slots, &size) == 0) return false;
  InstallCore({slots, size});
  if (callbacks->get_table(kDomains, &slots, &size) != 0) InstallDomains({slots, size});
  return true;
}

}  // namespace
}  // namespace aclprof::nvtx

// Called once by each shared object that uses NVTX. Unlike with mstx, 0 is failure.
extern "C" MSVP_PROF_API int InitializeInjectionNvtx2(aclprof::nvtx::GetExportTable get_table) {
  return aclprof::nvtx::Inject(get_table) ? 1 : 0;
}
