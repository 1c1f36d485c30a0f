// The table of chips. Code elsewhere asks a chip's row what it does, never which chip it is.
#pragma once

#include <array>
#include <string_view>

#include "ascend/layout/driver.h"
#include "ascend/samples/sample_channel.h"
#include "records/record_sink.h"

// As the driver and the vendor's files number them.
enum class aclprof::ChipId : uint32_t {
  k910A = 1,
  k310P = 4,
  k910B = 5,
  k310B = 7,
  k950 = 15,
  k950Next = 16
};

namespace aclprof {

// The task scheduler decides the channels and the layouts of the task log and the counters.
enum class Scheduler : uint8_t {
  kHwts,
  kStars,
  kStarsSerial,  // It knows a task by a 32-bit serial number alone, and has ten counters in a core.
};

// Designs of AI Core, as bits. Each has its own events, which metric_table.h lists.
namespace core {
enum Design : uint16_t {
  kNone = 0,
  kA2Cube = 1 << 0,
  kA2Vector = 1 << 1,
  kInference = 1 << 2,  // The 310P's
  kTraining = 1 << 3,   // and the 910A's, each with a cube and a vector unit.
  kEdge = 1 << 4,       // The 310B's.
  kA5Cube = 1 << 5,     // The 950's two.
  kA5Vector = 1 << 6,
};
}  // namespace core

// What to count on the L2 cache's channel. Each figure is a weighted sum of the slots.
struct L2Events {
  std::array<uint16_t, 8> events{};
  std::array<int8_t, 8> requests{};
  std::array<int8_t, 8> hits{};
  std::array<int8_t, 8> victims{};
  uint32_t count = 8;
};

// The periodic samples of memory and links that a chip offers.
struct SystemSampleFacts {
  bool hbm = false;
  bool ddr = false;
  bool llc = false;
  bool pcie = false;
  bool hccs = false;
  bool nic = false;
  bool roce = false;
  bool module_memory = false;
  bool qos = false;
  bool memory_is_hbm = false;  // Otherwise it is DDR, even on a chip that has an HBM channel.
  uint32_t ddr_bits = 128;     // Moved by each counted access.
  uint32_t llc_slices = 4;
  bool pcie_accumulates =
      false;  // Its last record sums up the run. Otherwise records are averaged.
};

struct ChipFacts {
  ChipId id{};
  std::string_view name;
  Scheduler scheduler = Scheduler::kHwts;
  // What to assume where the driver or a file does not say.
  uint32_t counter_khz = 0;
  uint32_t core_mhz = 0;

  core::Design cube = core::kTraining;
  core::Design vector = core::kNone;  // None if a task has one set of counters.
  uint8_t first_vector_core = 0;      // Its id in sampled counters; 0 without vector cores.
  L2Events l2;
  bool rounds_metrics = false;  // See MetricEvaluator::Cores::rounded.

  bool logs_frequency = false;
  bool has_frequency_curve = false;   // The vendor draws it even if it never changes.
  bool aicpu_tasks_in_track = false;  // Their starts and ends are not in the task log.
  bool aicpu_collectives = false;     // Its AI CPU can unfold a collective into tasks.
  SystemSampleFacts samples;

