// The calls that read subscription records. Each checks only the record it reads, so that walking a
// buffer takes linear time.
#include <atomic>
#include <charconv>
#include <cstring>

#include "acl/acl_prof_ext.h"
#include "acl/acl_prof_unlisted.h"
#include "collector/loss_totals.h"
#include "runtime/api/sized_struct.h"
#include "runtime/engine/errors.h"
#include "runtime/features/subscriptions/op_catalog.h"
#include "runtime/features/subscriptions/op_record.h"

namespace aclprof {
namespace {

static_assert(sizeof(aclprofxTensor) == sizeof(Tensor) &&
              offsetof(aclprofxTensor, shape) == offsetof(Tensor, shape));

std::nullopt_t NoRecord(const char* why) {
  Fail(ACL_ERROR_INVALID_PARAM, why);
  return std::nullopt;
}

[[gnu::always_inline]] inline std::optional<OpRecord> RecordAt(const void* buffer, size_t length,
                                                               size_t index) {
  if (buffer == nullptr || length % sizeof(OpRecord) != 0) {
    return NoRecord("the buffer is null, or its length is not a multiple of 80");
  }
  if (index >= length / sizeof(OpRecord)) return NoRecord("the index is past the last record");
  const uint8_t* bytes = static_cast<const uint8_t*>(buffer) + index * sizeof(OpRecord);
  if (SignatureOf(bytes) != Load<uint32_t>(bytes)) {
    return NoRecord("the record is corrupt; was the descriptor read in whole records?");
  }
  return Load<OpRecord>(bytes);
}

const OpDescription* Describe(const std::optional<OpRecord>& record, const void* output) {
  if (!record) return nullptr;
  const OpDescription* description = OpCatalog::Find(record->description());
  if (description == nullptr) NoRecord("the record is from another process");
  if (output == nullptr) NoRecord("the output is null");
  return output != nullptr ? description : nullptr;
}

using Text = std::string OpDescription::*;

aclError GetLength(const std::optional<OpRecord>& record, Text text, size_t* length) {
  const OpDescription* op = Describe(record, length);
  if (op == nullptr) return ACL_ERROR_INVALID_PARAM;
  *length = (op->*text).size() + 1;
  return ACL_SUCCESS;
}

aclError GetText(const std::optional<OpRecord>& record, Text text, char* out, size_t capacity) {
  const OpDescription* op = Describe(record, out);
  if (op == nullptr) return ACL_ERROR_INVALID_PARAM;
  const std::string& value = op->*text;
  // As with the vendor's, a buffer just one byte short gives up the last character to the NUL.
  if (capacity == 0 || capacity < value.size()) {
    return Fail(ACL_ERROR_INVALID_PARAM, "the buffer is too small for the text");
  }
  const size_t size = std::min(value.size(), capacity - 1);
  std::memcpy(out, value.data(), size);
  out[size] = 0;
  return ACL_SUCCESS;
}

uint64_t InUnit(uint64_t ns) {
  return g_op_times_in_us.load(std::memory_order_relaxed) ? (ns + 500) / 1000 : ns;
}

absl::Status GetMetrics(const OpRecord& record, std::span<aclprofxMetric> metrics, size_t& count) {
  count = 0;
  if (record.sequence() == 0) return absl::OkStatus();
  const std::optional<RecentCounters> recent = OpCatalog::Get().FindCounters(record.sequence());
  if (!recent) return absl::InvalidArgumentError("the record's counters have expired");
  const std::vector<MetricColumn>& columns = recent->evaluator->columns();
  std::vector<double> values(columns.size());
  recent->evaluator->Evaluate(recent->counters, static_cast<double>(record.duration_ns), values);
  const auto give = [&](const char* name, double value) {
    if (count < metrics.size()) metrics[count] = {name, value};
    ++count;
  };
  for (size_t i = 0; i < columns.size(); ++i) give(columns[i].name.c_str(), values[i]);
  give("counter_overflow", recent->counters.overflow ? 1 : 0);
  return absl::OkStatus();
}

}  // namespace

}  // namespace aclprof

using namespace aclprof;

