// Replaying tables of operators.
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "probe.h"

namespace aclprof::test {
namespace {

using Replay = Probe;

constexpr char kTable[] =
    "Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data "
    "Types,Input Formats\n"
    "2,first,Add,AI_VECTOR_CORE,1736412474730135.220\t,10.5,\"\"\"8\"\"\",FLOAT,ND\n"
    "N/A,hcom_allReduce__271_0_1,hcom_allReduce_,HCCL,1736412474730150.220\t,40,N/A,N/A,N/A\n"
    "2,second,Cast,AI_CPU,1736412474730160.220\t,50,N/A,N/A,N/A\n";

class Workload : public Probe, public ::testing::WithParamInterface<const char*> {};

// Up to the duration, the reference tables have no quoted cells, so splitting at commas reads them.
TEST_P(Workload, GivesEveryRowItsNameStartAndDuration) {
  REQUIRE_SHARED_DATA();
  Set("ACLSIM_PACE", "0");
  Begin();
  const std::string text(MappedFile::Open(SharedPath(GetParam())).value().text());
  ASSERT_ACL(aclmdlExecute(LoadModel(text), nullptr, nullptr));
  auto tasks = Named(ReadTasks());
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const auto& a, const auto& b) { return a.start < b.start; });

  std::vector<std::vector<std::string>> rows;
  for (const auto line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    rows.push_back(absl::StrSplit(line, ','));
  }
  const auto column = [&](const char* name) {
    return std::find(rows[0].begin(), rows[0].end(), name) - rows[0].begin();
  };
  const size_t name = column("Name"), start = column("Start Time(us)");
  ASSERT_EQ(tasks.size(), rows.size() - 1);
  for (size_t i = 0; i < tasks.size(); ++i) {
    const std::vector<std::string>& row = rows[i + 1];
    const bool collective = row[name].starts_with("hcom_");
    ASSERT_EQ(tasks[i].name, collective ? row[column("Type")] : row[name]) << i;
    ASSERT_NEAR(tasks[i].ticks(), std::stod(row[start + 1]) * kTicksPerUs, 1) << i;
    const auto offset = static_cast<double>(std::stold(row[start]) - std::stold(rows[1][start]));
    ASSERT_NEAR(tasks[i].start - tasks[0].start, offset * kTicksPerUs, 1) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, Workload,
                         ::testing::Values("data/workloads/llm/kernel_details.csv",
                                           "data/workloads/alexnet/rank0/kernel_details.csv",
                                           "data/workloads/transformer/kernel_details.csv"));

TEST_F(Replay, RecoversTheCountersOfAMixedKernel) {
  REQUIRE_SHARED_DATA();
  Set("ACLSIM_PACE", "0");
  Begin(kTaskTime | 0x4);
  ASSERT_EQ(StartChannel(53, {3, 9, 0, 0, 2, 0x417'0416, 0, 0, 0, 9, 0, 0, 1, 8, 0, 0, 0, 0}), 0);
  uint32_t model = 0;
  ASSERT_ACL(
      aclmdlLoadFromFile(SharedPath("data/workloads/llm/kernel_details.csv").c_str(), &model));
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  // The first FlashAttentionScore: 287.122 of 824.534 us on the MAC, 430.103 of 823.501 on vectors.
  const auto records = Read(53, 128);
  auto record = std::find_if(records.begin(), records.end(),
                             [](const Raw& r) { return r.U64(32) == 27'209'612; });
  ASSERT_NE(record, records.end());
  EXPECT_NEAR(record->U64(48) + record->U64(56), 27'209'612 * 287.122 / 824.534, 1);
  uint64_t cycles = 0, vector = 0;
  for (int block = 0; block < 40; ++block) {
    cycles += (++record)->U64(32);
    vector += record->U64(48);
  }
  EXPECT_EQ(cycles, 54'351'067);
  EXPECT_NEAR(vector, 54'351'067 * 430.103 / 823.501, 1);
}

TEST_F(Replay, ReadsATableHoweverItWasSaved) {
  Begin();
  const std::string variants[] = {
      kTable, "\xEF\xBB\xBF" + absl::StrReplaceAll(kTable, {{"\n", "\r\n\r\n,,,\r\n"}}),
      "Operators of run 7\n\n" + absl::StrReplaceAll(kTable, {{",", ";"}, {".", ","}}),
      absl::StrReplaceAll(kTable, {{"\t", ""}, {",", "\t"}, {"Name", " NAME "}, {"HCCL", "hccl"}}),
      absl::StrReplaceAll(kTable,
                          {{"Name,Type,Accelerator Core,Start Time(us),Duration",
                            "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration"}})};
  for (const std::string& text : variants) {
    ASSERT_ACL(aclmdlExecute(LoadModel(text), nullptr, nullptr));
    const auto tasks = Named(ReadTasks());
    std::string runs;
    for (const DeviceTask& task : tasks) {
      runs += absl::StrCat(task.name, " ", task.start - tasks[0].start, "+", task.ticks(), " ");
    }
    EXPECT_EQ(runs, "first 0+525 hcom_allReduce_ 750+2000 second 1250+2500 ") << text;
    EXPECT_EQ(Host(Call::kCompact, 10000, 10).back().U64(24 + 18) % 1000, 271);
  }
}

// A tensor's format, data type and first dimension lie at 40, 44 and 48 in its record.
TEST_F(Replay, TakesWhateverATableSaysOfItsTensors) {
  Begin();
  const auto first_tensor = [&](const std::string& columns, const std::string& cells) {
    const std::string text = "Name,Start Time(us),Duration(us)," + columns + "\nk,5,1," + cells;
    EXPECT_EQ(aclmdlExecute(LoadModel(text), nullptr, nullptr), 0);
    const Raw record = Host(Call::kAdditional, 10000, 1).back();
    return std::tuple(record.U32(40), record.U32(44), record.U32(48));
  };
  EXPECT_EQ(first_tensor("Input Shapes", "7"), std::tuple(2, 1, 7));
  EXPECT_EQ(first_tensor("Input Shapes,Input Data Types", "8;9,INT8;INT8"), std::tuple(2, 2, 8));
  EXPECT_EQ(first_tensor("Input Data Types,Input Formats", "DT_FLOAT8_E4M3FN,FRACTAL_Z_C04"),
            std::tuple(13, 36, 0));
}

TEST_F(Replay, AKernelWithoutABlockCountStillHasCounters) {
  Begin(kTaskTime | 0x4);
  ASSERT_EQ(StartChannel(53, {3, 13, 0, 0, 1, 9, 0, 0, 0, 13, 0, 0, 1, 8, 0, 0, 0, 0}), 0);
  const uint32_t model = LoadModel("Name,Start Time(us),Duration(us),Block Dim\nk,5,100,0");
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  EXPECT_EQ(Read(53, 128).at(0).U64(32), 100 * 1800 * 95 / 100);
}

TEST_F(Replay, ASlowerOperatorDelaysOtherStreams) {
  Set("ACLSIM_SLOW_OP", "first=3");
  Begin();
  ASSERT_ACL(aclmdlExecute(LoadModel(kTable), nullptr, nullptr));
  const auto tasks = Named(ReadTasks());
  EXPECT_EQ(tasks.at(1).start - tasks[0].start, (15 + 21) * kTicksPerUs);
}

TEST_F(Replay, ErrorsNameTheRowAndTheCause) {
  ASSERT_ACL(aclrtSetDevice(0));
  const char* const cases[][3] = {
      {"10.5", "ten", "data row 1: Duration(us) is \"ten\""},
      {"1736412474730160.220", "1.73641E+15", "data row 3: its start time is rounded"},
      {"AI_CPU", "GPU", "unknown task type \"GPU\""},
      {"FLOAT,", "FLOAT;INT8,", "differ in number"},
      {"50,N/A,N/A,N/A", "5", "data row 3: it has 6 cells"},
      {"Start Time", "Begin", "Start Time(us)"}};
  for (const auto& [from, to, message] : cases) {
    const std::string text = absl::StrReplaceAll(kTable, {{from, to}});
    uint32_t model = 0;
    ASSERT_EQ(aclmdlLoadFromMem(text.data(), text.size(), &model), ACL_ERROR_INVALID_FILE) << to;
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace aclprof::test
