// Events in, text out. The expected rows are worked out by hand from the vendor's column rules.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_split.h"
#include "ascend/chips.h"
#include "base/text.h"
#include "export/csv/csv_table.h"
#include "export/formats.h"
#include "export/timeline/timeline_file.h"
#include "input/event_router.h"
#include "support/files.h"

namespace aclprof {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Tables : public ::testing::Test {
 protected:
  EventSink& Open() {
    AddCsvTables(target_, exporters_);
    exporters_.push_back(timeline_.Add(target_));
    for (const auto& exporter : exporters_) router_.Add(*exporter);
    return router_;
  }

  void Close() {
    for (const auto& exporter : exporters_) EXPECT_TRUE(exporter->Close().ok());
    EXPECT_TRUE(timeline_.Close().ok());
  }

  std::string Text(const std::string& name) const {
    const absl::StatusOr<MappedFile> file = MappedFile::Open(dir_.path() / name);
    return file.ok() ? std::string(file->text()) : "no file";
  }

  // Without the header.
  std::vector<std::string> Rows(const std::string& name) const {
    const std::string text = Text(name);
    return absl::StrSplit(text.substr(text.find('\n') + 1), '\n', absl::SkipEmpty());
  }

  test::TempDir dir_;
  ExportTarget target_{
      dir_.path(),
      dir_.path(),
      "T",
      {.pid = 9, .epoch_ns = 1'000'000, .host_cpus = 8, .host_memory_bytes = 1 << 20},
      {{.id = 0, .cube_cores = 2, .vector_cores = 4, .core_mhz = 1000}}};
  TimelineFile timeline_{MakeJsonTrace(dir_.path() / "trace"), false};
  Exporters exporters_;
  EventRouter router_;
};

constexpr schema::Table kLong{"long", [](auto& column, uint64_t row) { column("h", row % 7); }};

TEST_F(Tables, LongTablesAreCutIntoSlices) {
  CsvGroup group(target_);
  CsvTable<kLong> table(group);
  for (uint64_t row = 0; row <= CsvFile::kSliceRows; ++row) table.Add(row);
  ASSERT_TRUE(group.Close().ok());
  EXPECT_EQ(Text("long_T.csv"), "no file");
  EXPECT_EQ(Text("long_slice_0_T.csv").size(), 2 + 2'000'000);
  EXPECT_EQ(Text("long_slice_1_T.csv"), "h\n1\n");
}

TEST_F(Tables, AFullDiskIsAnError) {
  TextFile file("/dev/full");
  file.text() << std::string(1 << 20, 'x');
  file.Spill();
  EXPECT_THAT(std::string(file.Close().message()), HasSubstr("No space left"));
}

TEST_F(Tables, TaskDetails) {
  const Operator op{.name = "Sort"};
  EventSink& sink = Open();
  sink.OnCallStack({5, {{"/gone/app", 16}}});
  sink.OnTask({.stream = 3,
               .id = 4,
               .start_ns = 1000,
               .end_ns = 9000,
               .duration_ns = 8000,
               .op = &op,
               .launch = {.stack = 5},
               .aicpu = AicpuDetails{2000, 5, 1, 2, 9},
               .l2 = L2Counters{8, 6, 1}});
  Close();
  EXPECT_THAT(Rows("l2_cache_T.csv"), ElementsAre("0,3,4,0.750,0.125,Sort"));
  EXPECT_THAT(Rows("aicpu_T.csv"), ElementsAre("0,1002.000\t,Sort,5,1,8.000,2,9,3,4"));
  EXPECT_THAT(
      Rows("op_summary_T.csv"),
      ElementsAre("0,4294967295,4,3,Sort,N/A,N/A,N/A,1001.000\t,8.000,0,0,0,N/A,N/A,N/A,N/A,"
                  "N/A,N/A,N/A,N/A"));
  EXPECT_EQ(Text("op_statistic_T.csv"), "no file");
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"("Call stack":"app+0x10")"));
}

