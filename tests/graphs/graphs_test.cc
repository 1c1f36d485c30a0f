// What is described once and runs many times, and what only claims to: from a program's calls to
// its captures and subscriptions.
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "ascend/join/join.h"
#include "sim/api/vendor.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr uint64_t kLevel1 = ACL_PROF_TASK_TIME | ACL_PROF_ACL_API;

// Operators as "name type tensors", and collectives as "name count tasks".
struct Contents : EventSink {
  explicit Contents(const std::filesystem::path& capture) {
    Analysis analysis(*this, MakeAscendJoin, {.ordered = true});
    EXPECT_TRUE(OpenCapture(capture).value()->Read(analysis, {}).ok());
    analysis.Finish();
    for (size_t i = 0; i < kLossCount; ++i) {
      EXPECT_EQ(analysis.losses().counts[i], 0) << kLossCauses[i].key;
    }
  }

  void OnTask(const Task& task) override {
    if (task.op == nullptr) return;
    operators.push_back(std::string(task.op->name) + " " + std::string(task.op->type) + " " +
                        std::to_string(task.op->tensors.size()));
    models.push_back(task.model);
    stacks.push_back(task.launch.stack);
  }
  void OnCollective(const Collective& one) override {
    if (one.device != 0) return;
    collectives.push_back(
        absl::StrCat(std::string(one.name), " ", one.count, " ", one.tasks.size()));
  }
  void OnFusion(const Fusion&) override { ++fusions; }
  void OnMemoryPeak(const MemoryPeak& peak) override { peak_devices.push_back(peak.device); }

  std::vector<std::string> operators;
  std::vector<uint32_t> models;
  std::vector<uint64_t> stacks;
  std::vector<std::string> collectives;
  std::vector<uint32_t> peak_devices;
  int fusions = 0;
};

// How many records of these levels the process keeps for all its captures.
int KeptRecords(const std::filesystem::path& capture,
                const std::set<uint16_t>& levels = {kLevelNode, kLevelHccl}) {
  struct Counter : RecordSink {
    void OnReport(reporter::Call, bool persistent, Bytes record) override {
      counts[Load<reporter::Head>(record.data()).level] += persistent;
    }
    std::map<uint16_t, int> counts;
  } counter;
  EXPECT_TRUE(OpenCapture(capture).value()->Read(counter, {}).ok());
  int total = 0;
  for (const uint16_t level : levels) total += counter.counts[level];
  return total;
}

class GraphTest : public ProgramTest {
 protected:
  ~GraphTest() override { aclprofxStopFlightRecorder(); }

  void Queue(const std::string& text, int times = 1) {
    aclsimKernel* kernel = nullptr;
    ASSERT_EQ(aclsimCreateKernelFromText(text.c_str(), &kernel), 0) << aclGetRecentErrMsg();
    for (int i = 0; i < times; ++i) ASSERT_EQ(aclsimLaunchKernel(kernel, stream_), 0);
    aclsimDestroyKernel(kernel);
  }

  void Run(const std::string& text, int times = 1) {
    Queue(text, times);
    ASSERT_EQ(aclrtSynchronizeStream(stream_), 0);
  }

  static std::string Softmax(const std::string& name, const std::string& more = "") {
    return "name: '" + name + "' tbe { type: 'Softmax' duration_us: 2 input { shape: 8 }" +
           " output { shape: 8 } " + more + " }";
  }

  template <typename Launches>
  uint32_t CaptureGraph(Launches launches) {
    uint32_t graph = 0;
    EXPECT_EQ(aclsimBeginCapture(stream_), 0);
    launches();
    EXPECT_EQ(aclsimEndCapture(stream_, &graph), 0);
    return graph;
  }

  void Start(uint64_t flags = kLevel1, const std::vector<uint32_t>& devices = {0}) {
    if (!std::exchange(initialised_, true)) {
      ASSERT_OK(Init());
    }
    ASSERT_OK(aclprofStart(Config(flags, devices)));
  }

  void StartFlight() { ASSERT_OK(aclprofxStartFlightRecorder(out_.path().c_str())); }

