#include "report/steps/step_kinds.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"

namespace aclprof::report {
namespace {

int16_t LevelOf(double size) { return static_cast<int16_t>(2 * std::log2(std::max(size, 1.0))); }

uint64_t LabelKey(const StepWork& work) { return work.label + work.step.model; }

struct Level {
  int16_t level;
  const Histogram* ns;
};

struct Class {
  explicit Class(std::span<const Level> levels) {
    double squares = 0;
    for (const Level& one : levels) {
      const auto weight = static_cast<double>(one.ns->count());
      count += weight;
      mean += weight * one.level;
      squares += weight * one.level * one.level;
      mean_ns += one.ns->sum();
    }
    mean /= count;
    mean_ns /= count;
    // The half keeps one common size from being a class of its own.
    deviation = std::sqrt(squares / count - mean * mean + 0.5);
  }

  double Error() const { return count * std::log(deviation / count); }

  double count = 0;
  double mean = 0;
  double deviation = 0;
  double mean_ns = 0;
};

// Kittler and Illingworth's threshold, which copes with classes of very unequal size. Gives the
// first level of the heavy class, if there are clearly two.
std::optional<int16_t> Threshold(std::span<const Level> levels) {
  std::optional<int16_t> best;
  double least_error = INFINITY;
  for (size_t cut = 1; cut < levels.size(); ++cut) {
    const Class light(levels.first(cut));
    const Class heavy(levels.subspan(cut));
    const double error = light.Error() + heavy.Error();
    const bool apart = heavy.mean - light.mean >= 1.5 * (light.deviation + heavy.deviation) &&
                       heavy.mean_ns >= 1.5 * light.mean_ns;
    if (!apart || error >= least_error) continue;
    least_error = error;
    best = static_cast<int16_t>((levels[cut - 1].level + levels[cut].level + 1) / 2);
  }
  return best;
}

}  // namespace

StepKinds::Cell StepKinds::Add(const StepWork& work, const std::string& name, double size,
                               const Footprint& footprint) {
  const auto known = label_numbers_.find(LabelKey(work));
  const auto label =
      static_cast<uint16_t>(known != label_numbers_.end() ? known->second : label_numbers_.size());
  if (label == labels_.size()) labels_.push_back(label < kMaxLabels ? name : "(other names)");
  if (label < kMaxLabels) label_numbers_.try_emplace(LabelKey(work), label);

  const bool has_rows = std::ranges::any_of(work.operators, &OperatorWork::has_shapes);
  unit_ = std::max(
      {unit_, has_rows ? Unit::kRows : unit_, work.load.tokens != 0 ? Unit::kTokens : unit_});
  // A step without work is a kind of its own.
  const Cell cell{label, work.phase, work.is_empty ? int16_t{-1} : LevelOf(size)};
  Steps& steps = cells_[cell];
  steps.ns.Add(work.ns());
  steps.work.Add(footprint);
  steps.least_size = std::min(steps.least_size, size);
  steps.most_size = std::max(steps.most_size, size);
  return cell;
}

void StepKinds::AddKind(Cell first, Cell last, const char* word) {
  Kind kind{.first = first, .last = last};
  for (auto cell = cells_.lower_bound(first); cell != cells_.upper_bound(last); ++cell) {
    kind.ns.Merge(cell->second.ns);
    kind.work.Add(cell->second.work);
    kind.least_size = std::min(kind.least_size, cell->second.least_size);
    kind.most_size = std::max(kind.most_size, cell->second.most_size);
  }
  if (kind.ns.count() == 0) return;
  const std::string& label = labels_[first.label];
  if (word == nullptr || label == word) {
    kind.name = label.empty() ? "step" : label;
  } else {
    kind.name = labels_.size() == 1 || label.empty() ? word : absl::StrCat(label, ", ", word);
  }
  kinds_.push_back(std::move(kind));
}

void StepKinds::Sort(bool attends) {
  for (size_t number = 0; number < labels_.size(); ++number) {
    const auto label = static_cast<uint16_t>(number);
    const auto add = [&](Phase phase, int first, int last, const char* word) {
      AddKind({label, phase, static_cast<int16_t>(first)},
              {label, phase, static_cast<int16_t>(last)}, word);
    };
    add(Phase::kUnknown, -1, -1, "without work");
    add(Phase::kDecode, 0, INT16_MAX, "decode");
    add(Phase::kPrefill, 0, INT16_MAX, "prefill");
    std::vector<Level> levels;
    for (const auto& [cell, steps] : cells_) {
      if (cell.label != label || cell.phase != Phase::kUnknown || cell.level < 0) continue;
      levels.push_back({cell.level, &steps.ns});
    }
    if (const std::optional<int16_t> threshold = Threshold(levels)) {
      add(Phase::kUnknown, 0, *threshold - 1, attends ? "decode" : "light");
      add(Phase::kUnknown, *threshold, INT16_MAX, attends ? "prefill" : "heavy");
    } else {
      add(Phase::kUnknown, 0, INT16_MAX, nullptr);
    }
  }
  std::ranges::stable_sort(kinds_, std::greater(),
                           [](const Kind& kind) { return kind.ns.count(); });
}

bool StepKinds::varied() const {
  // A time varies more than a count does, for the same work.
  const double most_ratio = unit_ == Unit::kNanoseconds ? 2 : 1.25;
  size_t working = 0;
  for (const Kind& kind : kinds_) {
    if (kind.first.level < 0) continue;
    if (++working > 1 || kind.most_size > most_ratio * kind.least_size) return true;
  }
  return false;
}

std::optional<size_t> StepKinds::KindOf(Cell cell) const {
  const auto kind = std::ranges::find_if(
      kinds_, [&](const Kind& one) { return one.first <= cell && cell <= one.last; });
  return kind == kinds_.end() ? std::nullopt : std::optional<size_t>(kind - kinds_.begin());
}

std::optional<size_t> StepKinds::KindOf(const StepWork& work) const {
  const auto label = label_numbers_.find(LabelKey(work));
  if (label == label_numbers_.end() || work.is_empty) return std::nullopt;
  return KindOf({label->second, work.phase, LevelOf(work.size)});
}

}  // namespace aclprof::report
