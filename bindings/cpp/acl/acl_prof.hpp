// aclprof for C++17: scoped ranges, a capture guard, and subscriptions. See
// docs/reference/c-api.md.
//
// Everything here is inline over the C interface, so it adds nothing to the library's ABI.
#ifndef ACLPROF_ACL_PROF_HPP_
#define ACLPROF_ACL_PROF_HPP_

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "acl/acl_prof_ext.h"
#include "acl/acl_prof_inline.hpp"

namespace aclprofx {

// A call that the library refused. what() is its message.
class Error : public std::runtime_error {
 public:
  explicit Error(aclError code) : std::runtime_error(aclprofxGetLastError()), code_(code) {}
  aclError code() const noexcept { return code_; }

 private:
  aclError code_;
};

inline void Check(aclError result) {
  if (result != ACL_SUCCESS) throw Error(result);
}

namespace detail {

// Gives `use` a stamp with the message, cut between two characters if it is too long. Returns
// false while stamps are off.
template <typename Use>
bool WithStamp(std::string_view message, Use use) noexcept {
  constexpr size_t kMaxBytes = 1024;
  void* stamp = aclprofCreateStamp();
  if (stamp == nullptr) return false;
  size_t size = message.size();
  if (size > kMaxBytes) {
    for (size = kMaxBytes; size > 0 && (message[size] & 0xC0) == 0x80;) --size;
  }
  if (size != 0) aclprofSetStampTraceMessage(stamp, message.data(), static_cast<uint32_t>(size));
  const bool used = use(stamp) == ACL_SUCCESS;
  aclprofDestroyStamp(stamp);
  return used;
}

}  // namespace detail

// ---- Ranges and marks. They never throw, and do nothing while nothing records. ----

inline void Mark(std::string_view message) noexcept { detail::WithStamp(message, aclprofMark); }

// Lasts until the end of its scope, on one thread.
class Range {
 public:
  explicit Range(std::string_view message) noexcept
      : pushed_(detail::WithStamp(message, aclprofPush)) {}
  // With a string literal it makes no call, and costs little more than reading the clock twice.
  template <size_t kBytes, typename = std::enable_if_t<kBytes <= 256>>
  [[gnu::always_inline]] explicit Range(const char (&message)[kBytes]) noexcept
      : pushed_(detail::PushConstant(message)) {}
  // A buffer holds anything after its text.
  template <size_t kBytes>
  explicit Range(char (&message)[kBytes]) noexcept : Range(std::string_view(message)) {}
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  [[gnu::always_inline]] ~Range() {
    if (pushed_ && !detail::TryPop()) aclprofPop();
  }

 private:
  bool pushed_;
};

// A range that can overlap others, be moved, and end on another thread.
class AsyncRange {
 public:
  explicit AsyncRange(std::string_view message) noexcept {
    uint32_t id = 0;
    const auto start = [&](void* stamp) { return aclprofRangeStart(stamp, &id); };
    if (detail::WithStamp(message, start)) id_ = id;
  }
  AsyncRange(AsyncRange&& other) noexcept : id_(std::exchange(other.id_, std::nullopt)) {}
  AsyncRange& operator=(AsyncRange&& other) noexcept {
    if (this != &other) End();
    id_ = std::exchange(other.id_, std::nullopt);
    return *this;
  }
  ~AsyncRange() { End(); }

  void End() noexcept {
    if (const auto id = std::exchange(id_, std::nullopt)) aclprofRangeStop(*id);
  }

 private:
  std::optional<uint32_t> id_;
};

// ---- Steps and requests. They too do nothing while nothing records. ----

// Lasts from its arrival, `waited` ago, until End() or the end of its scope. Any thread.
class Request {
 public:
  explicit Request(std::string id, const std::string& attributes = {},
                   std::chrono::nanoseconds waited = {})
      : id_(std::move(id)) {
    const auto waited_ns = static_cast<uint64_t>(std::max<int64_t>(waited.count(), 0));
    aclprofxRequestBegin(id_.c_str(), attributes.c_str(), waited_ns);
  }
  Request(Request&& other) noexcept : id_(std::exchange(other.id_, {})) {}
  Request& operator=(Request&& other) noexcept {
    if (this != &other) End();
    id_ = std::exchange(other.id_, {});
    return *this;
  }
  ~Request() { End(); }

  // It has just produced this many.
  void Tokens(uint32_t count = 1) const noexcept { aclprofxRequestTokens(id_.c_str(), count); }
  void End() noexcept {
    if (!id_.empty()) aclprofxRequestEnd(id_.c_str());
    id_.clear();
  }

  const std::string& id() const noexcept { return id_; }

 private:
  std::string id_;
};

// One step of the program, until the end of its scope.
class Step {
 public:
  explicit Step(const char* name = nullptr) noexcept
      : begun_(aclprofxStepBegin(name) == ACL_SUCCESS) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() {
    if (begun_) aclprofxStepEnd();
  }