aclError aclprofGetOpDescSize(size_t* opDescSize) {
  if (opDescSize == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the output is null");
  *opDescSize = sizeof(OpRecord);
  return ACL_SUCCESS;
}

aclError aclprofGetOpNum(const void* opInfo, size_t opInfoLen, uint32_t* opNumber) {
  if (opInfo == nullptr || opNumber == nullptr) {
    return Fail(ACL_ERROR_INVALID_PARAM, "an argument is null");
  }
  const size_t count = opInfoLen / sizeof(OpRecord);
  if (count > UINT32_MAX) return Fail(ACL_ERROR_INVALID_PARAM, "the length is too large");
  // A read that lost its place spoils the first record or the last.
  if (opInfoLen != 0 &&
      !(RecordAt(opInfo, opInfoLen, 0) && RecordAt(opInfo, opInfoLen, count - 1))) {
    return ACL_ERROR_INVALID_PARAM;
  }
  *opNumber = count;
  return ACL_SUCCESS;
}

aclError aclprofGetOpTypeLen(const void* opInfo, size_t opInfoLen, uint32_t index,
                             size_t* opTypeLen) {
  return GetLength(RecordAt(opInfo, opInfoLen, index), &OpDescription::type, opTypeLen);
}

aclError aclprofGetOpType(const void* opInfo, size_t opInfoLen, uint32_t index, char* opType,
                          size_t opTypeLen) {
  return GetText(RecordAt(opInfo, opInfoLen, index), &OpDescription::type, opType, opTypeLen);
}

aclError aclprofGetOpNameLen(const void* opInfo, size_t opInfoLen, uint32_t index,
                             size_t* opNameLen) {
  return GetLength(RecordAt(opInfo, opInfoLen, index), &OpDescription::name, opNameLen);
}

aclError aclprofGetOpName(const void* opInfo, size_t opInfoLen, uint32_t index, char* opName,
                          size_t opNameLen) {
  return GetText(RecordAt(opInfo, opInfoLen, index), &OpDescription::name, opName, opNameLen);
}

uint64_t aclprofGetOpStart(const void* opInfo, size_t opInfoLen, uint32_t index) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  return record ? InUnit(record->start_ns) : 0;
}

// In either unit, exactly the start plus the duration.
uint64_t aclprofGetOpEnd(const void* opInfo, size_t opInfoLen, uint32_t index) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  return record ? InUnit(record->start_ns) + InUnit(record->end_ns - record->start_ns) : 0;
}

uint64_t aclprofGetOpDuration(const void* opInfo, size_t opInfoLen, uint32_t index) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  return record ? InUnit(record->duration_ns) : 0;
}

uint64_t ProfGetOpExecutionTime(const void* opInfo, uint32_t opInfoLen, uint32_t index) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  return record ? InUnit(record->core_time_ns) : 0;
}

size_t aclprofGetModelId(const void* opInfo, size_t opInfoLen, uint32_t index) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  return record ? record->model : size_t{ACL_ERROR_INVALID_PARAM};
}

size_t aclprofGetGraphId(const void* opInfo, size_t opInfoLen, uint32_t index) {
  return aclprofGetModelId(opInfo, opInfoLen, index);
}

// As with the vendor's, these two take any record that lies within the buffer.

aclprofSubscribeOpFlag aclprofGetOpFlag(const void* opInfo, size_t opInfoLen, uint32_t index) {
  if (opInfo == nullptr) return ACL_SUBSCRIBE_NONE;
  if (index >= opInfoLen / sizeof(OpRecord)) return ACL_SUBSCRIBE_OP;
  const uint32_t flag = Load<OpRecord>(static_cast<const OpRecord*>(opInfo) + index).flag;
  return flag <= OpRecord::kSubtaskThread ? static_cast<aclprofSubscribeOpFlag>(flag)
                                          : ACL_SUBSCRIBE_NONE;
}

const char* aclprofGetOpAttriValue(const void* opInfo, size_t opInfoLen, uint32_t index,
                                   aclprofSubscribeOpAttri attri) {
  thread_local char text[16];
  if (Load<int>(&attri) != ACL_SUBSCRIBE_ATTRI_THREADID ||
      aclprofGetOpFlag(opInfo, opInfoLen, index) != ACL_SUBSCRIBE_OP_THREAD) {
    return nullptr;
  }
  const uint32_t thread = Load<OpRecord>(static_cast<const OpRecord*>(opInfo) + index).thread;
  *std::to_chars(text, std::end(text) - 1, thread).ptr = 0;
  return text;
}

aclError aclprofxGetOp(const void* opInfo, size_t opInfoLen, uint32_t index, aclprofxOp* op) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  const OpDescription* described = Describe(record, op);
  if (described == nullptr) return ACL_ERROR_INVALID_PARAM;
  OpShapes shapes = described->shapes;
  if (record->shapes != 0) {
    const auto recent = OpCatalog::Get().FindShapes({record->description(), record->shapes});
    if (!recent) g_loss_totals.Add(Loss::kShapesExpired, 1);
    shapes = recent.value_or(OpShapes());
  }
  return WriteSized({.name = described->name.c_str(),
                     .type = described->type.c_str(),
                     .core = described->core.c_str(),
                     .startNs = record->start_ns,
                     .durationNs = record->duration_ns,
                     .modelId = record->model,
                     .deviceId = record->device,
                     .streamId = described->stream,
                     .threadId = record->thread,
                     .blocks = shapes.blocks,
                     .mixBlocks = shapes.mix_blocks,
                     .tensors = reinterpret_cast<const aclprofxTensor*>(shapes.tensors.data()),
                     .tensorCount = shapes.tensors.size()},
                    op);
}

aclError aclprofxGetOpMetrics(const void* opInfo, size_t opInfoLen, uint32_t index,
                              aclprofxMetric* metrics, size_t capacity, size_t* count) {
  const auto record = RecordAt(opInfo, opInfoLen, index);
  if (Describe(record, count) == nullptr) return ACL_ERROR_INVALID_PARAM;
  return AbiCall(__func__, [&] {
    return GetMetrics(*record, {metrics, metrics != nullptr ? capacity : 0}, *count);
  });
}
