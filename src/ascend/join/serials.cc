#include "ascend/join/serials.h"

#include <algorithm>
#include <utility>

namespace aclprof {

void Serials::AddEager(uint32_t serial, uint16_t stream) {
  if (!first_) {
    eager_.resize(kRemembered);
    first_ = latest_ = serial;
  }
  const int64_t number = Number(serial);
  first_ = std::min(*first_, number);
  latest_ = std::max(latest_, number);
  eager_[serial % kRemembered] = {LapOf(serial), stream};
}

void Serials::AddGraph(uint32_t serial, uint16_t stream) {
  if (graphs_.size() == kRemembered) old_graphs_ = std::exchange(graphs_, {});
  graphs_[serial] = stream;
}

std::optional<uint16_t> Serials::StreamOf(uint32_t serial) {
  const Slot slot = first_ ? eager_[serial % kRemembered] : Slot{};
  if (slot.lap == LapOf(serial)) return slot.stream;
  if (const auto found = graphs_.find(serial); found != graphs_.end()) return found->second;
  const auto old = old_graphs_.extract(serial);
  if (old.empty()) return std::nullopt;
  AddGraph(serial, old.mapped());
  return old.mapped();
}

bool Serials::TakeBeforeFirst(uint32_t serial) {
  return first_ && Number(serial) < *first_ && before_first_.size() < kRemembered &&
         before_first_.insert(serial).second;
}

}  // namespace aclprof
