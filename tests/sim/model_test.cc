// Models in protobuf text: how they are reported, their control flow, and their errors.
#include <thread>

#include "base/file.h"
#include "probe.h"

namespace aclprof::test {
namespace {

using Models = Probe;

constexpr char kTwoLayers[] = R"(name: "net"
    task { name: "a" tbe { duration_us: 3 } } task { name: "b" tbe { duration_us: 4 } })";

std::string SourceText(const char* path) {
  return std::string(MappedFile::Open(SourcePath(path)).value().text());
}

TEST_F(Models, AStaticModelIsReportedAgainAtStartWithItsLoadTimes) {
  ASSERT_ACL(aclrtSetDevice(0));
  uint32_t model = 0;
  std::thread([&] {
    ASSERT_ACL(aclrtSetDevice(0));
    model = LoadModel(kTwoLayers);
  }).join();
  EXPECT_THAT(records_, IsEmpty());
  const uint64_t loaded = MsprofSysCycleTime();
  Begin();
  const auto events = Host(Call::kEvent, 15000, 2);
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0].U64(32), model);
  EXPECT_EQ(Text(Host(Call::kAdditional, 15000, 0).at(0).U64(24)), "net");
  ASSERT_EQ(Tracks().size(), 2);
  for (const HostRecord& track : Tracks()) {
    EXPECT_EQ(track.flag, 0);
    EXPECT_NE(track.U32(8), gettid());
    EXPECT_GT(track.U64(16), events[0].U64(16));
    EXPECT_LT(track.U64(16), std::min(loaded, events[1].U64(16)));
  }

  for (int i = 0; i < 2; ++i) ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  const auto tasks = Named(ReadTasks());
  ASSERT_EQ(tasks.size(), 4);
  EXPECT_EQ(tasks[1].task, tasks[3].task);
  EXPECT_EQ(Launches().size(), 2);
  const auto marks = Read(44, 40);
  ASSERT_EQ(marks.size(), 4);
  EXPECT_THAT((std::vector<uint64_t>{marks[3].U64(16), marks[3].U64(24), marks[3].U16(36)}),
              ElementsAre(2, model, 1));
  EXPECT_LT(marks[2].At<int64_t>(8), tasks[2].start);
  EXPECT_GT(marks[3].At<int64_t>(8), tasks[3].end);
}

TEST_F(Models, WithoutTheSwitchForLoadedModelsOnlyTracksAreReplayed) {
  ASSERT_ACL(aclrtSetDevice(0));
  LoadModel(kTwoLayers);
  Begin(0x4000800);
  EXPECT_EQ(Tracks().size(), 2);
  EXPECT_THAT(Launches(), IsEmpty());
  LoadModel(kTwoLayers);
  EXPECT_EQ(Launches().size(), 2);
}

TEST_F(Models, HcclDescribesACollectiveAtStartAndGivesItsRangesAtEveryStop) {
  ASSERT_ACL(aclrtSetDevice(0));
  LoadModel("task { hccl { devices: 0 count: 8 } }");
  for (size_t stops = 0; stops < 2; ++stops) {
    Command(reporter::CommandType::kStart, kTaskTime);
    EXPECT_EQ(Host(Call::kCompact, 10000, 10).size(), stops + 1);
    EXPECT_EQ(Host(Call::kApi, 5500, 0x10001).size(), stops);
    Command(reporter::CommandType::kStop, kTaskTime);
    EXPECT_EQ(Host(Call::kApi, 5500, 0x10001).at(stops).flag, 0);
  }
}

TEST_F(Models, ADynamicModelLaunchesAnewInsideItsExecuteEvents) {
  Begin();
  const uint32_t model = LoadModel(std::string(kTwoLayers) + " dynamic_shape: true");
  for (int i = 0; i < 2; ++i) ASSERT_ACL(aclmdlExecuteAsync(model, nullptr, nullptr, nullptr));
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
  const auto tasks = Named(ReadTasks());
  ASSERT_EQ(tasks.size(), 4);
  EXPECT_NE(tasks[1].task, tasks[3].task);
  const auto events = Host(Call::kEvent, 15000, 1);
  ASSERT_EQ(events.size(), 4);
  EXPECT_EQ(Launches().at(2).flag, 1);
  EXPECT_GT(Launches()[2].U64(16), events[2].U64(16));
  EXPECT_LT(Launches()[3].U64(24), events[3].U64(16));
}