  static std::filesystem::path SaveFlight() {
    const char* path = "";
    EXPECT_OK(aclprofxSaveFlightRecording(&path));
    return path;
  }

 private:
  bool initialised_ = false;
};

// ---- Generated kernels ----

TEST_F(GraphTest, AGeneratedKernelIsDescribedAndThenForgotten) {
  OpenDevice();
  LoadModel("dynamic_shape: true task { name: 'idle' tbe { duration_us: 1 } }");
  Start();
  Run(Softmax("triton", "generated: true"), 1000);
  Run(Softmax("aclnn"));
  std::vector<std::string> expected(1000, "triton Softmax 2");
  expected.emplace_back("aclnn Softmax 2");
  EXPECT_TRUE(Contents(Stop()).operators == expected);
  Start();
  EXPECT_EQ(KeptRecords(Stop()), 0);
}

TEST_F(GraphTest, AGeneratedKernelReachesSubscribers) {
  OpenDevice();
  Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Run(Softmax("triton", "generated: true"));
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  ASSERT_THAT(subscriber.names(), ElementsAre("triton"));
  EXPECT_EQ(subscriber.operators()[0].tensorCount, 2);
}

TEST_F(GraphTest, AGeneratedKernelGetsItsCallStack) {
  ASSERT_OK(aclprofxSetOption("stack_launches", "*"));
  OpenDevice();
  Start();
  Run(Softmax("triton", "generated: true"));
  EXPECT_THAT(Contents(Stop()).stacks, ElementsAre(testing::Ne(0)));
}

// ---- Captured graphs ----

class EveryRelease : public GraphTest, public testing::WithParamInterface<const char*> {
 protected:
  EveryRelease() { setenv("ACLSIM_CANN", GetParam(), 1); }

  uint32_t TwoKernels() {
    return CaptureGraph([&] {
      Queue(Softmax("aclnn"));
      Queue(Softmax("triton", "generated: true"));
    });
  }

