// Every metric group of every chip. Starting a device, decoding, the exports and docs/metrics.md
// all follow from this table; use it through ascend/metric_groups.h.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "ascend/chips.h"
#include "records/metrics.h"

namespace aclprof::metric_table {

using Events = std::array<uint16_t, kCounterSlots>;  // In slot order, padded with zeros.

// The designs of core that have a group, or show a row.
using Where = uint16_t;
inline constexpr Where kAic = core::kA2Cube, kAiv = core::kA2Vector, kA2 = kAic | kAiv;
inline constexpr Where kOld = core::kInference | core::kTraining, kEdge = core::kEdge;
inline constexpr Where kOne = kOld | kEdge;  // Those whose tasks have one set of counters.
inline constexpr Where kAll = kA2 | kOne;

enum class Kind : uint8_t {
  kCount,        // The weighted sum of the terms.
  kKilobytes,    // Likewise.
  kRatio,        // That sum over the cycles.
  kPipe,         // Two columns: the pipe's time, and its ratio.
  kBandwidth,    // The weight is bits per event.
  kQuotient,     // The first term over the second.
  kMemoryBound,  // The first term over the larger of the second and the sum of the rest.
};

struct Term {
  uint16_t event = 0;
  double weight = 1;
};

struct Row {
  std::string_view name;
  Kind kind;
  Where where;
  std::array<Term, 5> terms;
  // The vendor has three tables of bits per event. These are set where they differ from the weight.
  double one_side_bits = 0;
  double sample_bits = 0;
};

struct Group {
  uint32_t value;
  std::string_view name;
  Where where;
  Events events;
  std::span<const Row> rows;
  Events a2_cube_events{};  // If they are not `events`.
  bool cube_utilization = false;
};

using enum Kind;

// clang-format off
inline constexpr Row kArithmetic[] = {
    {"mac_fp16_ratio",  kRatio, kAic | kOne, {{{0x49}}}},
    {"mac_int8_ratio",  kRatio, kAic | kOne, {{{0x4a}}}},
    {"vec_fp32_ratio",  kRatio, kAiv | kOne, {{{0x4b}}}},
    {"vec_fp16_ratio",  kRatio, kAiv | kOne, {{{0x4c}, {0x4d}}}},
    {"vec_int32_ratio", kRatio, kAiv | kOne, {{{0x4e}}}},
    {"vec_misc_ratio",  kRatio, kAiv | kOne, {{{0x4f}}}},
    {"cube_fops",       kCount, kAic | kOne, {{{0x49, 8192}, {0x4a, 16384}}}},
    {"vector_fops",     kCount, kAiv | core::kTraining | kEdge,
     {{{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}}}},
    {"vector_fops",     kCount, core::kInference,
     {{{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 16}, {0x4f, 16}}}},
};

inline constexpr Row kPipes[] = {
    {"vec",              kPipe,        kAiv | kOne, {{{0x8}}}},
    {"mac",              kPipe,        kAic,        {{{0x416}, {0x417}}}},
    {"mac",              kPipe,        kOne,        {{{0xa}}}},
    {"mac",              kPipe,        kAic | kEdge, {{{0x49}, {0x4a}}}},
    {"scalar",           kPipe,        kAll,        {{{0x9}}}},
    {"mte1",             kPipe,        kAic | kEdge, {{{0x302}}}},
    {"mte1",             kPipe,        kOne,        {{{0xb}}}},
    {"mte2",             kPipe,        kAll,        {{{0xc}}}},
    {"mte3",             kPipe,        kAiv | kOne, {{{0xd}}}},
    {"fixpipe",          kPipe,        kAic | kEdge, {{{0x303}}}},
    {"icache_miss_rate", kQuotient,    kAll,        {{{0x55}, {0x54}}}},
    {"memory_bound",     kMemoryBound, kOne,        {{{0xc}, {0xa}, {0x8}}}},
};

inline constexpr Row kPipeExecution[] = {
    {"vec_exe",      kPipe,        kEdge, {{{0x12c}}}},
    {"mac_exe",      kPipe,        kEdge, {{{0x49}, {0x4a}}}},
    {"scalar_exe",   kPipe,        kEdge, {{{0x9}}}},
    {"mte1_exe",     kPipe,        kEdge, {{{0x302}}}},
    {"mte2_exe",     kPipe,        kEdge, {{{0xc}}}},
    {"mte3_exe",     kPipe,        kEdge, {{{0xd}}}},
    {"fixpipe_exe",  kPipe,        kEdge, {{{0x303}}}},
    {"memory_bound", kMemoryBound, kEdge, {{{0xc}, {0x12c}, {0x49}, {0x4a}}}},
};

inline constexpr Row kMemory[] = {
    {"ub_read_bw",        kBandwidth, kAiv | kOne, {{{0x15, 1024}}}},
    {"ub_write_bw",       kBandwidth, kAiv | kOne, {{{0x16, 1024}}}},
    {"l1_read_bw",        kBandwidth, kAic | kOne, {{{0x31, 4096}}}},
    {"l1_write_bw",       kBandwidth, kAic | kOne, {{{0x32, 1024}}}, 2048},
    {"l2_read_bw",        kBandwidth, kOld,        {{{0xf, 2048}}}},
    {"l2_write_bw",       kBandwidth, kOld,        {{{0x10, 2048}}}},
    {"main_mem_read_bw",  kBandwidth, kAll,        {{{0x12, 64}}}, 0, 2048},
    {"main_mem_write_bw", kBandwidth, kAll,        {{{0x13, 64}}}, 0, 2048},
    {"l2_read_bw",        kBandwidth, kA2,         {{{0xf, 2048}}}},
    {"l2_write_bw",       kBandwidth, kA2,         {{{0x10, 2048}}}},
};

inline constexpr Row kMemoryL0[] = {
    {"l0a_read_bw",       kBandwidth, kAic | kOne, {{{0x1b, 4096}}}},
    {"l0a_write_bw",      kBandwidth, kAic | kOne, {{{0x1c, 4096}}}},
    {"l0b_read_bw",       kBandwidth, kAic | kOne, {{{0x21, 4096}}}, 2048},
    {"l0b_write_bw",      kBandwidth, kAic | kOne, {{{0x22, 2048}}}},
    {"l0c_read_bw",       kBandwidth, kAiv | kOne, {{{0x27, 2048}}}},
    {"l0c_write_bw",      kBandwidth, kAiv | kOne, {{{0x29, 2048}}}},
    {"l0c_read_bw_cube",  kBandwidth, kAic | kOne, {{{0x28, 8192}}}, 2048},
    {"l0c_write_bw_cube", kBandwidth, kAic | kOne, {{{0x2a, 8192}}}, 2048},
};

inline constexpr Row kConflicts[] = {
    {"vec_bankgroup_cflt_ratio", kRatio, kAiv | kOne, {{{0x64}}}},
    {"vec_bank_cflt_ratio",      kRatio, kAiv | kOne, {{{0x65}}}},
    {"vec_resc_cflt_ratio",      kRatio, kAiv | kOne, {{{0x66}}}},
};

inline constexpr Row kMemoryUb[] = {
    {"ub_read_bw_mte",     kBandwidth, kOld,        {{{0x3d, 128}}}, 0, 1024},
    {"ub_write_bw_mte",    kBandwidth, kOld,        {{{0x3e, 128}}}, 0, 1024},
    {"ub_read_bw_vector",  kBandwidth, kEdge,       {{{0x17f, 256}, {0x180, 256}}}, 0, 4096},
    {"ub_write_bw_vector", kBandwidth, kEdge,       {{{0x191, 256}}}, 0, 2048},
    {"ub_read_bw_vector",  kBandwidth, kAiv | kOne, {{{0x43, 256}}}, 0, 4096},
    {"ub_write_bw_vector", kBandwidth, kAiv | kOne, {{{0x44, 256}}}, 0, 2048},
    {"ub_read_bw_scalar",  kBandwidth, kAll,        {{{0x37, 128}}}, 0, 8192},
    {"ub_write_bw_scalar", kBandwidth, kAll,        {{{0x38, 128}}}, 0, 8192},
};

inline constexpr Row kL2Cache[] = {
    {"write_cache_hit",             kCount, kA2 | kEdge, {{{0x500}}}},
    {"write_cache_miss_allocate",   kCount, kA2 | kEdge, {{{0x502}}}},
    {"r0_read_cache_hit",           kCount, kA2 | kEdge, {{{0x504}}}},
    {"r0_read_cache_miss_allocate", kCount, kA2 | kEdge, {{{0x506}}}},
    {"r1_read_cache_hit",           kCount, kA2 | kEdge, {{{0x508}}}},
    {"r1_read_cache_miss_allocate", kCount, kA2 | kEdge, {{{0x50a}}}},
};

inline constexpr Row kMemoryAccess[] = {
    {"read_main_memory_datas",  kKilobytes, kA2, {{{0x50d, 0.125}, {0x50e, 0.125}}}},
    {"write_main_memory_datas", kKilobytes, kA2, {{{0x50c, 0.125}}}},
    {"GM_to_L1_datas",          kKilobytes, kA2, {{{0x32, 0.25}, {0x206, -0.25}}}},
    {"L0C_to_L1_datas",         kKilobytes, kA2, {{{0x206, 0.125}}}},
    {"L0C_to_GM_datas",         kKilobytes, kA2, {{{0x20c, 0.125}, {0x206, -0.125}}}},
    {"GM_to_UB_datas",          kKilobytes, kA2, {{{0x3e, 0.125}}}},
    {"UB_to_GM_datas",          kKilobytes, kA2, {{{0x3d, 0.125}}}},
};

// The 310B has these columns, but no values for them.
inline constexpr std::string_view kBlankOnEdge[] = {
    "vec", "ub_read_bw", "ub_write_bw", "l0c_write_bw", "vec_fp32_ratio", "vec_fp16_ratio",
    "vec_int32_ratio", "vec_misc_ratio", "vec_bankgroup_cflt_ratio", "vec_bank_cflt_ratio",
    "vec_resc_cflt_ratio"};

inline constexpr Group kGroups[] = {
    {0, "ArithmeticUtilization", kAll, {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}, kArithmetic},
    {1, "PipeUtilization",       kAll, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}, kPipes,
     {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}, true},
    {2, "Memory",                kAll, {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}, kMemory},
    {3, "MemoryL0",              kAll, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, kMemoryL0},
    {4, "ResourceConflictRatio", kAll, {0x64, 0x65, 0x66}, kConflicts},
    {5, "MemoryUB",              kEdge, {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}, kMemoryUb},
    {5, "MemoryUB",              kA2 | kOld,
     {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44}, kMemoryUb},
    {6, "L2Cache",               kA2 | kEdge, {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}, kL2Cache},
    {7, "PipelineExecuteUtilization", kEdge, {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303},
     kPipeExecution},
    {8, "MemoryAccess",          kA2,  {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e},
     kMemoryAccess},
};
// clang-format on

}  // namespace aclprof::metric_table
