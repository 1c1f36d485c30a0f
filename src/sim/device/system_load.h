// What a device's memories and links have carried, and what its memory holds.
//
// Memory in use comes from aclrtMalloc, the outputs of loaded models' operators, and a fixed 32 MiB
// of the runtime's; the device's total has 256 MiB more. Each kernel reads its inputs and writes
// its outputs once, and four in five LLC requests hit. Collectives use HCCS within each eight
// devices and RoCE between those groups. The NIC is idle. Bytes are spread evenly over their task's
// time.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "sim/device/work.h"

namespace aclprof::sim {

// In bytes.
struct Traffic {
  enum Path : uint8_t {
    kRead,  // Of the device's memory.
    kWritten,
    kFromHost,
    kToHost,
    kHccsSent,
    kHccsReceived,
    kRoceSent,
    kRoceReceived,
    kPaths,
  };
  std::array<uint64_t, kPaths> bytes{};

  uint64_t& operator[](size_t path) { return bytes[path]; }
  uint64_t operator[](size_t path) const { return bytes[path]; }
};

// `direction` is an aclrtMemcpyKind.
Traffic CopyTraffic(uint64_t bytes, uint16_t direction);

// Who holds memory, by CANN's module ids.
enum class Module : uint32_t { kRuntime = 7, kApplication = 33, kGraphEngine = 45 };

// Used under the engine's lock.
class SystemLoad {
 public:
  // Adds the traffic of a span of work on device `id`, which for a collective is also a peer's.
  template <typename LoadOf>
  static void AddWork(const Span& span, uint32_t id, LoadOf load_of) {
    const Shares shares = SharesOf(span, id);
    load_of(id).Add(shares.own, span.start, span.end);
    if (shares.peer_id != id) load_of(shares.peer_id).Add(shares.peer, span.start, span.end);
  }

  // Spread evenly over its time, in whole numbers, so that samples add up to it exactly.
  void Add(const Traffic& traffic, Nanos start, Nanos end);
  // Since the device was made.
  Traffic TotalAt(Nanos time) const;

  void Hold(Module module, int64_t bytes) { held_[module] += bytes; }
  const std::map<Module, int64_t>& held() const { return held_; }

 private:
  struct Shares {
    Traffic own;
    uint32_t peer_id;
    Traffic peer;
  };
  struct Transfer {
    Traffic traffic;
    Nanos start;
    Nanos end;
  };

  static Shares SharesOf(const Span& span, uint32_t id);

  Traffic finished_;
  std::vector<Transfer> running_;
  std::map<Module, int64_t> held_ = {
      {Module::kRuntime, 32 << 20}, {Module::kApplication, 0}, {Module::kGraphEngine, 0}};
};

}  // namespace aclprof::sim