  static void ExpectTwoKernels(const Contents& contents, uint32_t graph) {
    EXPECT_THAT(contents.operators, ElementsAre("aclnn Softmax 2", "triton Softmax 2"));
    EXPECT_THAT(contents.models, Each(graph));
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryRelease, testing::Values("8.5", "9.0", "9.1"));

TEST_P(EveryRelease, AGraphBuiltBeforeTheStartIsDescribed) {
  OpenDevice();
  const uint32_t graph = TwoKernels();
  Start();
  Execute(graph);
  ExpectTwoKernels(Contents(Stop()), graph);
}

TEST_P(EveryRelease, AGraphBuiltWhileProfilingIsDescribedFromThenOn) {
  OpenDevice();
  Start();
  const uint32_t graph = TwoKernels();
  Execute(graph);
  ExpectTwoKernels(Contents(Stop()), graph);

  // From another context, so that the older releases send no record 805.
  aclrtContext other = nullptr;
  ASSERT_EQ(aclrtCreateContext(&other, 0), 0);
  StartFlight();
  Execute(graph);
  ASSERT_EQ(aclmdlUnload(graph), 0);
  ExpectTwoKernels(Contents(SaveFlight()), graph);
}

TEST_P(EveryRelease, AGraphThatIsDescribedAtEveryStartIsKeptOnce) {
  OpenDevice();
  const uint32_t graph = TwoKernels();
  std::vector<int> kept;
  for (int capture = 0; capture < 4; ++capture) {
    Start();
    Execute(graph);
    const std::filesystem::path path = Stop();
    ExpectTwoKernels(Contents(path), graph);
    kept.push_back(KeptRecords(path, {kLevelRuntime}));
  }
  EXPECT_EQ(kept[3], kept[1]);
}

TEST_P(EveryRelease, GraphsAndEagerWorkShareAThreadAndReuseStreams) {
  OpenDevice();
  Start();
  std::vector<std::string> expected;
  std::vector<uint32_t> models;
  for (int i = 0; i < 20; ++i) {
    const std::string name = std::to_string(i);
    const uint32_t graph = CaptureGraph([&] { Queue(Softmax(name)); });
    Run(Softmax("eager"));
    Execute(graph);
    ASSERT_EQ(aclmdlUnload(graph), 0);
    expected.insert(expected.end(), {"eager Softmax 2", name + " Softmax 2"});
    models.insert(models.end(), {kNoModel, graph});
  }
  const Contents contents(Stop());
  EXPECT_EQ(contents.operators, expected);
  EXPECT_EQ(contents.models, models);
}

TEST_F(GraphTest, AProgramsOwnDescriptionHoldsForTheRunsOfItsGraph) {
  OpenDevice();
  const auto own_kernel = [&](const char* name) {
    aclprofTensor tensor{.shapeDim = 1, .shape = {8}};
    aclprofTensorInfo info{aclprofStr2Id(name), aclprofStr2Id("Own"), 0, 1, 0, 1, stream_, &tensor};
    aclprofEventAttributes attributes{.messageType = ACL_PROF_MESSAGE_TYPE_TENSOR_INFO};
    attributes.message.tensorInfo = &info;
    ASSERT_OK(aclprofRangePushEx(&attributes));
    Queue(Softmax("kernel", "bare: true"));
    ASSERT_OK(aclprofRangePop());
  };
  const uint32_t before = CaptureGraph([&] { own_kernel("before"); });
  Start();
  const uint32_t during = CaptureGraph([&] { own_kernel("during"); });
  for (const uint32_t graph : {before, during, before}) Execute(graph);
  EXPECT_THAT(Contents(Stop()).operators,
              ElementsAre("before Own 1", "during Own 1", "before Own 1"));
}

// ---- Collectives in graphs ----

// Whether HCCL uses subtasks, and whether the graph is captured or a static model.
class GraphCollectives : public GraphTest,
                         public testing::WithParamInterface<std::tuple<const char*, bool>> {
 protected:
  GraphCollectives() { setenv("ACLSIM_HCCL", std::get<0>(GetParam()), 1); }

  void Build() {
    const std::string tasks[] = {"hccl { devices: [0, 1, 2] count: 300 }", Softmax("between"),
                                 "hccl { devices: [0, 1, 2] count: 64 collective: ALL_GATHER }"};
    for (int rank = 0; rank < 3; ++rank) {
      OpenDevice(rank);
      std::string model;
      for (const std::string& task : tasks) model += "task { " + task + " }";
      const auto launch_all = [&] {
        for (const std::string& task : tasks) Queue(task);
      };
      ranks_.emplace_back(std::get<1>(GetParam()) ? CaptureGraph(launch_all) : LoadModel(model),
                          stream_);
    }
  }

  void RunTwice() {
    for (int run = 0; run < 2; ++run) {
      for (const auto& [graph, stream] : ranks_) {
        ASSERT_EQ(aclmdlExecuteAsync(graph, nullptr, nullptr, stream), 0);
      }
      for (const auto& [graph, stream] : ranks_) ASSERT_EQ(aclrtSynchronizeStream(stream), 0);
    }
  }

  // A rank records and waits once for itself, and once for each peer. It reads from a peer twice in
  // an all-reduce, and once in an all-gather.
  static void ExpectBothTwice(const Contents& contents) {
    EXPECT_THAT(contents.collectives,
                ElementsAre("hcom_allReduce_ 300 10", "hcom_allGather_ 64 8",
                            "hcom_allReduce_ 300 10", "hcom_allGather_ 64 8"));
  }

  std::vector<std::pair<uint32_t, aclrtStream>> ranks_;
};

INSTANTIATE_TEST_SUITE_P(, GraphCollectives,
                         testing::Combine(testing::Values("ffts", "tasks"), testing::Bool()));

TEST_P(GraphCollectives, AreInEveryCapture) {
  Build();
  for (int capture = 0; capture < 2; ++capture) {
    Start(kLevel1, {0, 1, 2});
    RunTwice();
    ExpectBothTwice(Contents(Stop()));
  }
}

TEST_P(GraphCollectives, AreThereAtLevel0WhichHasOnlyTheirRanges) {
  Build();
  Start(ACL_PROF_TASK_TIME_L0 | ACL_PROF_ACL_API, {0, 1, 2});
  RunTwice();
  ExpectBothTwice(Contents(Stop()));
}

TEST_P(GraphCollectives, AreInACaptureThatSawTheirBuilding) {
  for (int rank = 0; rank < 3; ++rank) OpenDevice(rank);
  Start(kLevel1, {0, 1, 2});
  Build();
  RunTwice();
  ExpectBothTwice(Contents(Stop()));
}

// HCCL then reports neither its launches nor its op info, which has the counts.
TEST_P(GraphCollectives, AreThereWithoutTheAclRanges) {
  Build();
  Start(ACL_PROF_TASK_TIME, {0, 1, 2});
  RunTwice();
  const auto all_reduce = testing::MatchesRegex("hcom_allReduce_ .* 10");
  const auto all_gather = testing::MatchesRegex("hcom_allGather_ .* 8");
  EXPECT_THAT(Contents(Stop()).collectives,
              ElementsAre(all_reduce, all_gather, all_reduce, all_gather));
}

TEST_P(GraphCollectives, AreInARecordingThatSawNoStop) {
  StartFlight();
  Build();
  RunTwice();
  ExpectBothTwice(Contents(SaveFlight()));
}

TEST_P(GraphCollectives, ReachSubscribers) {
  Build();
  Subscriber subscriber;
  ASSERT_OK(aclprofModelSubscribe(ranks_[0].first, subscriber.config()));
  RunTwice();
  ASSERT_OK(aclprofModelUnSubscribe(ranks_[0].first));
  const std::vector<std::string> names = subscriber.names();
  EXPECT_EQ(names.size(), 6);
  for (const char* name : {"hcom_allReduce_", "between", "hcom_allGather_"}) {
    EXPECT_THAT(names, testing::Contains(name).Times(2));
  }
}

TEST_F(GraphTest, AnEagerCollectiveIsForgottenThoughItsTaskRecordsHaveFlag0) {
  OpenDevice();
  Start();
  Run("hccl { devices: 0 count: 8 }", 3);
  EXPECT_THAT(Contents(Stop()).collectives, testing::SizeIs(3));
  Start();
  EXPECT_EQ(KeptRecords(Stop()), 0);
}

// ---- Models ----

TEST_F(GraphTest, FusionsAreKnownOnlyIfTheLoadWasProfiled) {
  constexpr char kFused[] = R"(task { fusion_start { original: ["conv", "relu"] } }
      task { name: "conv_relu" tbe { duration_us: 1 } } task { fusion_end {} })";
  OpenDevice();
  const uint32_t early = LoadModel(kFused);
  Start();
  Execute(early);
  EXPECT_EQ(Contents(Stop()).fusions, 0);
  Start();
  const uint32_t seen = LoadModel(kFused);
  Stop();
  Start();
  Execute(seen);
  EXPECT_EQ(Contents(Stop()).fusions, 1);
}

TEST_F(GraphTest, ADynamicOfflineModelCannotBeSubscribedTo) {
  constexpr uint32_t kFirstDynamic = 0x80000000;
  OpenDevice();
  for (const uint32_t model : {kFirstDynamic - 1, kFirstDynamic}) {
    MsprofSetDeviceIdByGeModelIdx(model, 0);
  }
  Subscriber subscriber;
  EXPECT_EQ(aclprofModelSubscribe(kFirstDynamic, nullptr), 100011);
  EXPECT_EQ(aclprofModelSubscribe(kFirstDynamic, subscriber.config()), 100011);
  ASSERT_OK(aclprofModelSubscribe(kFirstDynamic - 1, subscriber.config()));
  ASSERT_OK(aclprofModelUnSubscribe(kFirstDynamic - 1));
}

TEST_F(GraphTest, OperatorMemoryBelongsToTheDeviceThatTheDriverNames) {
  setenv("ASCEND_RT_VISIBLE_DEVICES", "3", 1);
  OpenDevice();
  Start(kLevel1 | ACL_PROF_TASK_MEMORY);
  Run(Softmax("allocates"));
  EXPECT_THAT(Contents(Stop()).peak_devices, ElementsAre(3));
}

}  // namespace
}  // namespace aclprof::test
