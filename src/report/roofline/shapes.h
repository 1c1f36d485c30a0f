// Operators by shape.
#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "report/costs.h"
#include "report/roofline/footprint.h"

namespace aclprof::report {

// The runs of one operator with one set of tensors.
struct Shape {
  CostId cost = 0;
  std::string type;
  OperatorKind kind = OperatorKind::kInvalid;
  uint32_t blocks = 0;
  std::vector<Tensor> tensors;
  Formula formula = Formula::kNone;
  std::optional<Footprint> footprint;  // Of one run.

  uint64_t count = 0;
  double ns = 0;
  double min_ns = std::numeric_limits<double>::infinity();
  double max_ns = 0;

  double mean_ns() const { return ns / static_cast<double>(count); }
  bool on_vector_cores() const {
    return kind == OperatorKind::kAiVector || kind == OperatorKind::kMixAiv;
  }
  bool on_cube_cores() const {
    return kind == OperatorKind::kAiCore || kind == OperatorKind::kMixAic;
  }
  // Whether its shapes say how much it does. Integers can be lengths or indices.
  bool HasFixedWork() const;
  // What it has in common with the same work under another name.
  std::string Signature() const;
  std::string Inputs() const;                   // "[32,1024] [1024,10] float16"
  std::string Label(const Costs& costs) const;  // Its name if short, or its type; and its inputs.
};

using ShapeId = uint32_t;

class Shapes {
 public:
  // Past this many, each operator's new shapes are pooled as one without tensors.
  static constexpr size_t kMaxShapes = 100'000;

  // Operator ids start over with each capture.
  void StartCapture() { by_operator_.clear(); }
  ShapeId IdOf(const Operator& op, Costs& costs) {
    const bool known = op.id < by_operator_.size() && by_operator_[op.id] != kUnset;
    return known ? by_operator_[op.id] : Intern(op, costs);
  }
  void AddRun(ShapeId id, double ns);

  const Shape& operator[](ShapeId id) const { return shapes_[id]; }
  // Those that ran, with the most time first.
  std::vector<const Shape*> Ranked() const;

 private:
  ShapeId Intern(const Operator& op, Costs& costs);

  std::deque<Shape> shapes_;
  absl::flat_hash_map<std::string, ShapeId> ids_;
  std::vector<ShapeId> by_operator_;
};

}  // namespace aclprof::report
