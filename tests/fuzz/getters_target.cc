#include <string>
#include <vector>

#include "acl/acl_prof_ext.h"
#include "acl/acl_prof_unlisted.h"
#include "runtime/features/subscriptions/op_catalog.h"
#include "runtime/features/subscriptions/op_record.h"
#include "targets.h"

namespace aclprof::fuzz {
namespace {

// Gives keys something to refer to.
bool FillCatalog() {
  OpCatalog& catalog = OpCatalog::Get();
  catalog.Add({});
  const Tensor tensors[2] = {};
  catalog.Add({.name = "fc", .type = "MatMul", .core = "AI_CORE", .shapes = {.tensors = tensors}});
  catalog.Add({.name = std::string(300, 'n'), .type = "T"});
  const DeviceInfo device{.cube_cores = 24,
                          .vector_cores = 48,
                          .core_mhz = 1800,
                          .metric_group = "PipeUtilization",
                          .cube_events = {8, 10, 9, 11, 12, 13, 84, 85}};
  catalog.AddCounters({{}, catalog.EvaluatorFor(device)});
  return true;
}

using LengthGetter = aclError(const void*, size_t, uint32_t, size_t*);
using TextGetter = aclError(const void*, size_t, uint32_t, char*, size_t);

void GetText(Bytes records, uint32_t index, size_t capacity, LengthGetter get_length,
             TextGetter get_text) {
  size_t length = 0;
  const bool known = get_length(records.data(), records.size(), index, &length) == ACL_SUCCESS;
  for (const size_t size : {length, capacity}) {
    std::vector<char> text(size, '?');
    if (get_text(records.data(), records.size(), index, text.data(), size) == ACL_SUCCESS) {
      Require(known && std::strlen(text.data()) < length, "a text ends within its length");
    } else {
      Require(!known || size < length, "a buffer of the stated length is enough");
    }
  }
}

void GetAll(Bytes records, uint32_t index, size_t capacity) {
  const void* data = records.data();
  const size_t size = records.size();
  GetText(records, index, capacity, aclprofGetOpNameLen, aclprofGetOpName);
  GetText(records, index, capacity, aclprofGetOpTypeLen, aclprofGetOpType);
  aclprofGetOpEnd(data, size, index);
  aclprofGetGraphId(data, size, index);
  ProfGetOpExecutionTime(data, size, index);
  if (const char* id = aclprofGetOpAttriValue(data, size, index, ACL_SUBSCRIBE_ATTRI_THREADID)) {
    Require(std::strlen(id) <= 10, "a thread id is a 32-bit number");
  }
  if (aclprofxOp op{sizeof(op)}; aclprofxGetOp(data, size, index, &op) == ACL_SUCCESS) {
    Require(op.startNs == aclprofGetOpStart(data, size, index) &&
                op.durationNs == aclprofGetOpDuration(data, size, index) &&
                op.modelId == aclprofGetModelId(data, size, index),
            "the getters agree");
  }
  std::vector<aclprofxMetric> metrics(capacity);
  size_t count = 0;
  aclprofxGetOpMetrics(data, size, index, metrics.data(), metrics.size(), &count);
}

}  // namespace

void FuzzGetters(Bytes input) {
  [[maybe_unused]] static const bool filled = FillCatalog();
  std::vector<uint8_t> records(input.begin(), input.end());
  // No fuzzer can guess a signature, so an even one is put right.
  for (size_t at = 0; at + sizeof(OpRecord) <= records.size(); at += sizeof(OpRecord)) {
    if (records[at] % 2 == 0) Store(&records[at], SignatureOf(&records[at]));
  }
  uint32_t count = 0;
  if (aclprofGetOpNum(records.data(), records.size(), &count) == ACL_SUCCESS) {
    Require(count * sizeof(OpRecord) == records.size(), "only whole records are counted");
  }
  const size_t capacity = input.empty() ? 0 : input.back();
  for (uint32_t i = 0; i <= records.size() / sizeof(OpRecord); ++i) GetAll(records, i, capacity);
  GetAll(records, LoadPadded<uint32_t>(input), capacity);
}

}  // namespace aclprof::fuzz