  constexpr bool has_stars() const { return scheduler != Scheduler::kHwts; }
  constexpr bool has_serials() const { return scheduler == Scheduler::kStarsSerial; }
  constexpr size_t counter_slots() const { return has_serials() ? 10 : 8; }
  // Whether one task can hold several operators, or a kernel for each kind of core.
  constexpr bool has_subtasks() const {
    return scheduler == Scheduler::kStars && vector != core::kNone;
  }
  constexpr bool has_vector_cores() const { return first_vector_core != 0; }
};

// clang-format off
inline constexpr L2Events kStarsL2Events = {{0xf6, 0xfb, 0xfc, 0xbf, 0x90, 0x91, 0x9c, 0x9d},
                                            {0, 1, 1}, {0, 0, 0, 0, 1, 1}, {0, 0, 0, 0, 0, 0, 1}};

constexpr ChipFacts Facts950(ChipId id) {
  return {.id = id, .name = "950",
          .scheduler = Scheduler::kStarsSerial, .counter_khz = 1'000'000, .core_mhz = 800,
          .cube = core::kA5Cube, .vector = core::kA5Vector, .first_vector_core = 36,
          .l2 = {{0x00, 0x81, 0x82, 0x83, 0x74, 0x75},
                 {1}, {1, -1, -1, -1, -1, -1}, {0, 0, 0, 0, 1, 1}, 6},
          .samples = {.hbm = true, .llc = true, .pcie = true, .hccs = true, .nic = true,
                      .roce = true, .module_memory = true, .qos = true, .memory_is_hbm = true}};
}

inline constexpr ChipFacts kChips[] = {
    {.id = ChipId::k910B, .name = "910B",  // Atlas A2, and A3 (910_93).
     .scheduler = Scheduler::kStars, .counter_khz = 50'000, .core_mhz = 800,
     .cube = core::kA2Cube, .vector = core::kA2Vector, .first_vector_core = 25,
     .l2 = kStarsL2Events,
     .logs_frequency = true, .has_frequency_curve = true, .aicpu_collectives = true,
     .samples = {.hbm = true, .llc = true, .pcie = true, .hccs = true, .nic = true, .roce = true,
                 .module_memory = true, .qos = true, .memory_is_hbm = true, .llc_slices = 2,
                 .pcie_accumulates = true}},
    {.id = ChipId::k310B, .name = "310B",  // Atlas 200I A2.
     .scheduler = Scheduler::kStars, .counter_khz = 48'000, .core_mhz = 1250,
     .cube = core::kEdge, .first_vector_core = 1, .l2 = kStarsL2Events, .rounds_metrics = true,
     .logs_frequency = true, .has_frequency_curve = true,
     .samples = {.ddr = true, .llc = true, .nic = true, .module_memory = true, .llc_slices = 1}},
    {.id = ChipId::k310P, .name = "310P",
     .scheduler = Scheduler::kHwts, .counter_khz = 38'400, .core_mhz = 1150,
     .cube = core::kInference,
     .l2 = {{0x78, 0x79, 0x77, 0x71, 0x6a, 0x6c, 0x74, 0x62},
            {1, 1}, {0, 0, 0, 0, 1}, {0, 0, 0, 1}},
     .logs_frequency = true,
     .samples = {.hbm = true, .ddr = true, .llc = true, .pcie = true, .hccs = true,
                 .module_memory = true, .ddr_bits = 256}},
    {.id = ChipId::k910A, .name = "910A",
     .scheduler = Scheduler::kHwts, .counter_khz = 100'000, .core_mhz = 800,
     .cube = core::kTraining,
     .l2 = {{0x5b, 0x59, 0x5c, 0x7d, 0x7e, 0x71, 0x79, 0x7c}, {0, 1}, {1}, {0, 0, 1}},
     .aicpu_tasks_in_track = true,
     .samples = {.hbm = true, .ddr = true, .llc = true, .pcie = true, .hccs = true, .nic = true,
                 .roce = true, .module_memory = true, .memory_is_hbm = true, .ddr_bits = 256}},
    Facts950(ChipId::k950),
    Facts950(ChipId::k950Next),
};
// clang-format on

inline constexpr ChipFacts kUnknownChip;

// kUnknownChip if there is no such row.
constexpr const ChipFacts& FactsOf(ChipId id) {
  for (const ChipFacts& chip : kChips) {
    if (chip.id == id) return chip;
  }
  return kUnknownChip;
}

constexpr bool IsKnown(ChipId id) { return !FactsOf(id).name.empty(); }

// For a capture that has lost its description: the most common chip with this scheduler.
constexpr ChipId LikelyChip(Scheduler scheduler) {
  return scheduler == Scheduler::kHwts ? ChipId::k910A : ChipId::k910B;
}

std::string KnownChips();  // "910B (5), 310P (4), ..."

// Fills in what follows from a device's chip and its events.
DeviceInfo WithChipFacts(DeviceInfo device);

inline size_t RecordBytes(driver::Channel channel, const DeviceInfo& device) {
  using enum ChannelId;
  switch (channel) {
    case kTrack:
      return 40;
    case kHwtsLog:
      return 64;
    case kStarsLog:
      return FactsOf(device.chip).has_serials() ? 32 : 64;
    case kL2Cache:
      return 72;
    case kSocPmu:
      return 80;
    case kFftsSamples:
      return FactsOf(device.chip).has_serials() ? 112 : 96;
    case kAicorePmu:
      return device.sample_period_ms != 0 ? 96 : 128;
    case kFftsPmu:
      return 128;
    case kAicpu:
    case kAicpuCustom:
      return 256;
    case kFrequency:
      return 888;
  }
  const SampleChannel* samples = FindSampleChannel(channel);
  return samples != nullptr ? samples->reading_bytes() : 0;
}

}  // namespace aclprof
