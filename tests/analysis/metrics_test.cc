#include <cmath>
#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analysis/rig.h"
#include "ascend/metric_groups.h"
#include "support/files.h"

namespace aclprof::test {
namespace {

using driver::Chip;
using testing::HasSubstr;

std::map<std::string, double> Evaluate(const MetricEvaluator& evaluator,
                                       const TaskCounters& counters, double duration_ns = 0) {
  std::vector<double> values(evaluator.columns().size());
  evaluator.Evaluate(counters, duration_ns, values);
  std::map<std::string, double> named;
  for (size_t i = 0; i < values.size(); ++i) named[evaluator.columns()[i].name] = values[i];
  return named;
}

MetricEvaluator TaskColumns(Chip chip, std::string_view group) {
  return TaskMetricsOf(MakeDevice(chip, group));
}

// The inputs and results are rows of tables that the vendor's tools exported from real runs.
TEST(Metrics, GiveTheValuesOfRealKernels) {
  const MetricEvaluator pipes = TaskColumns(Chip::k910B, "PipeUtilization");
  auto values = Evaluate(pipes, {.cube = {8'927'535}, .cube_extent = 16}, 311'646);
  EXPECT_NEAR(values.at("aicore_time(us)"), 309.984, 5e-4);
  EXPECT_NEAR(values.at("cube_utilization(%)"), 66.311, 5e-4);
  values = Evaluate(pipes, {.vector = {7'780'649}, .vector_extent = 256});
  EXPECT_NEAR(values.at("aiv_time(us)"), 101.311, 5e-4);
  values = Evaluate(pipes, {.vector = {2'757'366, {541'760}}, .vector_extent = 32});
  EXPECT_NEAR(values.at("aiv_vec_time(us)"), 9.406, 5e-4);
  values = Evaluate(TaskColumns(Chip::k910B, "arithmeticutilization"),
                    {.cube = {64'689'637, {57'769'805}}});
  EXPECT_EQ(values.at("aic_cube_fops"), 473'250'242'560);
}

TEST(Metrics, DifferByChipAndMode) {
  const TaskCounters counters{.cube = {1800, {1, 1, 1, 1, 1, 1, 1, 1}}, .cube_extent = 1};
  const auto value = [&](const MetricEvaluator& e, const char* name) {
    return Evaluate(e, counters).at(name);
  };
  EXPECT_EQ(value(TaskColumns(Chip::k310P, "ArithmeticUtilization"), "vector_fops"), 288);
  EXPECT_EQ(value(TaskColumns(Chip::k910A, "ArithmeticUtilization"), "vector_fops"), 352);
  EXPECT_EQ(value(TaskColumns(Chip::k310P, "PipeUtilization"), "memory_bound"), 1);
  EXPECT_TRUE(
      std::isnan(Evaluate(TaskColumns(Chip::k310P, "PipeUtilization"), {}).at("memory_bound")));
  constexpr double kPerBit = 1e6 / (1ULL << 33);
  EXPECT_DOUBLE_EQ(value(TaskColumns(Chip::k910A, "Memory"), "l1_write_bw(GB/s)"), 2048 * kPerBit);
  DeviceInfo sampled = MakeDevice(Chip::k910B, "Memory");
  sampled.sample_period_ms = 10;
  const MetricEvaluator totals = TotalMetricsOf(sampled);
  EXPECT_DOUBLE_EQ(value(totals, "aic_main_mem_read_bw(GB/s)"), 2048 * kPerBit);
  EXPECT_EQ(totals.columns().back().aggregation, Aggregation::kLast);
  EXPECT_EQ(value(TaskColumns(Chip::k910B, "Custom:0x49, 8"), "aic_r8"), 1);
}

TEST(Metrics, RefuseWhatTheChipLacks) {
  EXPECT_THAT(std::string(FindMetricGroup(Chip::k310P, 6).status().message()),
              HasSubstr("the 310P has no metric group 6; it has ArithmeticUtilization (0), "));
  EXPECT_FALSE(FindMetricGroup(Chip::k910B, 7).ok());
  EXPECT_FALSE(FindMetricGroup(Chip::k910B, "Custom:1,2,3,4,5,6,7,8,9").ok());
  EXPECT_FALSE(FindMetricGroup(Chip::k910B, "Custom:zz").ok());
}

std::string ManualRows(Chip chip, const MetricGroup& group) {
  std::string text;
  const MetricEvaluator evaluator = TaskColumns(chip, group.name);
  for (const MetricColumn& column : evaluator.columns()) {
    if (column.formula.size() == 1) continue;  // T and C are explained once.
    const bool of_vector = column.name.starts_with("aiv_") && !group.vector_events.empty();
    const std::string events = absl::StrJoin(
        of_vector ? group.vector_events : group.cube_events, " ",
        [](std::string* out, uint16_t event) { absl::StrAppendFormat(out, "%x", event); });
    const char* quote = absl::StrContains(column.formula, ',') ? "\"" : "";
    absl::StrAppend(&text, std::string(FactsOf(chip).name), ",", group.name, ",", group.value, ",",
                    events, ",", column.name, ",", quote, column.formula, quote, "\n");
  }
  return text;
}

TEST(Metrics, AreInTheManual) {
  std::stringstream manual;
  manual << std::ifstream(SourcePath("docs/reference/metrics.csv")).rdbuf();
  for (const Chip chip : {Chip::k910B, Chip::k910A, Chip::k310B, Chip::k950}) {
    for (const MetricGroup& group : MetricGroupsOf(chip)) {
      const std::string entry = ManualRows(chip, group);
      EXPECT_NE(manual.str().find(entry), std::string::npos) << "metrics.csv lacks:\n" << entry;
    }
  }
}

}  // namespace
}  // namespace aclprof::test
