// Memory, copies, and the buffers and datasets that refer to memory.
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>

#include "sim/api/ascendcl/call.h"

using namespace aclprof::sim;

struct aclDataBuffer {
  void* data;
  size_t size;
};

struct aclmdlDataset {
  std::vector<aclDataBuffer*> buffers;
};

namespace {

absl::Status AllocateMemory(void** pointer, size_t size) {
  RETURN_IF_ERROR(NotNull(pointer));
  if (size == 0) return absl::InvalidArgumentError("the size is 0");
  *pointer = std::calloc(1, size);
  return *pointer != nullptr ? absl::OkStatus() : absl::ResourceExhaustedError("out of memory");
}

absl::Status FreeMemory(void* pointer) {
  RETURN_IF_ERROR(NotNull(pointer));
  std::free(pointer);
  return absl::OkStatus();
}

// The device that holds each block from aclrtMalloc. Any thread can free one.
class DeviceBlocks {
 public:
  static DeviceBlocks& Get() {
    static auto& blocks = *new DeviceBlocks;
    return blocks;
  }

  void Add(void* block, const HostDevice& device, int64_t bytes) {
    device.Hold(Module::kApplication, bytes);
    const std::lock_guard lock(mutex_);
    blocks_[block] = {&device, bytes};
  }

  void Remove(void* block) {
    std::unique_lock lock(mutex_);
    const auto entry = blocks_.extract(block);
    lock.unlock();
    if (entry) entry.mapped().first->Hold(Module::kApplication, -entry.mapped().second);
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::pair<const HostDevice*, int64_t>> blocks_;
};

// Returns the direction to report.
absl::StatusOr<uint16_t> CopyMemory(void* to, size_t room, const void* from, size_t bytes,
                                    aclrtMemcpyKind kind) {
  RETURN_IF_ERROR(NotNull(to, from));
  if (bytes > room) return absl::InvalidArgumentError("the count is greater than destMax");
  std::memmove(to, from, bytes);
  return kind == ACL_MEMCPY_DEFAULT ? ACL_MEMCPY_HOST_TO_DEVICE : kind;
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return AclCall(range_type::kMalloc, [&](Runtime& runtime) {
    RETURN_IF_ERROR(AllocateMemory(devPtr, size));
    if (const auto device = runtime.CurrentDevice(); device.ok()) {
      DeviceBlocks::Get().Add(*devPtr, **device, static_cast<int64_t>(size));
    }
    return absl::OkStatus();
  });
}

aclError aclrtFree(void* devPtr) {
  return AclCall(range_type::kFree, [&](Runtime&) {
    DeviceBlocks::Get().Remove(devPtr);
    return FreeMemory(devPtr);
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return AclCall(__func__, [&](Runtime&) { return AllocateMemory(hostPtr, size); });
}

aclError aclrtFreeHost(void* hostPtr) {
  return AclCall(__func__, [&](Runtime&) { return FreeMemory(hostPtr); });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  return AclCall(range_type::kMemcpy, [&](Runtime& runtime) {
    constexpr uint64_t kNeeds = aclprof::reporter::kSwitchRuntimeApi;
    Reporter reporter = runtime.reporter();
    const ScopedRange range(reporter, range_type::kRtCopy);
    ASSIGN_OR_RETURN(const uint16_t direction, CopyMemory(dst, destMax, src, count, kind));
    if (const auto device = runtime.CurrentDevice(); device.ok())
      (*device)->CountCopy(count, direction);
    if (reporter.Wants(kNeeds)) {
      reporter.Compact(kNeeds, reporter.Next(),
                       aclprof::reporter::MemcpyInfo{count, destMax, direction});
    }
    return absl::OkStatus();
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return AclCall(range_type::kMemcpyAsync, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const auto found, runtime.FindStream(stream));
    ASSIGN_OR_RETURN(const uint16_t direction, CopyMemory(dst, destMax, src, count, kind));
    return found->Launch(std::make_shared<const Task>(CopyTask(count, direction)));
  });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return new (std::nothrow) aclDataBuffer{data, size};
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return Destroy(__func__, dataBuffer);
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return dataBuffer != nullptr ? dataBuffer->data : nullptr;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return dataBuffer != nullptr ? dataBuffer->size : 0;
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
  return aclGetDataBufferSizeV2(dataBuffer);
}

aclmdlDataset* aclmdlCreateDataset() { return new (std::nothrow) aclmdlDataset; }

aclError aclmdlDestroyDataset(const aclmdlDataset* dataset) { return Destroy(__func__, dataset); }

aclError aclmdlAddDatasetBuffer(aclmdlDataset* dataset, aclDataBuffer* dataBuffer) {
  return AclCall(__func__, [&](Runtime&) {
    RETURN_IF_ERROR(NotNull(dataset, dataBuffer));
    dataset->buffers.push_back(dataBuffer);
    return absl::OkStatus();
  });
}

size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset* dataset) {
  return dataset != nullptr ? dataset->buffers.size() : 0;
}

aclDataBuffer* aclmdlGetDatasetBuffer(const aclmdlDataset* dataset, size_t index) {
  return index < aclmdlGetDatasetNumBuffers(dataset) ? dataset->buffers[index] : nullptr;
}
