#include "runtime/interop/mspti_table.h"

#include "base/text.h"
#include "base/warn.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/process/runtime.h"

namespace aclprof::mspti {
namespace {

enum Result {
  kSuccess = 0,
  kInvalidParameter = 1,
  kMultipleSubscribers = 2,
  kMaxLimitReached = 3,
  kQueueEmpty = 5,
  kInner = 999,
};

Activities& TheActivities() { return Runtime::Get().extensions().activities(); }

// mspti's clients know no aclprofxGetLastError, so what they could not guess goes to stderr.
int Call(absl::FunctionRef<absl::Status()> body) noexcept {
  const absl::Status status = Guarded(body);
  if (status.ok()) return kSuccess;
  if (absl::IsInvalidArgument(status)) return kInvalidParameter;
  if (absl::IsAlreadyExists(status)) return kMultipleSubscribers;
  if (absl::IsOutOfRange(status)) return kQueueEmpty;
  Warn({"mspti: ", Std(status.message())});
  return kInner;
}

bool IsKind(uint32_t kind) {
  return kind != 0 && kind <= static_cast<uint32_t>(Kind::kRuntimeCall);
}

int Subscribe(void** handle) {
  if (handle == nullptr) return kInvalidParameter;
  return Call([&] {
    absl::Status status = TheActivities().Subscribe();
    if (status.ok()) *handle = &TheActivities();
    return status;
  });
}

int Unsubscribe(void* handle) {
  return Call([&] {
    return handle == &TheActivities() ? TheActivities().Unsubscribe()
                                      : absl::InvalidArgumentError("not the subscriber");
  });
}

int RegisterCallbacks(void (*request)(uint8_t**, size_t*, size_t*),
                      void (*complete)(uint8_t*, size_t, size_t)) {
  if (request == nullptr || complete == nullptr) return kInvalidParameter;
  return Call([&] { return TheActivities().SetCallbacks({request, complete}); });
}

int Enable(uint32_t kind, bool enabled) {
  if (!IsKind(kind)) return kInvalidParameter;
  return Call([&] {
    if (enabled && RecordBytes(Kind{kind}) == 0) {
      return absl::UnimplementedError("the kinds MEMORY and MEMSET are not served");
    }
    return TheActivities().Enable(Kind{kind}, enabled);
  });
}

// torch_npu asks about markers to learn whether anybody wants its annotations.
bool IsEnabled(uint32_t kind) {
  if (Kind{kind} == Kind::kMarker && CurrentSession() != 0) return true;
  bool enabled = false;
  Call([&] {
    enabled = IsKind(kind) && TheActivities().IsEnabled(Kind{kind});
    return absl::OkStatus();
  });
  return enabled;
}

int EnableDomain(const char* name, bool enabled) {
  if (name == nullptr) return kInvalidParameter;
  return Call([&] { return TheActivities().EnableDomain(name, enabled); });
}

int EnableApiCallbacks(bool enabled) {
  if (!enabled) return kSuccess;
  return Call([] { return absl::UnimplementedError("callbacks on CANN's calls are not served"); });
}

// As in mspti, each thread keeps its place, and what `record` points to beforehand is ignored.
int NextRecord(uint8_t* buffer, size_t used_bytes, void** record) {
  static thread_local struct {
    uint8_t* buffer;
    size_t offset;
  } place;
  if (buffer == nullptr || record == nullptr) return kInvalidParameter;
  if (place.buffer != buffer) place = {buffer, 0};
  const size_t left = used_bytes - std::min(used_bytes, place.offset);
  const size_t bytes = left >= sizeof(Kind) ? RecordBytes(Load<Kind>(buffer + place.offset)) : 0;
  if (bytes == 0 || bytes > left) {
    place = {};
    return left == 0 ? kMaxLimitReached : kInvalidParameter;
  }
  *record = buffer + std::exchange(place.offset, place.offset + bytes);
  return kSuccess;
}

int Flush() {
  return Call([] { return TheActivities().Flush(); });
}

int SetFlushPeriod(uint32_t ms) {
  return Call([&] {
    TheActivities().SetFlushPeriod(ms * kMillisecond);
    return absl::OkStatus();
  });
}

struct ExternalIdStacks : std::array<std::vector<uint64_t>, kExternalIdKinds> {};

// The analysis learns only what is on top of each stack.
int ChangeExternalIds(uint32_t kind,
                      absl::FunctionRef<absl::Status(std::vector<uint64_t>&)> change) {
  if (kind == 0 || kind >= kExternalIdKinds) return kInvalidParameter;
  return Call([&] {
    std::vector<uint64_t>& ids = PerThread<ExternalIdStacks>::GetOrThrow()[kind];
    absl::Status status = change(ids);
    if (status.ok() && TheActivities().IsEnabled(Kind::kExternalId)) {
      MarkLabel(ids.empty() ? Declaring(Declaration::kNoExternalId, "", 0, kind)
                            : Declaring(Declaration::kExternalId, "", ids.back(), kind));
    }
    return status;
  });
}

int PushExternalId(uint32_t kind, uint64_t id) {
  return ChangeExternalIds(kind, [&](std::vector<uint64_t>& ids) {
    ids.push_back(id);
    return absl::OkStatus();
  });
}

int PopExternalId(uint32_t kind, uint64_t* last) {
  return ChangeExternalIds(kind, [&](std::vector<uint64_t>& ids) {
    if (ids.empty()) return absl::OutOfRangeError("no id is pushed");
    if (last != nullptr) *last = ids.back();
    ids.pop_back();
    return absl::OkStatus();
  });
}

constexpr MsptiTable kTable = {Subscribe, Unsubscribe,    RegisterCallbacks,  Enable,
                               IsEnabled, EnableDomain,   EnableApiCallbacks, NextRecord,
                               Flush,     SetFlushPeriod, PushExternalId,     PopExternalId};

}  // namespace
}  // namespace aclprof::mspti

const MsptiTable* aclprofPrivateMsptiTable() { return &aclprof::mspti::kTable; }
