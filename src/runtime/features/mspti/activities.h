#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "runtime/engine/engine.h"
#include "runtime/features/mspti/activity_feed.h"

namespace aclprof::mspti {

// Serves one client of mspti's activity interface, through buffers that the client lends. Any
// thread.
class Activities {
 public:
  struct Callbacks {
    void (*request)(uint8_t** buffer, size_t* bytes, size_t* most_records) = nullptr;
    void (*complete)(uint8_t* buffer, size_t bytes, size_t used_bytes) = nullptr;
  };

  explicit Activities(Engine& engine) : engine_(engine) {}

  // Fails with AlreadyExists while there is another subscriber.
  absl::Status Subscribe();
  // Disables every kind, and hands the last buffer back.
  absl::Status Unsubscribe();
  absl::Status SetCallbacks(Callbacks callbacks);

  // Work that has finished is still delivered after its kind is disabled.
  absl::Status Enable(Kind kind, bool enabled);
  // Relaxed: it publishes nothing.
  bool IsEnabled(Kind kind) const {
    return (kinds_.load(std::memory_order_relaxed) & KindBit(kind)) != 0;
  }
  absl::Status EnableDomain(std::string name, bool enabled);

  // Delivers all work that has finished, in a buffer that need not be full.
  absl::Status Flush();
  // The same for what has gathered, this often; 0 is never.
  void SetFlushPeriod(int64_t ns) { flush_period_ns_.store(ns, std::memory_order_relaxed); }

  // At exit, when the client may be gone. It delivers nothing more.
  void Shutdown();

 private:
  struct Loan {
    uint8_t* buffer = nullptr;
    size_t bytes = 0;
    size_t most_records = 0;  // 0 is any number.
    size_t used_bytes = 0;
    size_t records = 0;
  };

  absl::Status CheckOutsideCallbacks() const;
  absl::Status Collect(Kinds kinds);
  void Deliver(bool flushes);
  void HandBack();

  Engine& engine_;
  ActivityFeed feed_;
  std::atomic<Kinds> kinds_ = 0;
  std::atomic<int64_t> flush_period_ns_ = 0;  // Relaxed: it publishes nothing.

  std::mutex mutex_;
  bool subscribed_ = false;
  Registration registration_;
  Ticker ticker_;

  // Held while the client is called. It can be taken under `mutex_`, but not the other way round.
  std::mutex delivery_mutex_;
  std::atomic<std::thread::id> delivering_;  // Relaxed: only that thread can find its own id.
  Callbacks callbacks_;
  Loan loan_;
  int64_t flushed_ns_ = 0;
};

}  // namespace aclprof::mspti