TEST_F(Tables, Collectives) {
  Collective op{
      .name = "hcom_allReduce_", .type = "hcom_allReduce_", .group = 1271, .end_ns = 3'000'000};
  op.tasks = {
      {.type = "Notify_Wait", .end_ns = 1'000'000, .duration_ns = 1e6, .main = true, .plane = 0},
      {.type = "Memcpy",
       .start_ns = 1'000'000,
       .end_ns = 3'000'000,
       .duration_ns = 2e6,
       .main = true,
       .plane = 0,
       .local_rank = 0,
       .remote_rank = 1,
       .transport = 0,
       .link = 1,
       .bytes = 5'000'000}};
  Open().OnCollective(op);
  Close();
  EXPECT_THAT(
      Rows("op_summary_T.csv"),
      ElementsAre("0,4294967295,N/A,N/A,hcom_allReduce__271_0_1,hcom_allReduce_,N/A,"
                  "COMMUNICATION,1000.000\t,3000.000,0,0,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A"));
  EXPECT_THAT(Rows("communication_statistic_T.csv"),
              ElementsAre("0,hcom_allReduce_,1,3000.000,3000.000,3000.000,3000.000,100.000"));
  EXPECT_THAT(Text("analyze/communication.json"),
              HasSubstr(R"j("Elapse Time(ms)":3,"Transit Time(ms)":2,"Wait Time(ms)":1,)j"));
  EXPECT_THAT(Text("analyze/communication_matrix.json"),
              HasSubstr(R"j({"hcom_allReduce__271_0_1@1271":{"0-1":{"Transport Type":"HCCS",)j"
                        R"j("Transit Size(MB)":5,"Transit Time(ms)":2,"Bandwidth(GB/s)":2.5}},)j"));
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"("tid":1,"ph":"M","args":{"name":"Plane 0"})"));
}

TEST_F(Tables, IterationsArePaddedAndOnlyTheBestStepsCount) {
  EventSink& sink = Open();
  sink.OnIteration({.model = 1, .index = 1, .end_ns = 9000});
  sink.OnIteration({.model = 1,
                    .index = 2,
                    .start_ns = 10000,
                    .end_ns = 20000,
                    .forward_start_ns = 11000,
                    .backward_end_ns = 17000,
                    .previous_end_ns = 9000,
                    .all_reduces = {{12000, 15000}}});
  sink.OnStep({.source = Step::Source::kModelCall, .index = 1, .device = 0});
  sink.OnStep({.source = Step::Source::kStepMarks,
               .index = 7,
               .device = 0,
               .time = {8000, 7000, 4000, 2000, 1000, 500}});
  Close();
  EXPECT_THAT(
      Rows("step_trace_T.csv"),
      ElementsAre(
          "0,1,N/A,N/A,1009.000\t,9.000,N/A,N/A,N/A,1,N/A,N/A",
          "0,2,1011.000\t,1017.000\t,1020.000\t,10.000,6.000,3.000,2.000,1,1012.000\t,3.000"));
  EXPECT_THAT(Rows("step_trace_time.csv"),
              ElementsAre("0,7,8.000,4.000,3.000,7.000,2.000,13.000,1.000,3.000,0.500"));
}

TEST_F(Tables, WhatAnInputTableLacksIsNotInvented) {
  const Operator op{.name = "a",
                    .detailed = true,
                    .type = "Add",
                    .kind = OperatorKind::kAiCore,
                    .has_hf32 = false,
                    .has_state = false};
  EventSink& sink = Open();
  sink.OnTask({.op = &op});
  sink.OnStep({.index = 1, .device = 0, .from_rows = true});
  Close();
  EXPECT_THAT(Rows("op_summary_T.csv"),
              ElementsAre(HasSubstr(",a,Add,N/A,AI_CORE,1000.000\t,0,0,0,0,N/A,")));
  EXPECT_THAT(Rows("step_trace_time.csv"), ElementsAre(::testing::EndsWith(",0.000,N/A")));
}

