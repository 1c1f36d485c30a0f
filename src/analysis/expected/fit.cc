#include "analysis/expected/fit.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace aclprof {
namespace {

constexpr size_t kPointsInCell = 32;
constexpr size_t kFewestNeighbours = 5;
constexpr size_t kMostNeighbours = 15;
constexpr float kNearRatio = 1.3F;

// Reservoir sampling that forgets. It is not random, so equal input gives equal output. Returns
// whether the item was kept.
template <typename T>
bool Offer(CountedVector<T>& kept, size_t most, uint32_t& count, const T& item) {
  constexpr uint32_t kHorizon = 4096;
  if (kept.size() < most) {
    kept.push_back(item);
    ++count;
    return true;
  }
  if (++count == 0) count = kHorizon;
  uint64_t draw = count * 0x9E3779B97F4A7C15;
  draw = (draw ^ draw >> 29) * 0xBF58476D1CE4E5B9 >> 32;
  const size_t slot = draw % std::min(count, kHorizon);
  if (slot < most) kept[slot] = item;
  return slot < most;
}

// The lower of two, since what is wrong with a time is that it is too long. It reorders them.
float QuantileOf(std::span<float> values, double share) {
  const auto at =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// Four standard deviations, judged by the median deviation, and more with few values.
Estimate Centre(std::span<float> values) {
  const float median = QuantileOf(values, 0.5);
  for (float& value : values) value = std::abs(value - median);
  const double doubt = 1 + 4.0 / static_cast<double>(values.size());
  return {median, 4 * 1.4826 * doubt * QuantileOf(values, 0.6)};
}

int ScaleOf(const Fit::Sizes& sizes) {
  double product = 1;
  for (const float size : sizes) product *= 1 + size;
  return std::ilogb(product);
}

// The largest factor by which they differ in any measure.
float RatioBetween(const Fit::Sizes& a, const Fit::Sizes& b) {
  float ratio = 1;
  for (size_t i = 0; i < a.size(); ++i) {
    ratio = std::max(ratio, (1 + std::max(a[i], b[i])) / (1 + std::min(a[i], b[i])));
  }
  return ratio;
}

struct Neighbour {
  float ratio;
  const Fit::Point* point;
};

template <typename Value>
std::span<float> Gather(std::span<const Neighbour> neighbours, std::span<float> room, Value value) {
  std::ranges::transform(neighbours, room.begin(), value, &Neighbour::point);
  return room.first(neighbours.size());
}

// Tukey's: through the medians of the lowest and the highest third. More work never takes less.
float SlopeAlong(size_t axis, std::span<Neighbour> neighbours) {
  const auto x = [axis](const Fit::Point* point) { return point->sizes[axis]; };
  const auto y = [](const Fit::Point* point) { return point->ns; };
  std::ranges::sort(neighbours, {}, [&](const Neighbour& n) { return x(n.point); });
  std::array<float, kMostNeighbours> room;
  const auto rise = [&](auto value) {
    const size_t third = (neighbours.size() + 1) / 3;
    const float low = QuantileOf(Gather(neighbours.first(third), room, value), 0.5);
    return QuantileOf(Gather(neighbours.last(third), room, value), 0.5) - low;
  };
  const float run = rise(x);
  return run > 0 ? std::max(rise(y), 0.0F) / run : 0;
}

Estimate BestLine(std::span<Neighbour> neighbours, const Fit::Sizes& at) {
  std::array<float, kMostNeighbours> room;
  const auto along = [&](size_t axis, float slope) {
    return Centre(Gather(neighbours, room, [&](const Fit::Point* point) {
      return point->ns + slope * (at[axis] - point->sizes[axis]);
    }));
  };
  Estimate best = along(0, 0);
  double to_beat_ns = 0.8 * best.tolerance_ns;  // A slope must earn its place.
  for (size_t axis = 0; axis < at.size() && to_beat_ns > 0; ++axis) {
    const float slope = at[axis] > 0 ? SlopeAlong(axis, neighbours) : 0;
    const Estimate line = slope > 0 ? along(axis, slope) : best;
    if (line.tolerance_ns >= to_beat_ns || line.ns < 0) continue;
    best = line;
    to_beat_ns = line.tolerance_ns;
  }
  return best;
}

}  // namespace

void Likes::Add(double value) {
  changes_ += Offer(values_, kKept, count_, static_cast<float>(value)) ? 1 : 0;
}

void Likes::Summarize() const {
  if (changes_ <= values_.size() / 8) return;
  changes_ = 0;
  std::array<float, kKept> copy;
  std::ranges::copy(values_, copy.begin());
  const Estimate usual = Centre(std::span(copy).first(values_.size()));
  median_ = static_cast<float>(usual.ns);
  tolerance_ = static_cast<float>(usual.tolerance_ns);
  const float slow = median_ + std::max(tolerance_, median_ / 10);
  const auto count = std::ranges::count_if(values_, [=](float value) { return value > slow; });
  slow_share_ = static_cast<float>(count) / static_cast<float>(values_.size());
}

Estimate Likes::Usual() const {
  Summarize();
  return {median_, tolerance_};
}

double Likes::SlowShare() const {
  Summarize();
  return slow_share_;
}

double Likes::Quantile(double share) const {
  std::array<float, kKept> copy;
  std::ranges::copy(values_, copy.begin());
  return QuantileOf(std::span(copy).first(values_.size()), share);
}

void Fit::Add(const Sizes& sizes, double ns) {
  const int scale = ScaleOf(sizes);
  auto cell = std::ranges::lower_bound(cells_, scale, {}, &Cell::scale);
  if (cell == cells_.end() || cell->scale != scale) {
    cell = cells_.insert(cell, Cell{scale});
    bytes_ += sizeof(Cell);
  }
  const size_t capacity = cell->points.capacity();
  Offer(cell->points, kPointsInCell, cell->count, {sizes, static_cast<float>(ns)});
  bytes_ += (cell->points.capacity() - capacity) * sizeof(Point);
}

std::optional<Estimate> Fit::At(const Sizes& sizes, double own_ns) const {
  // The cells from the nearest outwards, until those that could be near have been taken.
  std::array<Neighbour, 6 * kPointsInCell> room;
  size_t count = 0;
  bool skipped_own = false;
  const int scale = ScaleOf(sizes);
  auto above = std::ranges::lower_bound(cells_, scale, {}, &Cell::scale);
  auto below = std::make_reverse_iterator(above);
  while (count + kPointsInCell <= room.size() &&
         (above != cells_.end() || below != cells_.rend())) {
    const bool up = below == cells_.rend() ||
                    (above != cells_.end() && above->scale - scale <= scale - below->scale);
    const Cell& cell = up ? *above++ : *below++;
    if (std::abs(cell.scale - scale) > 1 && count >= 2 * kMostNeighbours) break;
    for (const Point& point : cell.points) {
      const bool own = point.ns == static_cast<float>(own_ns) && point.sizes == sizes;
      if (own && !std::exchange(skipped_own, true)) continue;
      room[count++] = {RatioBetween(point.sizes, sizes), &point};
    }
  }
  if (count < kFewestNeighbours - 1) return std::nullopt;

  std::span<Neighbour> nearest = std::span(room).first(std::min(count, kMostNeighbours));
  std::partial_sort(room.begin(), room.begin() + nearest.size(), room.begin() + count,
                    [](const Neighbour& a, const Neighbour& b) { return a.ratio < b.ratio; });
  while (nearest.size() > kFewestNeighbours && nearest.back().ratio > kNearRatio) {
    nearest = nearest.first(nearest.size() - 1);
  }
  const Neighbour second = nearest[1];
  const bool mostly_far = nearest[nearest.size() / 2].ratio > kNearRatio;
  const double nearest_ns = std::min(nearest[0].point->ns, second.point->ns);
  Estimate estimate = BestLine(nearest, sizes);
  // A third prefill is like the two before it, however many decodes outvote them.
  if (mostly_far) estimate.tolerance_ns += std::max(kNearRatio * nearest_ns - estimate.ns, 0.0);
  // Between this and its neighbours, time can grow as fast as the work, and far from them faster.
  const double growth = second.ratio * std::max(second.ratio / 2, 1.0F);
  estimate.tolerance_ns += std::max<double>(estimate.ns, second.point->ns) * (growth - 1);
  return estimate;
}

}  // namespace aclprof
