// Flat queues. They allocate only to grow, or to shrink once a backlog is over. Any change
// invalidates references into them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/memory.h"

namespace aclprof {

template <typename T>
class Queue {
 public:
  bool empty() const { return head_ == items_.size(); }
  size_t size() const { return items_.size() - head_; }
  T& front() { return items_[head_]; }
  const T& front() const { return items_[head_]; }
  T& back() { return items_.back(); }
  T& operator[](size_t i) { return items_[head_ + i]; }
  std::span<T> items() { return std::span(items_).subspan(head_); }

  template <typename U>
  void Push(U&& item) {
    items_.push_back(std::forward<U>(item));
  }

  void Pop(size_t count = 1) {
    head_ += count;
    // Each item that moves is paid for by two that were popped.
    if (head_ < 2 * size()) return;
    const size_t before = items_.size();
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(head_));
    head_ = 0;
    if (items_.capacity() * sizeof(T) > kKeptBytes && items_.capacity() > 8 * before &&
        !g_keeps_spare_room) {
      items_.shrink_to_fit();
    }
  }

  template <typename Predicate>
  void PopWhile(Predicate predicate) {
    const std::span<T> all = items();
    Pop(std::find_if_not(all.begin(), all.end(), predicate) - all.begin());
  }

  void Erase(std::span<const T> some) {
    const auto first = items_.begin() + (some.data() - items_.data());
    items_.erase(first, first + static_cast<std::ptrdiff_t>(some.size()));
  }

  // Asks about each item once, in order.
  template <typename Predicate>
  void EraseIf(Predicate predicate) {
    const auto first = items_.begin() + static_cast<std::ptrdiff_t>(head_);
    items_.erase(std::remove_if(first, items_.end(), predicate), items_.end());
  }

 private:
  static constexpr size_t kKeptBytes = 512 << 10;

  CountedVector<T> items_;
  size_t head_ = 0;
};

// For items that arrive almost in order of a key. Push any number, call Sort, then read and pop.
// Items with equal keys keep their order.
template <typename T, auto kKey>
class SortedQueue : public Queue<T> {
 public:
  using Key = std::remove_cvref_t<std::invoke_result_t<decltype(kKey), const T&>>;

  template <typename U>
  void Push(U&& item) {
    if (unsorted_ != 0 || (!this->empty() && KeyOf(item) < KeyOf(this->back()))) ++unsorted_;
    Queue<T>::Push(std::forward<U>(item));
  }

  void Sort() {
    if (unsorted_ != 0) MergeTail();
  }

  // The items whose key is at least `key`. Constant time if it is just above the last one asked
  // for.
  std::span<T> From(Key key) {
    const std::span<T> all = this->items();
    const auto below = [key](const T& item) { return KeyOf(item) < key; };
    if (hint_ > all.size() || (hint_ > 0 && !below(all[hint_ - 1]))) hint_ = 0;
    for (int steps = 0; hint_ < all.size() && below(all[hint_]); ++hint_) {
      if (++steps < 4) continue;
      hint_ = std::partition_point(all.begin() + hint_, all.end(), below) - all.begin();
      break;
    }
    return all.subspan(hint_);
  }

  // Both bounds count.
  std::span<T> Between(Key first, Key last) {
    const std::span<T> from = From(first);
    size_t count = 0;
    while (count < from.size() && KeyOf(from[count]) <= last) ++count;
    return from.first(count);
  }

  void PopBelow(Key key) { this->Pop(this->size() - From(key).size()); }

 private:
  static Key KeyOf(const T& item) { return std::invoke(kKey, item); }

  [[gnu::noinline]] void MergeTail() {
    const auto less = [](const T& a, const T& b) { return KeyOf(a) < KeyOf(b); };
    const std::span<T> all = this->items();
    const auto tail = all.end() - static_cast<std::ptrdiff_t>(std::min(unsorted_, all.size()));
    std::stable_sort(tail, all.end(), less);
    if (tail != all.end()) {
      std::inplace_merge(std::upper_bound(all.begin(), tail, *tail, less), tail, all.end(), less);
    }
    unsorted_ = 0;
  }

  size_t unsorted_ = 0;  // How many of the last items are not yet in place.
  size_t hint_ = 0;
};

}  // namespace aclprof
