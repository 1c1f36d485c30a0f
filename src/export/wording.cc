#include "export/wording.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "records/names.h"

namespace aclprof {

bool IsSummarized(const Task& task) {
  using enum OperatorKind;
  if (task.op == nullptr) return false;
  const OperatorKind kind = task.op->kind;
  if (task.op->detailed ? kind == kHccl : task.communicates) {
    return task.op->name.ends_with("AivKernel");
  }
  return !task.op->detailed || kind == kHostCpu ||
         (kind != kWriteBack && (kind < kInvalid || NodeKindName(kind).empty()));
}

std::string_view TaskKindName(const Task& task) {
  if (task.op != nullptr && task.op->detailed) return OrNa(NodeKindName(task.op->kind));
  const bool host_knows = !task.host_type.empty() && task.host_type != "FFTS_PLUS";
  const std::string_view type = host_knows ? task.host_type : task.device_type;
  return type.empty() ? "Other" : type;
}

std::string_view KernelName(const Task& task) {
  if (!task.kernel.empty() || !task.host_type.empty()) return task.kernel;
  return task.op != nullptr ? task.op->name : "";
}

TensorTexts DescribeTensors(const Operator& op, bool outputs) {
  TensorTexts texts;
  for (const Tensor& tensor : op.tensors) {
    if ((tensor.is_output != 0) != outputs) continue;
    std::vector<uint32_t> shape;
    for (size_t i = 0; i < std::size(tensor.shape); ++i) shape.push_back(uint32_t{tensor.shape[i]});
    while (!shape.empty() && shape.back() == 0) shape.pop_back();
    const char* separator = std::exchange(texts.any, true) ? ";" : "";
    absl::StrAppend(&texts.shapes, separator, absl::StrJoin(shape, ","));
    absl::StrAppend(&texts.data_types, separator, TensorTypeName(tensor.data_type));
    absl::StrAppend(&texts.formats, separator, TensorFormatName(tensor.format));
  }
  return texts;
}

std::variant<uint64_t, int64_t, double> PayloadOf(const Label& label) {
  enum Type { kInt64 = 2, kDouble = 3, kInt32 = 5, kFloat = 6 };
  const auto low = static_cast<uint32_t>(label.payload);
  switch (label.payload_type) {
    case kInt64:
      return static_cast<int64_t>(label.payload);
    case kDouble:
      return std::bit_cast<double>(label.payload);
    case kInt32:
      return int64_t{static_cast<int32_t>(low)};
    case kFloat:
      return double{std::bit_cast<float>(low)};
    default:
      return label.payload;
  }
}

}  // namespace aclprof
