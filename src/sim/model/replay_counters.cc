#include "sim/model/replay_counters.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

// How a column's value follows from its event's count.
enum class Unit {
  kTime,       // The count's share of the cycles, times the total time.
  kRatio,      // That share.
  kBandwidth,  // GiB/s, at `weight` bits an event.
  kCount,      // One for every `weight` events.
};

struct MetricColumn {
  const char* name;  // Without its prefix.
  Unit unit;
  uint32_t event;
  double weight = 1;
  uint32_t cube_event = 0;  // If Atlas A2's cube cores count another event.
};

// Later entries win, so a pipe's time replaces its coarser ratio.
constexpr MetricColumn kMetricColumns[] = {
    {"vec_ratio", Unit::kRatio, 0x8},
    {"mac_ratio", Unit::kRatio, 0xa, 1, 0x416},
    {"scalar_ratio", Unit::kRatio, 0x9},
    {"mte1_ratio", Unit::kRatio, 0xb, 1, 0x302},
    {"mte2_ratio", Unit::kRatio, 0xc},
    {"mte3_ratio", Unit::kRatio, 0xd},
    {"fixpipe_ratio", Unit::kRatio, 0x303},
    {"vec_time(us)", Unit::kTime, 0x8},
    {"mac_time(us)", Unit::kTime, 0xa, 1, 0x416},
    {"scalar_time(us)", Unit::kTime, 0x9},
    {"mte1_time(us)", Unit::kTime, 0xb, 1, 0x302},
    {"mte2_time(us)", Unit::kTime, 0xc},
    {"mte3_time(us)", Unit::kTime, 0xd},
    {"fixpipe_time(us)", Unit::kTime, 0x303},
    {"mac_fp16_ratio", Unit::kRatio, 0x49},
    {"mac_int8_ratio", Unit::kRatio, 0x4a},
    {"vec_fp32_ratio", Unit::kRatio, 0x4b},
    {"vec_fp16_ratio", Unit::kRatio, 0x4c},
    {"vec_int32_ratio", Unit::kRatio, 0x4e},
    {"vec_misc_ratio", Unit::kRatio, 0x4f},
    {"vec_bankgroup_cflt_ratio", Unit::kRatio, 0x64},
    {"vec_bank_cflt_ratio", Unit::kRatio, 0x65},
    {"vec_resc_cflt_ratio", Unit::kRatio, 0x66},
    {"ub_read_bw(gb/s)", Unit::kBandwidth, 0x15, 1024},
    {"ub_write_bw(gb/s)", Unit::kBandwidth, 0x16, 1024},
    {"l1_read_bw(gb/s)", Unit::kBandwidth, 0x31, 4096},
    {"l1_write_bw(gb/s)", Unit::kBandwidth, 0x32, 1024},
    {"main_mem_read_bw(gb/s)", Unit::kBandwidth, 0x12, 64},
    {"main_mem_write_bw(gb/s)", Unit::kBandwidth, 0x13, 64},
    {"l2_read_bw(gb/s)", Unit::kBandwidth, 0xf, 2048},
    {"l2_write_bw(gb/s)", Unit::kBandwidth, 0x10, 2048},
    {"l0a_read_bw(gb/s)", Unit::kBandwidth, 0x1b, 4096},
    {"l0a_write_bw(gb/s)", Unit::kBandwidth, 0x1c, 4096},
    {"l0b_read_bw(gb/s)", Unit::kBandwidth, 0x21, 4096},
    {"l0b_write_bw(gb/s)", Unit::kBandwidth, 0x22, 2048},
    {"l0c_read_bw(gb/s)", Unit::kBandwidth, 0x27, 2048},
    {"l0c_write_bw(gb/s)", Unit::kBandwidth, 0x29, 2048},
    {"l0c_read_bw_cube(gb/s)", Unit::kBandwidth, 0x28, 8192},
    {"l0c_write_bw_cube(gb/s)", Unit::kBandwidth, 0x2a, 8192},
    {"ub_read_bw_vector(gb/s)", Unit::kBandwidth, 0x43, 256},
    {"ub_write_bw_vector(gb/s)", Unit::kBandwidth, 0x44, 256},
    {"ub_read_bw_scalar(gb/s)", Unit::kBandwidth, 0x37, 128},
    {"ub_write_bw_scalar(gb/s)", Unit::kBandwidth, 0x38, 128},
    {"write_cache_hit", Unit::kCount, 0x500},
    {"write_cache_miss_allocate", Unit::kCount, 0x502},
    {"r0_read_cache_hit", Unit::kCount, 0x504},
    {"r0_read_cache_miss_allocate", Unit::kCount, 0x506},
    {"r1_read_cache_hit", Unit::kCount, 0x508},
    {"r1_read_cache_miss_allocate", Unit::kCount, 0x50a},
    {"read_main_memory_datas(kb)", Unit::kCount, 0x50d, 8},
    {"write_main_memory_datas(kb)", Unit::kCount, 0x50c, 8},
    {"gm_to_l1_datas(kb)", Unit::kCount, 0x32, 4},
    {"l0c_to_l1_datas(kb)", Unit::kCount, 0x206, 8},
    {"l0c_to_gm_datas(kb)", Unit::kCount, 0x20c, 8},
    {"gm_to_ub_datas(kb)", Unit::kCount, 0x3e, 8},
    {"ub_to_gm_datas(kb)", Unit::kCount, 0x3d, 8},
    {"icache_miss_rate", Unit::kCount, 0x55, 100'000},
};

// A negative count wraps around. Only a difference can be one, and Complete() adds it back.
uint64_t Whole(long double count) { return std::llround(std::clamp(count, -1e18L, 1e18L)); }

// Fills in what the columns give only as a sum, a difference or a rate.
void Complete(std::map<uint32_t, uint64_t>& events) {
  if (events.contains(0x55)) events[0x54] = 100'000;
  if (events.contains(0x416)) events[0x417] = 0;
  if (events.contains(0x4c)) events[0x4d] = 0;
  if (events.contains(0x50d)) events[0x50e] = 0;
  if (events.contains(0x206)) {
    const uint64_t shared = events[0x206];
    events[0x32] += shared;
    events[0x20c] += shared;
  }
}

absl::Status RecoverSide(const OperatorCsv& row, const std::string& prefix,
                         std::string_view time_column, uint32_t mhz, pb::Counters& counters) {
  ASSIGN_OR_RETURN(const auto cycles, row.Number({prefix + "total_cycles"}));
  ASSIGN_OR_RETURN(const auto time, row.Number({time_column}));
  if (!cycles) return absl::OkStatus();
  if (*cycles < 0) return absl::InvalidArgumentError("its total cycles are negative");
  counters.set_cycles(Whole(*cycles));
  if (*cycles == 0) return absl::OkStatus();
  std::map<uint32_t, uint64_t> events;
  for (const MetricColumn& column : kMetricColumns) {
    ASSIGN_OR_RETURN(const auto value, row.Number({prefix + column.name}));
    if (!value || (column.unit == Unit::kTime && time.value_or(0) == 0)) continue;
    const long double per_unit = column.unit == Unit::kTime    ? *cycles / time.value_or(1)
                                 : column.unit == Unit::kRatio ? *cycles
                                 : column.unit == Unit::kBandwidth
                                     ? *cycles / (mhz * 1e6L) * 0x1p33L / column.weight
                                     : column.weight;
    events[column.event] = Whole(*value * per_unit);
    if (column.cube_event != 0) events[column.cube_event] = Whole(*value * per_unit);
  }
  // Where all cube operations are fp16, their number is more exact than their ratio.
  ASSIGN_OR_RETURN(const auto operations, row.Number({prefix + "cube_fops"}));
  if (operations && events.contains(0x4a) && events[0x4a] == 0) {
    events[0x49] = Whole(*operations / 8192);
  }
  Complete(events);
  for (const auto& [event, count] : events) {
    pb::EventCount& entry = *counters.add_events();
    entry.set_key(event);
    entry.set_value(count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RecoverCounters(const OperatorCsv& row, uint32_t mhz, pb::Kernel& kernel) {
  if (row.HasColumn({"total_cycles"})) {  // From a chip with one kind of core.
    const bool vector = kernel.core() == pb::Kernel::AI_VECTOR_CORE;
    return RecoverSide(row, "", "aicore_time(us)", mhz,
                       vector ? *kernel.mutable_vector() : *kernel.mutable_cube());
  }
  RETURN_IF_ERROR(RecoverSide(row, "aic_", "aicore_time(us)", mhz, *kernel.mutable_cube()));
  return RecoverSide(row, "aiv_", "aiv_time(us)", mhz, *kernel.mutable_vector());
}

}  // namespace aclprof::sim