 private:
  bool begun_;
};

// This thread's step takes in so many tokens: of a request, or just as its load.
inline void Serves(const Request& request, uint32_t tokens) noexcept {
  aclprofxStepServes(request.id().c_str(), tokens);
}
inline void Serves(uint32_t tokens) noexcept { aclprofxStepServes(nullptr, tokens); }

// ---- Captures ----

struct CaptureOptions {
  uint64_t flags =
      ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_MSPROFTX;
  aclprofAicoreMetrics metrics = ACL_AICORE_PIPE_UTILIZATION;
  // By default every device, if there is any. An empty list records the host alone.
  std::optional<std::vector<uint32_t>> devices;
};

// Records into a new PROF_* directory under `directory`, until Stop() or the end of its scope.
class Capture {
 public:
  explicit Capture(const std::filesystem::path& directory, const CaptureOptions& options = {}) {
    std::vector<uint32_t> devices = options.devices ? *options.devices : AllDevices();
    const auto count = static_cast<uint32_t>(devices.size());
    const std::unique_ptr<aclprofConfig, decltype(&aclprofDestroyConfig)> config(
        aclprofCreateConfig(devices.data(), count, options.metrics, nullptr, options.flags),
        aclprofDestroyConfig);
    if (config == nullptr) throw Error(ACL_ERROR_INVALID_PARAM);
    Check(aclprofInit(directory.c_str(), directory.native().size()));
    if (const aclError result = aclprofStart(config.get()); result != ACL_SUCCESS) {
      aclprofFinalize();
      throw Error(result);
    }
    path_ = aclprofxGetCapturePath();
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { Finalize(); }

  // Unlike the destructor, reports a capture that could not be completed.
  void Stop() { Check(Finalize()); }

  const std::filesystem::path& path() const noexcept { return path_; }

 private:
  static std::vector<uint32_t> AllDevices() {
    uint32_t count = 0;
    Check(aclprofxGetDeviceCount(&count));
    std::vector<uint32_t> devices(count);
    std::iota(devices.begin(), devices.end(), 0);
    return devices;
  }

  aclError Finalize() noexcept {
    return std::exchange(running_, false) ? aclprofFinalize() : ACL_SUCCESS;
  }

  std::filesystem::path path_;
  bool running_ = true;
};

// ---- Subscriptions ----

// One execution of an operator. Its text stays valid for the life of the process.
struct Operator {
  std::string_view name;
  std::string_view type;
  std::string_view core;
  std::chrono::nanoseconds start;  // On CLOCK_MONOTONIC_RAW.
  std::chrono::nanoseconds duration;
  uint32_t device;
  std::optional<uint32_t> model;
  std::optional<uint32_t> stream;  // A collective has none.
  uint32_t thread;                 // Of the launch.
  uint32_t blocks;
  uint32_t mix_blocks;
  std::vector<aclprofxTensor> tensors;
  // Empty without counters, or if 65,536 later operators have taken their place.
  std::vector<aclprofxMetric> metrics;
};

// The operators of a model or a device, as they finish. One thread can read them while another
// runs the model and then calls Close(); or one thread can run, close, and then read.
class Subscription {
 public:
  enum class Topic { kModel, kDevice };

