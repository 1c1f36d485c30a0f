#include "report/roofline/shapes.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "records/names.h"

namespace aclprof::report {

bool Shape::HasFixedWork() const {
  return footprint || (!tensors.empty() && std::ranges::none_of(tensors, [](const Tensor& tensor) {
           return tensor.data_type == Tensor::kInt32 || tensor.data_type == Tensor::kInt64;
         }));
}

std::string Shape::Signature() const {
  std::string signature = absl::StrCat(type, ":", static_cast<uint32_t>(kind), ":");
  return signature.append(reinterpret_cast<const char*>(tensors.data()),
                          tensors.size() * sizeof(Tensor));
}

std::string Shape::Inputs() const {
  std::vector<std::string> words;
  const Tensor* largest = nullptr;  // The first can be a list of sizes or indices.
  for (const Tensor& tensor : tensors) {
    if (tensor.is_output || tensor.rank() == 0) continue;
    if (largest == nullptr || tensor.elements() > largest->elements()) largest = &tensor;
    words.push_back(absl::StrCat("[", absl::StrJoin(tensor.extents(), ","), "]"));
  }
  if (largest == nullptr) return "";
  words.push_back(
      absl::AsciiStrToLower(absl::StripPrefix(TensorTypeName(largest->data_type), "DT_")));
  return absl::StrJoin(words, " ");
}

std::string Shape::Label(const Costs& costs) const {
  constexpr size_t kLongestName = 24;
  const std::string& name = costs[cost].name;
  const std::string inputs = Inputs();
  return absl::StrCat(name.size() <= kLongestName || type.empty() || inputs.empty() ? name : type,
                      inputs.empty() ? "" : " ", inputs);
}

ShapeId Shapes::Intern(const Operator& op, Costs& costs) {
  Shape shape{.cost = costs.IdOf(CostKind::kOperator, OrUnnamed(op.name)),
              .type = std::string(TypeOf(op)),
              .kind = op.kind,
              .blocks = op.blocks,
              .tensors = op.tensors};
  const auto key = [&] {
    return absl::StrCat(shape.cost, ":", shape.blocks, op.hf32 ? "+" : ":", shape.Signature());
  };
  shape.formula = FormulaOf(shape.type);
  if (shapes_.size() < kMaxShapes || ids_.contains(key())) {
    shape.footprint = FootprintOf(shape.formula, op);
  } else {
    shape.blocks = 0;
    shape.tensors.clear();
  }
  const auto [entry, added] = ids_.try_emplace(key(), shapes_.size());
  if (added) shapes_.push_back(std::move(shape));
  if (op.id >= by_operator_.size()) by_operator_.resize(op.id + 1, kUnset);
  return by_operator_[op.id] = entry->second;
}

void Shapes::AddRun(ShapeId id, double ns) {
  Shape& shape = shapes_[id];
  ++shape.count;
  shape.ns += ns;
  shape.min_ns = std::min(shape.min_ns, ns);
  shape.max_ns = std::max(shape.max_ns, ns);
}

std::vector<const Shape*> Shapes::Ranked() const {
  std::vector<const Shape*> ranked;
  for (const Shape& shape : shapes_) {
    if (shape.count != 0) ranked.push_back(&shape);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Shape::ns);
  return ranked;
}

}  // namespace aclprof::report
