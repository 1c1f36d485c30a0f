// Two ways to say what something usually takes, each in bounded memory and unmoved by outliers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/memory.h"

namespace aclprof {

struct Estimate {
  double ns = 0;
  double tolerance_ns = 0;  // How much more would still be usual, or within the estimate's error.
};

// An even sample of the latest few thousand values, for work that is always the same.
class Likes {
 public:
  static constexpr size_t kKept = 64;

  void Add(double value);

  uint64_t count() const { return count_; }
  size_t bytes() const { return sizeof(float) * values_.capacity(); }
  // These need a value.
  Estimate Usual() const;
  double Quantile(double share) const;
  // The share of the values that are above what is usual.
  double SlowShare() const;

 private:
  void Summarize() const;

  CountedVector<float> values_;
  uint32_t count_ = 0;
  mutable uint32_t changes_ = 0;  // Since the summary.
  mutable float median_ = 0;
  mutable float tolerance_ = 0;
  mutable float slow_share_ = 0;
};

// Time as a function of some measures of the work, whatever its form. An estimate is a resistant
// line through the nearest points, along whichever measure explains them best.
class Fit {
 public:
  using Sizes = std::array<float, 4>;

  void Add(const Sizes& sizes, double ns);
  // Nothing with too few points. A point that equals `sizes` and `own_ns` is no evidence for
  // itself.
  std::optional<Estimate> At(const Sizes& sizes, double own_ns) const;

  size_t bytes() const { return bytes_; }

  struct Point {
    Sizes sizes;
    float ns;
  };

 private:
  // Each scale of work has its own sample, so that rare sizes stay.
  struct Cell {
    int scale;
    uint32_t count = 0;
    CountedVector<Point> points;
  };

  CountedVector<Cell> cells_;  // In order of scale.
  size_t bytes_ = 0;
};

}  // namespace aclprof