  Subscription(Topic topic, uint32_t id, aclprofAicoreMetrics metrics = ACL_AICORE_NONE)
      : topic_(topic), id_(id), has_metrics_(metrics != ACL_AICORE_NONE) {
    Check(aclprofGetOpDescSize(&record_size_));
    if (pipe2(ends_->fd, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
    const std::unique_ptr<aclprofSubscribeConfig, decltype(&aclprofDestroySubscribeConfig)> config(
        aclprofCreateSubscribeConfig(1, metrics, &ends_->fd[1]), aclprofDestroySubscribeConfig);
    Check(topic == Topic::kModel ? aclprofModelSubscribe(id, config.get())
                                 : aclprofxDeviceSubscribe(id, config.get()));
  }
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() {
    try {
      Close();
    } catch (const std::exception&) {  // Only Close() can report it.
    }
    // Unless it has closed the write end, the library may still use it.
    if (ends_->fd[1] != -1) static_cast<void>(ends_.release());
  }

  // Ends the subscription. What the device has finished by now can still be read.
  void Close() {
    // A forked child shares the pipe, and must not take its parent's records.
    if (getpid() != process_ || closing_.exchange(true)) return;
    // The library waits only for a reader that keeps up, so read while it writes the rest.
    auto unsubscribed = std::async(std::launch::async, [this] {
      Check(topic_ == Topic::kModel ? aclprofModelUnSubscribe(id_)
                                    : aclprofxDeviceUnSubscribe(id_));
    });
    while (unsubscribed.wait_for(kNoWait) != std::future_status::ready && !at_end_) {
      const std::lock_guard lock(mutex_);
      Receive(kSlice);
    }
    unsubscribed.wait();
    const std::lock_guard lock(mutex_);
    while (Receive(kNoWait)) {
    }
    at_end_ = true;
    unsubscribed.get();
  }

  // Waits for the next operator. Gives nothing once it is closed and all have been read.
  std::optional<Operator> Next() {
    std::optional<Operator> op;
    while (!op && !Done()) op = Next(kSlice);
    return op;
  }

  // Can also give nothing if none has come within the timeout.
  std::optional<Operator> Next(std::chrono::milliseconds timeout) {
    const std::lock_guard lock(mutex_);
    while (HasRecord() || Receive(timeout)) {
      if (!HasRecord()) continue;
      const char* record = &bytes_[std::exchange(taken_, taken_ + record_size_)];
      if (auto op = Decode(record)) return op;
    }
    return std::nullopt;
  }

  // Whether it is closed, and every operator has been read.
  bool Done() {
    const std::lock_guard lock(mutex_);
    return at_end_ && !HasRecord();
  }

  // For a range-based `for`, which calls Next() until that gives nothing.
  class Iterator {
   public:
    explicit Iterator(Subscription* source) : source_(source) {
      if (source != nullptr) ++*this;
    }
    const Operator& operator*() const { return *op_; }
    Iterator& operator++() {
      op_ = source_->Next();
      return *this;
    }
    bool operator!=(const Iterator& end) const { return op_.has_value() != end.op_.has_value(); }

   private:
    Subscription* source_;
    std::optional<Operator> op_;
  };
  Iterator begin() { return Iterator(this); }
  Iterator end() { return Iterator(nullptr); }

 private:
  static constexpr std::chrono::milliseconds kNoWait{0};
  static constexpr std::chrono::milliseconds kSlice{20};

  struct Pipe {
    ~Pipe() {
      for (const int end : fd) {
        if (end != -1) close(end);
      }
    }
    int fd[2] = {-1, -1};
  };

  bool HasRecord() const { return bytes_.size() - taken_ >= record_size_; }

  // Appends what the pipe has, and returns whether there was any.
  bool Receive(std::chrono::milliseconds timeout) {
    pollfd readable{ends_->fd[0], POLLIN, 0};
    const auto ms = static_cast<int>(std::clamp<int64_t>(timeout.count(), 0, INT32_MAX));
    if (at_end_ || poll(&readable, 1, ms) <= 0) return false;
    char block[1 << 14];
    const ssize_t size = read(readable.fd, block, sizeof block);
    if (size == 0) at_end_ = true;
    if (size <= 0) return false;
    bytes_.erase(0, std::exchange(taken_, 0));
    bytes_.append(block, static_cast<size_t>(size));
    return true;
  }

  // Nothing for the record that stands for a whole run of a model.
  std::optional<Operator> Decode(const char* record) const {
    aclprofxOp op{};
    op.size = sizeof op;
    Check(aclprofxGetOp(record, record_size_, 0, &op));
    if (std::string_view(op.name) == "keypoint_op") return std::nullopt;
    const auto if_set = [](uint32_t id) {
      return id == UINT32_MAX ? std::nullopt : std::optional(id);
    };
    return Operator{op.name,
                    op.type,
                    op.core,
                    std::chrono::nanoseconds(op.startNs),
                    std::chrono::nanoseconds(op.durationNs),
                    op.deviceId,
                    if_set(op.modelId),
                    if_set(op.streamId),
                    op.threadId,
                    op.blocks,
                    op.mixBlocks,
                    {op.tensors, op.tensors + op.tensorCount},
                    MetricsOf(record)};
  }

  std::vector<aclprofxMetric> MetricsOf(const char* record) const {
    size_t count = 0;
    if (has_metrics_) aclprofxGetOpMetrics(record, record_size_, 0, nullptr, 0, &count);
    std::vector<aclprofxMetric> metrics(count);
    if (count != 0 &&
        aclprofxGetOpMetrics(record, record_size_, 0, metrics.data(), count, &count) != 0) {
      metrics.clear();
    }
    return metrics;
  }

  const Topic topic_;
  const uint32_t id_;
  const bool has_metrics_;
  const pid_t process_ = getpid();
  size_t record_size_ = 0;
  std::unique_ptr<Pipe> ends_ = std::make_unique<Pipe>();
  std::atomic<bool> closing_{false};
  std::atomic<bool> at_end_{false};  // Set with the mutex held.
  std::mutex mutex_;                 // Guards reading the pipe, and the rest.
  std::string bytes_;
  size_t taken_ = 0;
};

inline Subscription SubscribeToModel(uint32_t id, aclprofAicoreMetrics metrics = ACL_AICORE_NONE) {
  return {Subscription::Topic::kModel, id, metrics};
}

// Every operator that runs on the device, with or without a model.
inline Subscription SubscribeToDevice(uint32_t id, aclprofAicoreMetrics metrics = ACL_AICORE_NONE) {
  return {Subscription::Topic::kDevice, id, metrics};
}

}  // namespace aclprofx

#endif  // ACLPROF_ACL_PROF_HPP_
