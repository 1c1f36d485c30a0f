// Each way to misuse a call, with the code that the vendor's library gives for it.
#include <cstring>
#include <fstream>

#include "acl/acl_prof_unlisted.h"
#include "support/program.h"

namespace aclprof::test {
namespace {

using testing::HasSubstr;

struct Misuse {
  const char* call;
  int64_t got;
  int64_t expected;
};

// The rows of a table are evaluated in order.
#define GIVES(expected, ...) \
  { #__VA_ARGS__, static_cast < int64_t>(__VA_ARGS__), expected }
#define GIVES_NULL(...) GIVES(true, (__VA_ARGS__) == nullptr)

void CheckRows(std::initializer_list<Misuse> rows) {
  for (const Misuse& row : rows) EXPECT_EQ(row.got, row.expected) << row.call;
}

// Makes any number into an enum, as a C caller can.
template <typename Enum>
Enum Any(int value) {
  return std::bit_cast<Enum>(value);
}

aclError SetConfig(int key, std::string_view value) {
  return aclprofSetConfig(static_cast<aclprofConfigType>(key), value.data(), value.size());
}

using MisuseTest = ProgramTest;

TEST_F(MisuseTest, Init) {
  const std::string longest(4096, 'a');
  CheckRows({
      GIVES(100000, aclprofInit(nullptr, 1)),
      GIVES(100000, aclprofInit("", 0)),
      GIVES(100000, aclprofInit(longest.c_str(), 4096)),
      GIVES(100000, aclprofInit("/tmp", 3)),
      GIVES(100000, aclprofInit("/tmp", 5)),
  });
  setenv("PROFILING_MODE", "dynamic", 1);
  EXPECT_EQ(Init(), 200006);
}

TEST_F(MisuseTest, CreateConfig) {
  setenv("ACLSIM_DEVICES", "2", 1);
  OpenDevice();
  uint32_t ids[65] = {0, 1, 2};
  uint32_t twice[] = {1, 1};
  const auto* events = reinterpret_cast<const aclprofAicoreEvents*>(ids);
  const auto create = [](uint32_t* list, uint32_t count, const aclprofAicoreEvents* e = nullptr) {
    return aclprofCreateConfig(list, count, ACL_AICORE_NONE, e, ACL_PROF_TASK_TIME);
  };
  CheckRows({
      GIVES_NULL(create(nullptr, 1)),
      GIVES_NULL(create(ids, 1, events)),
      GIVES_NULL(create(ids, 65)),
      GIVES_NULL(create(ids, 3)),
      GIVES_NULL(create(ids + 2, 1)),
      GIVES_NULL(create(ids, 0)),
      GIVES(100000, aclprofDestroyConfig(nullptr)),
      GIVES_NULL(create(twice, 2)),
  });
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("device 1 is listed twice"));
}

TEST_F(MisuseTest, StartAndStop) {
  const auto* unknown_flag = Config(0x400);
  EXPECT_EQ(aclprofStart(nullptr), 100000);  // No device is open.
  EXPECT_EQ(aclprofStop(unknown_flag), 0);   // OFF comes before any check.
  OpenDevice();
  const std::string file = out_.path() / "file";
  std::ofstream(file) << "in the way";
  constexpr uint64_t kMetrics = ACL_PROF_AICORE_METRICS;
  CheckRows({
      GIVES(0, Init()),
      GIVES(200007, aclprofStart(unknown_flag)),
      GIVES(200007, aclprofStop(unknown_flag)),
      GIVES(100000, aclprofStart(Config(kMetrics, {0}, Any<aclprofAicoreMetrics>(9)))),
      GIVES(100000, aclprofStart(Config(kMetrics, {0}, ACL_AICORE_PIPE_EXECUTE_UTILIZATION))),
      GIVES(0, aclprofStart(Config(kMetrics, {0}, ACL_AICORE_NONE))),
      GIVES(0, aclprofStop(nullptr)),
      GIVES(0, aclprofStart(Config(0, {0}, Any<aclprofAicoreMetrics>(9)))),
      GIVES(0, aclprofStop(nullptr)),
      // Masks are compared with what they imply, and devices and metrics not at all.
      GIVES(0, aclprofStart(Config(ACL_PROF_TASK_TIME))),
      GIVES(0, aclprofStop(Config(0x842, {1}, ACL_AICORE_MEMORY_UB))),
      GIVES(0, aclprofStart(nullptr)),
      GIVES(0, aclprofStop(Config(0x7)) == 100010 ? aclprofStop(nullptr) : -1),
      GIVES(0, SetConfig(ACL_PROF_PATH, file)),
      GIVES(100003, aclprofStart(Config(ACL_PROF_TASK_TIME))),
  });
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr(file));
}

TEST_F(MisuseTest, SetConfig) {
  CheckRows({
      GIVES(100000, SetConfig(0, "1")),
      GIVES(100000, SetConfig(17, "1")),
      GIVES(100000, aclprofSetConfig(Any<aclprofConfigType>(-1), "1", 1)),
      GIVES(100000, SetConfig(ACL_PROF_OPTYPE, std::string(257, 'a'))),
      GIVES(100000, aclprofSetConfig(ACL_PROF_DVPP_FREQ, nullptr, 1)),
      GIVES(100000, aclprofSetConfig(ACL_PROF_DVPP_FREQ, "10", 1)),
      GIVES(100010, SetConfig(2, "1")),
      GIVES(100000, SetConfig(ACL_PROF_NTS_METRICS, "Memory")),
      GIVES(100000, SetConfig(ACL_PROF_NTS_METRICS, "Custom:1,2,3,4,5,6,7,8,9,10,11")),
      GIVES(100000, SetConfig(ACL_PROF_NTS_METRICS, "Custom:65536")),
      GIVES(0, SetConfig(ACL_PROF_NTS_METRICS, "Custom:0,65535")),
  });
  const struct {
    int key;
    std::vector<std::string_view> good;
    std::vector<std::string_view> bad;
  } values[] = {
      {1, {"", "200MB", "4294967295MB"}, {"199MB", "200", "4294967296MB", " 200MB", "MB"}},
      {3, {"1", "100"}, {"0", "101", "+1", ""}},
      {4, {"read", "write"}, {"both"}},
      {5, {"100"}, {"101"}},
      {6, {"50"}, {"51"}},
      {7, {"100"}, {"101"}},
      {8, {"cpu,mem", "disk,network,osrt,numa"}, {"gpu", "cpu,", ""}},
      {9, {"cpu", "mem,cpu"}, {"disk"}},
      {10, {"50"}, {"51", "-1"}},
      {11, {"100"}, {"101"}},
      {12, {"flow"}, {""}},
      {13, {"50"}, {"51"}},
      {14, {"Add,Mul,Add"}, {"Add,,Mul", ""}},
      {16, {"a;b&c"}, {""}},
  };
  for (const auto& [key, good, bad] : values) {
    for (const auto value : good) EXPECT_EQ(SetConfig(key, value), 0) << key << " " << value;
    for (const auto value : bad) EXPECT_EQ(SetConfig(key, value), 100010) << key << " " << value;
  }
}

TEST_F(MisuseTest, StepsWarmupAndFeatures) {
  aclprofStepInfo* step = aclprofCreateStepInfo();
  aclprofStepInfo* deviceless = aclprofCreateStepInfo();
  EXPECT_EQ(aclprofGetStepTimestamp(deviceless, ACL_STEP_START, nullptr), 500002);
  OpenDevice();
  const auto* config = Config(ACL_PROF_TASK_TIME);
  size_t count = 0;
  void* features = nullptr;
  CheckRows({
      GIVES(100000, aclprofGetStepTimestamp(deviceless, ACL_STEP_START, nullptr)),
      GIVES(100000, aclprofGetStepTimestamp(nullptr, ACL_STEP_START, stream_)),
      GIVES(0, aclprofGetStepTimestamp(step, ACL_STEP_END, nullptr)),
      GIVES(0, aclprofGetStepTimestamp(step, ACL_STEP_START, stream_)),
      GIVES(100000, aclprofGetStepTimestamp(step, ACL_STEP_START, stream_)),
      GIVES(100000, aclprofWarmup(nullptr)),
      GIVES(100043, aclprofWarmup(config)),
      GIVES(0, Init()),
      GIVES(0, aclprofWarmup(config)),
      GIVES(148047, aclprofWarmup(config)),
      GIVES(0, aclprofStart(config)),
      GIVES(148047, aclprofWarmup(config)),
      GIVES(100000, aclprofGetSupportedFeatures(nullptr, &features)),
      GIVES(100000, aclprofGetSupportedFeatures(&count, nullptr)),
      GIVES(0, aclprofGetSupportedFeaturesV2(&count, &features)),
      GIVES(100000, aclprofGetSupportedFeatures(&count, &features)),
  });
  ASSERT_EQ(count, 3);
  const char* last = static_cast<const char*>(features) + 2 * 272;
  EXPECT_STREQ(last + 8, "MemoryAccess");
  EXPECT_STREQ(last + 96, "2");
  EXPECT_STREQ(last + 128, "all");
  for (aclprofStepInfo* info : {step, deviceless, {}}) aclprofDestroyStepInfo(info);
}

TEST_F(MisuseTest, Subscribe) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  const uint32_t other = LoadModel(kTwoLayers);
  Subscriber plain;
  Subscriber counting(ACL_AICORE_PIPE_UTILIZATION);
  Subscriber unsupported(ACL_AICORE_PIPE_EXECUTE_UTILIZATION);
  int fd = -1;
  const auto* nothing = aclprofCreateSubscribeConfig(0, ACL_AICORE_NONE, &fd);
  CheckRows({
      GIVES_NULL(aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, nullptr)),
      GIVES_NULL(aclprofCreateSubscribeConfig(2, ACL_AICORE_NONE, &fd)),
      GIVES(100000, aclprofDestroySubscribeConfig(nullptr)),
      GIVES(100011, aclprofModelSubscribe(999, nullptr)),
      GIVES(100011, aclprofModelUnSubscribe(999)),
      GIVES(100000, aclprofModelSubscribe(model, nullptr)),
      GIVES(100000, aclprofModelSubscribe(model, nothing)),
      GIVES(500005, aclprofModelSubscribe(model, unsupported.config())),
      GIVES(0, aclprofModelSubscribe(model, plain.config())),
      GIVES(100010, aclprofModelSubscribe(other, counting.config())),
      GIVES(0, aclprofModelUnSubscribe(model)),
      GIVES(0, aclprofDestroySubscribeConfig(nothing)),
  });
}

