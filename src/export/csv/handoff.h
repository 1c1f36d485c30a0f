#pragma once

#include <functional>
#include <future>
#include <utility>
#include <vector>

namespace aclprof {

// Has items consumed in order on another core, a batch at a time, while the next batch gathers.
template <typename T>
class Handoff {
 public:
  explicit Handoff(std::function<void(const T&)> consume) : consume_(std::move(consume)) {}

  void Add(T&& item) {
    gathering_.push_back(std::move(item));
    if (gathering_.size() < kBatch) return;
    Await();
    gathering_.swap(consuming_);
    done_ = std::async([this] { Consume(consuming_); });
  }

  // Returns once every item has been consumed.
  void Flush() {
    Await();
    Consume(gathering_);
  }

  // Waits only for the batch that is being consumed.
  void Abandon() noexcept { done_ = {}; }

 private:
  static constexpr size_t kBatch = 2048;

  void Consume(std::vector<T>& items) {
    // A copy, since the members share their cache line with what the other core keeps writing.
    const auto consume = consume_;
    for (const T& item : items) consume(item);
    items.clear();
  }

  void Await() {
    if (done_.valid()) done_.get();
  }

  std::function<void(const T&)> consume_;
  std::vector<T> gathering_;
  std::vector<T> consuming_;
  std::future<void> done_;  // Last, so that it is waited for first.
};

}  // namespace aclprof