TEST_F(Models, FifteenKindsRunAsTheirSemanticsSay) {
  Begin();
  const uint32_t model = LoadModel(SourceText("tests/sim/models/fifteen_kinds.pbtxt"));
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  const auto tasks = Named(ReadTasks());
  std::string runs;
  const auto us = [&](int64_t tick) { return std::to_string((tick - tasks[0].start) / 50 + 1); };
  for (const DeviceTask& task : tasks) {
    runs += task.name + " " + us(task.start) + "-" + us(task.end) + ", ";
  }
  EXPECT_EQ(runs,
            "begin 1-2, upload 3-5, conv 6-26, ready 27-28, early 1-29, wake 29-30, top 31-32, "
            "follower 30-33, body 33-43, second 44-45, again 46-47, top 48-49, body 50-60, "
            "second 61-62, again 63-64, top 65-66, side 63-68, body 67-77, second 78-79, "
            "again 80-81, out 82-83, skip 84-85, landing 86-87, unique 31-231, done 232-233, "
            "join 88-234, reduce 235-239, last 240-245, ");
  const auto fusions = Host(Call::kAdditional, 10000, 2);
  ASSERT_EQ(fusions.size(), 1);
  EXPECT_EQ(Text(fusions[0].U64(24)), "conv");
  EXPECT_EQ(Text(fusions[0].U64(24 + 60)), "relu_raw");
}

TEST_F(Models, AStreamCanLoopByActivatingItself) {
  Begin();
  const uint32_t model = LoadModel(R"(dynamic_shape: true task { name: "a" tbe { duration_us: 1 } }
      task { stream_switch { condition: LESS value: 4 stream: 0 } })");
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  EXPECT_EQ(Named(ReadTasks()).size(), 4);
}

TEST_F(Models, ManyThreadsCanExecuteOneModel) {
  Set("ACLSIM_PACE", "0");
  Begin();
  const uint32_t model = LoadModel(SourceText("tests/sim/models/fifteen_kinds.pbtxt"));
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      aclrtStream stream = nullptr;
      ASSERT_ACL(aclrtSetDevice(0));
      ASSERT_ACL(aclrtCreateStream(&stream));
      for (int i = 0; i < 50; ++i) {
        ASSERT_ACL(aclmdlExecuteAsync(model, nullptr, nullptr, stream));
        ASSERT_ACL(aclrtSynchronizeStream(stream));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(Named(ReadTasks()).size(), 4 * 50 * 28);
}

TEST_F(Models, ResNet50HasItsLayersAndBuffers) {
  Begin();
  const uint32_t model = LoadModel(SourceText("examples/models/resnet50.pbtxt"));
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  int convolutions = 0;
  for (const Raw& node : Host(Call::kCompact, 10000, 0)) {
    convolutions += Text(node.U64(24 + 12)) == "Conv2D";
  }
  EXPECT_EQ(convolutions, 53);
  EXPECT_EQ(Named(ReadTasks()).back().name, "prob");
  aclmdlDesc* desc = aclmdlCreateDesc();
  ASSERT_ACL(aclmdlGetDesc(desc, model));
  EXPECT_EQ(aclmdlGetInputSizeByIndex(desc, 0), 3 * 224 * 224 * 4);
  EXPECT_EQ(aclmdlGetOutputSizeByIndex(desc, 0), 4000);
  ASSERT_ACL(aclmdlUnload(model));
  EXPECT_EQ(aclmdlGetDesc(desc, model), ACL_ERROR_INVALID_MODEL_ID);
  MsprofSetDeviceIdByGeModelIdx(0, 0);
  EXPECT_EQ(aclmdlGetDesc(desc, 0), 0);
  aclmdlDestroyDesc(desc);
}

TEST_F(Models, ErrorsNameTheTask) {
  Set("ACLSIM_SLOW_OP", "slow=1000");
  ASSERT_ACL(aclrtSetDevice(0));
  const std::pair<std::string, const char*> cases[] = {
      {R"(task { name: "j" label_goto { label: 9 } })", R"(task 1 ("j"): no task on its stream)"},
      {R"(task { stream: 1 label_set { label: 9 } } task { label_goto { label: 9 } })", "task 2"},
      {R"(task { name: "w" event_wait { id: 4 } })", R"(("w"): waits for event 4)"},
      {R"(task { name: "w" event_wait { id: 1 } } task { event_record { id: 1 } })", "(\"w\")"},
      {R"(task { label_set {} } task { name: "spin" label_goto {} })", "spin\"): its loop never"},
      {R"(task { name: "s" stream_active { stream: 3 } })", "activates stream 3"},
      {R"(task { label_set {} } task { label_switch { labels: 0 index: 1 } })", "task 2: index 1"},
      {R"(task { name: "f" fusion_start {} })", "has no fusion_end"},
      {R"(task { name: "k" tbe { duration_us: -1 } })", "(\"k\"): duration_us is -1"},
      {R"(task { name: "slow" tbe { duration_us: 4e6 } })", "slowed by ACLSIM_SLOW_OP, is 4e+09"},
      {R"(task { name: "k" })", "it needs a kind"},
      {R"(task { hccl { devices: [1, 2] } })", "this device is not in the group"},
      {"\ntask { colour: 1 }", "line 2"},
      {"input {}", "no tasks"},
      {"Name,Time\na,1", "nor a table with a \"Duration(us)\""},
      {std::string("IMOD\0\0\1", 7), ".om files"}};
  for (const auto& [text, message] : cases) {
    uint32_t model = 0;
    ASSERT_EQ(aclmdlLoadFromMem(text.data(), text.size(), &model), ACL_ERROR_INVALID_FILE) << text;
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace aclprof::test