TEST_F(Tables, PayloadsAreNumbersOfTheirType) {
  EventSink& sink = Open();
  for (const auto& [type, bits] : {std::pair<int32_t, uint64_t>(1, UINT64_MAX),
                                   {2, 0x8000'0000'0000'0001},
                                   {3, 0x4004'0000'0000'0000},
                                   {5, 0xFFF0'BDC0},
                                   {6, 0x3F00'0000}}) {
    sink.OnUserRange({.label = {.payload = bits, .payload_type = type}});
  }
  Close();
  EXPECT_THAT(
      Rows("msprof_tx_T.csv"),
      ElementsAre(HasSubstr(",1,18446744073709551615,"), HasSubstr(",2,-9223372036854775807,"),
                  HasSubstr(",3,2.5,"), HasSubstr(",5,-1000000,"), HasSubstr(",6,0.5,")));
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"("Payload_type":3,"Payload_value":2.5,)"));
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"("Payload_value":-9223372036854775807,)"));
}

TEST_F(Tables, Memory) {
  EventSink& sink = Open();
  sink.OnModelName(1, "net");
  sink.OnFusion({1, "ab", {"a", "b"}, 1024, 2048, 512, 0, 3584});
  sink.OnAllocation({0, "b", 1, 1024, {{2000, 3072, 4096}}, {{5000, 2048, 4096}}});
  sink.OnAllocation({0, "a", 2, 2048, {{1000, 2048, 4096}}, std::nullopt});
  Close();
  EXPECT_THAT(Rows("fusion_op_T.csv"), ElementsAre("host,net,1,ab,a;b,1.000,2.000,0.500,0,3.500"));
  EXPECT_THAT(Rows("operator_memory_T.csv"),
              ElementsAre("0,a,2.000,1001.000\t,N/A,2.000,4.000,N/A,N/A,NPU:0",
                          "0,b,1.000,1002.000\t,3.000,3.000,4.000,2.000,4.000,NPU:0"));
  EXPECT_THAT(Rows("memory_record_T.csv"),
              ElementsAre("0,GE,1001.000\t,2.000,4.000,NPU:0", "0,GE,1002.000\t,3.000,4.000,NPU:0",
                          "0,GE,1005.000\t,2.000,4.000,NPU:0"));
}

TEST_F(Tables, Samples) {
  DeviceInfo& device = target_.devices.front();
  device.metric_group = "ResourceConflictRatio";
  device.cube_events = device.vector_events = {0x64, 0x65, 0x66};
  device.sample_period_ms = 10;
  device.chip = driver::Chip::k910B;
  device = WithChipFacts(device);
  EventSink& sink = Open();
  sink.OnCoreSample({.side = CoreSide::kVector, .core = 0, .counters = {1000, {100}}});
  sink.OnCoreSample({.side = CoreSide::kVector, .core = 0, .counters = {3000, {700}}});
  sink.OnCoreSample({.side = CoreSide::kVector, .core = 1, .counters = {2000, {800}}});
  constexpr uint32_t kBoth = HostSample::kCpu | HostSample::kMemory;
  sink.OnHostSample({.host_ns = 0, .process = kBoth, .process_resident_bytes = 2048});
  sink.OnHostSample(
      {.host_ns = 1000, .process = kBoth, .process_cpu_ns = 2500, .process_resident_bytes = 1024});
  Close();
  EXPECT_THAT(Rows("ai_vector_core_utilization_T.csv"),
              ElementsAre("0,Core0,4.000,4000.000,0.200,0,0", "0,Core1,2.000,2000.000,0.400,0,0",
                          "0,Average,3.000,3000.000,0.300,0,0"));
  EXPECT_THAT(Rows("host_cpu_usage_T.csv"), ElementsAre("host,8,3,3"));
  EXPECT_THAT(Rows("host_mem_usage_T.csv"), ElementsAre("host,1024,2.000,2.000"));
}

constexpr double kMiB = 1 << 20;

// Half a second after the sample before.
Sample Sampled(Series series, uint32_t instance, decltype(Sample::values) values) {
  return {.series = series,
          .instance = instance,
          .host_ns = 2000,
          .interval_ns = 500'000'000,
          .values = values};
}

TEST_F(Tables, MemoryInUse) {
  EventSink& sink = Open();
  sink.OnSample(Sampled(Series::kDeviceMemory, 0, {512, 4096}));
  sink.OnSample({.series = Series::kApplicationMemory, .host_ns = 1000, .values = {0, 2048}});
  sink.OnSample({.series = Series::kModuleMemory, .instance_name = "GE", .values = {1536}});
  sink.OnSample({.series = Series::kModuleMemory, .instance_name = "HCCL", .values = {-1}});
  Close();
  EXPECT_THAT(Rows("npu_mem_T.csv"), ElementsAre("0,APP,0,2.000,2.000,1001.000\t",
                                                 "0,Device,0.500,4.000,4.500,1002.000\t"));
  EXPECT_THAT(Rows("npu_module_mem_T.csv"),
              ElementsAre("0,GE,1000.000\t,1.500,NPU:0", "0,HCCL,1000.000\t,-1.000,NPU:0"));
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"("ts":"1002.000","ph":"C","args":{"KB":4.5})"));
}

