// The records of mspti's activity interface. Their times are Unix nanoseconds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace aclprof::mspti {

enum class Kind : uint32_t {
  kMarker = 1,
  kKernel,
  kLaunch,  // mspti calls it API.
  kHccl,
  kMemory,
  kMemset,
  kMemcpy,
  kExternalId,
  kCommunication,
  kAclCall,
  kNodeCall,
  kRuntimeCall,
};

using Kinds = uint32_t;
constexpr Kinds KindBit(Kind kind) { return Kinds{1} << static_cast<uint32_t>(kind); }

inline constexpr uint32_t kExternalIdKinds = 5;  // Of which 0 is invalid.

#pragma pack(push, 1)
struct MarkerRecord {
  enum Flag : uint32_t { kInstant = 1, kStart = 2, kEnd = 4 };
  Kind kind = Kind::kMarker;
  Flag flag;
  uint32_t source = 0;  // The host.
  uint64_t time, id;
  uint32_t process, thread;
  const char *name, *domain;
};

struct KernelRecord {
  Kind kind = Kind::kKernel;
  uint64_t start, end;
  uint32_t device, stream;
  uint64_t correlation;
  const char *type, *name;
};

struct CallRecord {
  Kind kind;
  uint64_t start, end;
  uint32_t process, thread;
  uint64_t correlation;
  const char* name;
};

struct HcclRecord {
  Kind kind = Kind::kHccl;
  uint64_t start, end;
  uint32_t device, stream;
  double gigabytes_per_second;
  const char *name, *group;
};

struct MemcpyRecord {
  Kind kind = Kind::kMemcpy;
  uint32_t direction;
  uint64_t bytes, start, end;
  uint32_t device, stream;
  uint64_t correlation;
  uint8_t is_async = 1;
};

struct ExternalIdRecord {
  Kind kind = Kind::kExternalId;
  uint32_t id_kind;
  uint64_t id, correlation;
};

struct CommunicationRecord {
  Kind kind = Kind::kCommunication;
  uint32_t data_type;
  uint64_t count;
  uint32_t device, stream;
  uint64_t start, end;
  const char *algorithm, *name, *group;
  uint64_t correlation;
};
#pragma pack(pop)

// With the padding to 8 bytes. 0 for a kind that we never write.
constexpr size_t RecordBytes(Kind kind) {
  constexpr size_t kBytes[] = {0, 56, 56, 48, 56, 0, 0, 56, 24, 72, 48, 48, 48};
  const auto index = static_cast<size_t>(kind);
  return index < std::size(kBytes) ? kBytes[index] : 0;
}

static_assert(offsetof(MarkerRecord, domain) == 44 && offsetof(KernelRecord, name) == 44 &&
              offsetof(CallRecord, name) == 36 && offsetof(HcclRecord, group) == 44 &&
              offsetof(MemcpyRecord, is_async) == 48 && sizeof(ExternalIdRecord) == 24 &&
              sizeof(CommunicationRecord) == 72);

}  // namespace aclprof::mspti
