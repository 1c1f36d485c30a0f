// Periodic samples of a device's memory and links.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aclprof {

// What to sample, in samples a second. 0 is off.
struct SampleRequest {
  uint32_t memory_hz = 0;        // Memory in use, HBM, DDR and the last-level cache.
  uint32_t network_hz = 0;       // NIC and RoCE.
  uint32_t interconnect_hz = 0;  // PCIe and HCCS.
  bool llc_writes = false;       // The cache counts either reads or writes.

  // Widens this to serve `other` too.
  void Include(const SampleRequest& other) {
    memory_hz = std::max(memory_hz, other.memory_hz);
    network_hz = std::max(network_hz, other.network_hz);
    interconnect_hz = std::max(interconnect_hz, other.interconnect_hz);
    llc_writes |= other.llc_writes && other.memory_hz != 0;
  }
};

// Each says what tells its instances apart, and which of Sample's fields index its values.
enum class Series : uint8_t {
  kApplicationMemory,  // MemoryField. What this process holds.
  kDeviceMemory,       // MemoryField. What everyone on the device holds.
  kModuleMemory,       // By software module. One value: bytes, or -1 if its count went below zero.
  kHbmRead,            // By memory stack. One value: the bytes of the interval.
  kHbmWrite,           // The same.
  kDdr,                // DdrField.
  kLlcRead,            // By slice of the last-level cache. LlcField.
  kLlcWrite,           // The same. A device samples one of the two.
  kPcie,               // PcieField.
  kHccs,               // LinkField.
  kNic,                // By function. NetworkField.
  kRoce,               // The same.
};

struct Sample {
  // In bytes.
  enum MemoryField : uint8_t { kDdrBytes, kHbmBytes };
  // The bytes of the interval.
  enum DdrField : uint8_t { kReadBytes, kWrittenBytes };
  enum LinkField : uint8_t { kSentBytes, kReceivedBytes };
  // The hit rate is from 0 to 1, and the bytes are those of the interval.
  enum LlcField : uint8_t { kHitRate, kLlcBytes };
  // Each is the first of three values, to which kMin, kMax or kMean is added. They are in bytes
  // per microsecond, and the latency in nanoseconds. Without traffic the minimum is kNoTraffic.
  enum PcieField : uint8_t {
    kSentPosted = 0,
    kSentNonPosted = 3,
    kSentCompletion = 6,
    kNonPostedLatency = 9,
    kReceivedPosted = 12,
    kReceivedNonPosted = 15,
    kReceivedCompletion = 18,
  };
  static constexpr size_t kMin = 0, kMax = 1, kMean = 2;
  static constexpr double kNoTraffic = 0xFFFFF;
  // kReceived and kSent are each the first of six values, to which one of the offsets is added.
  enum NetworkField : uint8_t { kLinkMegabits = 0, kReceived = 1, kSent = 7 };
  static constexpr size_t kPacketRate = 0, kByteRate = 1;  // Per second.
  static constexpr size_t kPackets = 2, kBytes = 3, kErrors = 4, kDropped = 5;

  uint32_t device = 0;
  Series series = Series::kApplicationMemory;
  uint32_t instance = 0;
  std::string_view instance_name;  // Of a module: "RUNTIME". It lasts as long as the process.
  int64_t host_ns = 0;
  // Since the instance's previous sample, on the device's clock. It is 0 for levels, such as memory
  // in use, and where the start of the interval is unknown.
  int64_t interval_ns = 0;
  std::array<double, 21> values{};

  // An amount of the interval as a rate, or 0 without an interval.
  double PerSecond(size_t field = 0) const {
    return interval_ns > 0 ? values[field] * 1e9 / static_cast<double>(interval_ns) : 0;
  }
};

}  // namespace aclprof