TEST_F(MisuseTest, Getters) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  Subscriber subscriber;
  ASSERT_OK(aclprofModelSubscribe(model, subscriber.config()));
  Execute(model);
  ASSERT_OK(aclprofModelUnSubscribe(model));
  const char* good = subscriber.bytes().data();
  // The record of the whole run can come before those of its operators.
  char type[8] = {};
  ASSERT_OK(aclprofGetOpType(good, 80, 0, type, sizeof(type)));
  if (std::string_view(type) == "na") good += 80;
  std::string corrupt = subscriber.bytes().substr(0, 80);
  corrupt[30] ^= 1;

  size_t size = 0;
  uint32_t count = 9;
  char text[8];
  const struct {
    const char* data;
    size_t length;
    uint32_t index;
  } bad[] = {
      {nullptr, 80, 0}, {good, 79, 0}, {good, 81, 0}, {corrupt.data(), 80, 0}, {good, 80, 1}};
  for (const auto& [data, length, index] : bad) {
    CheckRows({
        GIVES(index == 0 ? 100000 : 0, aclprofGetOpNum(data, length, &count)),
        GIVES(100000, aclprofGetOpNameLen(data, length, index, &size)),
        GIVES(100000, aclprofGetOpTypeLen(data, length, index, &size)),
        GIVES(100000, aclprofGetOpName(data, length, index, text, 8)),
        GIVES(100000, aclprofGetOpType(data, length, index, text, 8)),
        GIVES(0, aclprofGetOpStart(data, length, index)),
        GIVES(0, aclprofGetOpEnd(data, length, index)),
        GIVES(0, aclprofGetOpDuration(data, length, index)),
        GIVES(0, ProfGetOpExecutionTime(data, length, index)),
        GIVES(100000, aclprofGetModelId(data, length, index)),
        GIVES(100000, aclprofGetGraphId(data, length, index)),
    });
  }
  CheckRows({
      GIVES(100000, aclprofGetOpDescSize(nullptr)),
      GIVES(80, aclprofGetOpDescSize(&size) + size),
      GIVES(100000, aclprofGetOpNum(good, 80, nullptr)),
      GIVES(0, aclprofGetOpNum(good, 0, &count) + count),
      GIVES(100000, aclprofGetOpNameLen(good, 80, 0, nullptr)),
      GIVES(100000, aclprofGetOpName(good, 80, 0, nullptr, 8)),
      GIVES(100000, aclprofGetOpName(good, 80, 0, text, 0)),
      GIVES(0xFF, aclprofGetOpFlag(nullptr, 80, 0)),
      GIVES(0, aclprofGetOpFlag(good, 80, 1)),
      GIVES_NULL(aclprofGetOpAttriValue(good, 80, 0, ACL_SUBSCRIBE_ATTRI_THREADID)),
      // The type is "MatMul", and can be read again and again.
      GIVES(7, aclprofGetOpTypeLen(good, 80, 0, &size) + size),
      GIVES(100000, aclprofGetOpType(good, 80, 0, text, 5)),
      GIVES(0, aclprofGetOpType(good, 80, 0, text, 6)),
      GIVES(0, std::strcmp(text, "MatMu")),
      GIVES(0, aclprofGetOpType(good, 80, 0, static_cast<char*>(std::memset(text, 'x', 8)), 8)),
      GIVES(0, std::strcmp(text, "MatMul")),
  });
}

