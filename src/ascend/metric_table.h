// Every metric group of every chip. Starting a device, decoding, the exports and
// docs/reference/metrics.csv all follow from this table; use it through ascend/metric_groups.h.
//
// The vendor's quirks are kept:
// - In time-based sampling it uses other numbers of bits for each event.
// - On the 310B and the 950, a task's time is rounded to 0.01 us. The 310B's memory_bound divides
//   ratios of three decimals, and is 0 if both divisors are.
// - A division by zero gives 0, except that memory_bound is N/A elsewhere if either divisor is 0.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "ascend/chips.h"

namespace aclprof::metric_table {

using Events = std::array<uint16_t, 10>;  // In slot order, padded with zeros.

// The designs of core that have a group, or show a row.
using Where = uint16_t;
inline constexpr Where kAic = core::kA2Cube, kAiv = core::kA2Vector, kA2 = kAic | kAiv;
inline constexpr Where kOld = core::kInference | core::kTraining, kEdge = core::kEdge;
inline constexpr Where kOne = kOld | kEdge;  // Those whose tasks have one set of counters.
inline constexpr Where kAll = kA2 | kOne;    // But the 950, whose events are all different.
inline constexpr Where kAic5 = core::kA5Cube, kAiv5 = core::kA5Vector, kA5 = kAic5 | kAiv5;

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

inline constexpr Row kArithmetic5[] = {
    {"mac_fp16_ratio", kRatio, kAic5, {{{0x323}}}},
    {"mac_int8_ratio", kRatio, kAic5, {{{0x324}}}},
    {"cube_fops",      kCount, kAic5, {{{0x323, 8192}, {0x324, 16384}}}},
};

inline constexpr Row kPipes5[] = {
    {"vec",              kPipe,     kAiv5, {{{0x501}}}},
    {"mac",              kPipe,     kAic5, {{{0x301}}}},
    {"scalar",           kPipe,     kA5,   {{{0x1}}}},
    {"mte1",             kPipe,     kAic5, {{{0x701}}}},
    {"mte2",             kPipe,     kA5,   {{{0x202}}}},
    {"mte3",             kPipe,     kA5,   {{{0x203}}}},
    {"fixpipe",          kPipe,     kAic5, {{{0x714}}}},
    {"icache_miss_rate", kQuotient, kA5,   {{{0x35}, {0x34}}}},
};

// The vendor's parser knows main memory by 0x400 and 0x401, and its collector by 0x422 and 0x423.
inline constexpr Row kMemory5[] = {
    {"ub_read_bw",        kBandwidth, kAiv5, {{{0x56f, 1024}, {0x571, 256}}}},
    {"ub_write_bw",       kBandwidth, kAiv5, {{{0x570, 1024}}}},
    {"l1_read_bw",        kBandwidth, kAic5, {{{0x707, 4096}}}},
    {"l1_write_bw",       kBandwidth, kAic5, {{{0x709, 2048}}}},
    {"main_mem_read_bw",  kBandwidth, kA5,   {{{0x400, 64}}}},
    {"main_mem_write_bw", kBandwidth, kA5,   {{{0x401, 64}}}},
    {"main_mem_read_bw",  kBandwidth, kA5,   {{{0x422, 64}}}},
    {"main_mem_write_bw", kBandwidth, kA5,   {{{0x423, 64}}}},
};

inline constexpr Row kLevel0Memory5[] = {
    {"l0a_read_bw",       kBandwidth, kAic5, {{{0x304, 4096}}}},
    {"l0a_write_bw",      kBandwidth, kAic5, {{{0x703, 4096}}}},
    {"l0b_read_bw",       kBandwidth, kAic5, {{{0x306, 2048}}}},
    {"l0b_write_bw",      kBandwidth, kAic5, {{{0x705, 2048}}}},
    {"l0c_read_bw",       kBandwidth, kAiv5, {{{0x712, 2048}}}},
    {"l0c_read_bw_cube",  kBandwidth, kAic5, {{{0x30a, 2048}}}},
    {"l0c_write_bw_cube", kBandwidth, kAic5, {{{0x308, 2048}}}},
};

inline constexpr Row kConflicts5[] = {
    {"vec_bank_cflt_ratio", kRatio,    kAiv5, {{{0x540}, {0x556}}}},
    {"vec_resc_cflt_ratio", kQuotient, kAiv5, {{{0x528}, {0x502}}}},
};

inline constexpr Row kMemoryUb5[] = {
    {"ub_read_bw_vector",  kBandwidth, kAiv5, {{{0x571, 256}}}},
    {"ub_write_bw_vector", kBandwidth, kAiv5, {{{0x572, 256}}}, 0, 128},
    {"ub_read_bw_scalar",  kBandwidth, kA5,   {{{0x3, 128}}}},
    {"ub_write_bw_scalar", kBandwidth, kA5,   {{{0x5, 128}}}},
    {"fixp2ub_write_bw",   kBandwidth, kA5,   {{{0x70c, 2048}}}},
};

inline constexpr Row kL2Cache5[] = {
    {"read_local_l2_hit",     kCount, kA5, {{{0x424}}}},
    {"read_local_l2_miss",    kCount, kA5, {{{0x425}}}},
    {"read_local_l2_victim",  kCount, kA5, {{{0x426}}}},
    {"write_local_l2_hit",    kCount, kA5, {{{0x42a}}}},
    {"write_local_l2_miss",   kCount, kA5, {{{0x42b}}}},
    {"write_local_l2_victim", kCount, kA5, {{{0x42c}}}},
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

    {0, "ArithmeticUtilization", kA5, {0x323, 0x324}, kArithmetic5},
    {1, "PipeUtilization",       kA5, {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714},
     kPipes5, {}, true},
    {2, "Memory",                kA5, {0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709},
     kMemory5},
    {3, "MemoryL0",              kA5, {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}, kLevel0Memory5},
    {4, "ResourceConflictRatio", kA5, {0x540, 0x556, 0x502, 0x528}, kConflicts5},
    {5, "MemoryUB",              kA5, {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}, kMemoryUb5},
    {6, "L2Cache",               kA5, {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}, kL2Cache5},
};
// clang-format on

}  // namespace aclprof::metric_table