TEST_F(Tables, BandwidthsAreMeansOfTheirSamples) {
  EventSink& sink = Open();
  sink.OnSample({.series = Series::kHbmRead});  // The vendor counts a first sample as 0.
  sink.OnSample(Sampled(Series::kHbmRead, 0, {10 * kMiB}));
  sink.OnSample(Sampled(Series::kHbmRead, 1, {20 * kMiB}));
  sink.OnSample(Sampled(Series::kHbmWrite, 1, {3 * kMiB}));
  sink.OnSample(Sampled(Series::kDdr, 0, {kMiB, 2 * kMiB}));
  sink.OnSample(Sampled(Series::kLlcWrite, 0, {0.5, kMiB}));
  sink.OnSample(Sampled(Series::kLlcWrite, 1, {0.25, 2 * kMiB}));
  sink.OnSample(Sampled(Series::kHccs, 0, {kMiB, 4 * kMiB}));
  sink.OnSample(Sampled(Series::kHccs, 0, {3 * kMiB, 0}));
  sink.OnSample(Sampled(Series::kHccs, 0, {99 * kMiB, 99 * kMiB}));  // The vendor omits the last.
  Close();
  EXPECT_THAT(Rows("hbm_T.csv"),
              ElementsAre("0,Average,25.000,3.000", "0,0,10.000,0", "0,1,40.000,6.000"));
  EXPECT_THAT(Rows("ddr_T.csv"), ElementsAre("0,Average,2.000,4.000"));
  EXPECT_THAT(Rows("llc_read_write_T.csv"),
              ElementsAre("0,write,Average,37.500,3.000", "0,write,0,50.000,2.000",
                          "0,write,1,25.000,4.000"));
  EXPECT_THAT(Rows("hccs_T.csv"),
              ElementsAre("0,Tx (MB/s),6.000,2.000,4.000", "0,Rx (MB/s),8.000,0,4.000"));
  EXPECT_THAT(Text("trace.json"), HasSubstr(R"({"name":"HBM 1/Write",)"));
}

TEST_F(Tables, PcieIsTheLastSampleOrTheMeanOfThoseWithTraffic) {
  target_.devices.push_back({.id = 1, .pcie_is_cumulative = true});
  EventSink& sink = Open();
  for (const uint32_t device : {0, 1}) {
    for (Sample sample : {Sampled(Series::kPcie, 0, {kMiB, 3 * kMiB, 2 * kMiB}),
                          Sampled(Series::kPcie, 0, {3 * kMiB, 5 * kMiB, 4 * kMiB}),
                          Sampled(Series::kPcie, 0, {Sample::kNoTraffic})}) {
      sample.device = device;
      sink.OnSample(sample);
    }
  }
  Close();
  const std::vector<std::string> rows = Rows("pcie_T.csv");
  ASSERT_EQ(rows.size(), 14);
  EXPECT_EQ(rows[0], "0,Tx_p_avg(MB/s),2000000.000,4000000.000,3000000.000");
  EXPECT_EQ(rows[7], "1,Tx_p_avg(MB/s),0,0,0");
}

TEST_F(Tables, NetworkPorts) {
  // 1,000 megabits; then packets and bytes a second, packets, bytes, errors and drops, each way.
  Open().OnSample(
      Sampled(Series::kRoce, 2, {1000, 50, 25 * kMiB, 200, 0, 2, 4, 70, 0, 100, 0, 5, 0}));
  Close();
  EXPECT_THAT(Rows("roce_T.csv"),
              ElementsAre("0,1000.000\t,1000.000,0,50.000,0.010,0.020,0,70.000,0.050,0,2"));
  EXPECT_THAT(Text("trace.json"),
              HasSubstr(R"({"Rx Bandwidth Efficiency":0.2,"Rx Packets":50,"Rx Error Rate":0.01,)"));
}

}  // namespace
}  // namespace aclprof