TEST_F(MisuseTest, Stamps) {
  OpenDevice();
  uint32_t id = 0;
  aclprofEventAttributes attributes{.messageType = 1};
  StartStamps();
  const Stamp stamp("kept past Finalize");
  const std::string longest(1024, 'm');
  CheckRows({
      GIVES(-1, aclprofSetStampTraceMessage(nullptr, "a", 1)),
      GIVES(-1, aclprofSetStampTraceMessage(stamp, nullptr, 1)),
      GIVES(-1, aclprofSetStampTraceMessage(stamp, (longest + "m").c_str(), 1025)),
      GIVES(0, aclprofSetStampTraceMessage(stamp, longest.c_str(), 1024)),
      GIVES(-1, aclprofMark(nullptr)),
      GIVES(100000, aclprofPush(nullptr)),
      GIVES(-1, aclprofPop()),
      GIVES(100000, aclprofRangeStart(nullptr, &id)),
      GIVES(100000, aclprofRangeStart(stamp, nullptr)),
      GIVES(-1, aclprofRangeStop(0)),
      GIVES(-1, aclprofRangeStop(100)),
      GIVES(-1, aclprofRangeStop(UINT32_MAX)),
      GIVES(0, aclprofRangeStart(stamp, &id)),
      GIVES(0, aclprofRangeStop(id)),
      GIVES(-1, aclprofRangeStop(id)),
      GIVES(-1, aclprofMarkEx(nullptr, 1, stream_)),
      GIVES(-1, aclprofMarkEx("a", 1, nullptr)),
      GIVES(-1, aclprofMarkEx("ab", 1, stream_)),
      GIVES(-1, aclprofMarkEx("", 0, stream_)),
      GIVES(-1, aclprofSetStampCategory(nullptr, 1)),
      GIVES(-1, aclprofSetStampPayload(nullptr, 1, &id)),
      GIVES(-1, aclprofSetStampPayload(stamp, 1, nullptr)),
      GIVES(100000, aclprofRangePushEx(nullptr)),
      GIVES(-1, aclprofRangePushEx(&attributes)),
      GIVES(100000, aclprofRangePop()),
      GIVES(-1, aclprofStr2Id("")),
      GIVES(-1, aclprofStr2Id(nullptr)),
      GIVES(0x0000E141001138D9, aclprofStr2Id("Add")),
      // They stay on after Stop,
      GIVES(0, aclprofStop(nullptr)),
      GIVES(0, aclprofPush(stamp)),
      GIVES(0, aclprofMark(stamp)),
      GIVES(0, aclprofPop()),
      GIVES(-1, aclprofPop()),
      // and go off at Finalize.
      GIVES(0, aclprofFinalize()),
      GIVES_NULL(aclprofCreateStamp()),
      GIVES(0, aclprofSetStampTraceMessage(stamp, "a", 1)),
      GIVES(-1, aclprofMark(stamp)),
      GIVES(-1, aclprofPush(stamp)),
      GIVES(100000, aclprofPush(nullptr)),
      GIVES(-1, aclprofPop()),
      GIVES(-1, aclprofRangeStart(stamp, &id)),
      GIVES(-1, aclprofRangeStop(id)),
      GIVES(-1, aclprofSetCategoryName(1, "a")),
      GIVES(-1, aclprofMarkEx("a", 1, stream_)),
  });
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("ACL_PROF_MSPROFTX"));
  std::thread([] { EXPECT_STREQ(aclprofxGetLastError(), ""); }).join();
}

TEST_F(MisuseTest, Options) {
  EXPECT_EQ(aclprofxSetOption("losless", "on"), 100000);
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("losless is not an option"));
  EXPECT_EQ(aclprofxSetOption("memory_limit", "64"), 100000);
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("such as 256MB"));
}

}  // namespace
}  // namespace aclprof::test
