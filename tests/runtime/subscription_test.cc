#include <fcntl.h>
#include <poll.h>

#include <csignal>

#include "acl/acl_prof_unlisted.h"
#include "base/bytes.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {
namespace {

using testing::ElementsAre;
using SubscriptionTest = ProgramTest;

// Bit by bit, from the definition of CRC-32C.
uint32_t SlowSignature(std::string_view bytes) {
  uint32_t crc = 0xFFFFFFFF;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
  }
  return crc;
}

TEST_F(SubscriptionTest, ReadsTheVendorsExampleRecord) {
  ASSERT_EQ(SlowSignature("123456789"), 0x1CF96D7C);
  const uint64_t record[10] = {uint64_t{1} << 32 | 0xDB778F22, 0, 1, 1000, 2000, 3000};
  EXPECT_EQ(aclprofGetModelId(record, 80, 0), 1);
  EXPECT_EQ(aclprofGetOpDuration(record, 80, 0), 1000);
  EXPECT_EQ(aclprofGetOpStart(record, 80, 0), 2000);
  EXPECT_EQ(aclprofGetOpEnd(record, 80, 0), 3000);
  ASSERT_OK(aclprofxSetOption("OP_TIME_UNIT", "us"));
  EXPECT_EQ(aclprofGetOpDuration(record, 80, 0), 1);
  EXPECT_EQ(aclprofGetOpEnd(record, 80, 0), 3);
}

TEST_F(SubscriptionTest, DeliversSignedRecordsWhileTheSubscriptionIsLive) {
  OpenDevice(1);
  const uint32_t model = LoadModel(kTwoLayers);
  Subscriber subscriber;
  ASSERT_OK(aclprofModelSubscribe(model, subscriber.config()));
  Execute(model);
  pollfd readable{subscriber.read_end(), POLLIN, 0};
  EXPECT_EQ(poll(&readable, 1, 20'000), 1);
  ASSERT_OK(aclprofModelUnSubscribe(model));
  EXPECT_EQ(subscriber.write_end(), -1);

  const std::string& bytes = subscriber.bytes();
  ASSERT_EQ(bytes.size(), 3 * 80);  // With keypoint_op.
  EXPECT_EQ(Load<uint32_t>(bytes.data()), SlowSignature(bytes.substr(4, 76)));
  const std::vector<aclprofxOp> operators = subscriber.operators();
  ASSERT_THAT(subscriber.names(), ElementsAre("fc", "relu"));
  const aclprofxOp& fc = operators[0];
  EXPECT_NEAR(fc.durationNs, 12'500, 20);
  EXPECT_EQ(fc.modelId, model);
  EXPECT_EQ(fc.deviceId, 1);
  EXPECT_EQ(fc.blocks, 24);
  EXPECT_STREQ(fc.core, "AI_CORE");
  ASSERT_EQ(fc.tensorCount, 2);
  EXPECT_THAT(fc.tensors[1].shape, ElementsAre(32, 10, 0, 0, 0, 0, 0, 0));
}

TEST_F(SubscriptionTest, ModelsShareADescriptorUntilTheLastLeaves) {
  OpenDevice();
  const uint32_t a = LoadModel(R"(task { name: "a" tbe { type: "Add" duration_us: 1 } })");
  const uint32_t b = LoadModel(R"(dynamic_shape: true
                                  task { name: "b" tbe { type: "Add" duration_us: 1 } })");
  const uint32_t unsubscribed = LoadModel(kTwoLayers);
  Subscriber subscriber;
  ASSERT_OK(aclprofModelSubscribe(a, subscriber.config()));
  ASSERT_OK(aclprofModelSubscribe(b, subscriber.config()));
  for (const uint32_t model : {a, unsubscribed}) Execute(model);
  ASSERT_OK(aclprofModelUnSubscribe(a));
  EXPECT_NE(fcntl(subscriber.write_end(), F_GETFD), -1);
  for (const uint32_t model : {a, b}) Execute(model);
  ASSERT_EQ(aclmdlUnload(b), 0);
  ASSERT_OK(aclprofModelUnSubscribe(b));
  ASSERT_THAT(subscriber.names(), ElementsAre("a", "b"));
  EXPECT_EQ(subscriber.operators()[1].modelId, b);
}

TEST_F(SubscriptionTest, ALaterSubscriptionStillGetsNames) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  for (int round = 0; round < 3; ++round) {
    Subscriber subscriber;
    ASSERT_OK(aclprofModelSubscribe(model, subscriber.config()));
    Execute(model);
    ASSERT_OK(aclprofModelUnSubscribe(model));
    EXPECT_THAT(subscriber.names(), ElementsAre("fc", "relu"));
  }
}

TEST_F(SubscriptionTest, ADeviceGivesEagerWorkAndAThreadOnlyItsOwn) {
  OpenDevice();
  Subscriber device;
  Subscriber thread;
  ASSERT_OK(aclprofxDeviceSubscribe(0, device.config()));
  ASSERT_OK(ProfOpSubscribe(0, thread.config()));
  Launch(Kernel("here"));
  std::thread([&] { Launch(Kernel("there")); }).join();
  ASSERT_OK(ProfOpUnSubscribe(0));
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  EXPECT_THAT(device.names(), ElementsAre("here", "there"));
  EXPECT_THAT(thread.names(), ElementsAre("here"));
  EXPECT_EQ(device.operators()[0].modelId, UINT32_MAX);
}

constexpr int kMoreThanAPipeHolds = 30'000;

TEST_F(SubscriptionTest, AStalledReaderGetsWholeRecordsAndTheRestIsCounted) {
  OpenDevice();
  Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Launch(Kernel("add"), kMoreThanAPipeHolds);
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  const size_t delivered = subscriber.operators().size();
  EXPECT_GT(delivered, 0);
  EXPECT_LT(delivered, kMoreThanAPipeHolds);
  EXPECT_EQ(delivered + LossCount("subscription_records"), kMoreThanAPipeHolds);
}

TEST_F(SubscriptionTest, AClosedReaderRaisesNoSignal) {
  ASSERT_NE(signal(SIGPIPE, SIG_DFL), SIG_ERR);
  OpenDevice();
  Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  close(std::exchange(subscriber.read_end(), -1));
  Launch(Kernel("add"), 100);
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  EXPECT_EQ(LossCount("subscription_records"), 100);
}

TEST_F(SubscriptionTest, RunsThroughACaptureIfAskedTo) {
  OpenDevice();
  ASSERT_OK(aclprofxSetOption("subscribe_during_capture", "on"));
  Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Launch(Kernel("before"));
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(
      Config(ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS, {0}, ACL_AICORE_PIPE_UTILIZATION)));
  Launch(Kernel("during"));
  const Recorded capture(Stop());
  Launch(Kernel("after"));
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  EXPECT_THAT(subscriber.names(), ElementsAre("before", "during", "after"));
  ASSERT_EQ(capture.operators.size(), 1);
  EXPECT_TRUE(capture.operators[0].counters.has_value());
}

TEST_F(SubscriptionTest, GivesMetricsUntilTheyExpire) {
  setenv("ACLSIM_PACE", "0", 1);
  ASSERT_OK(aclprofxSetOption("lossless", "on"));
  OpenDevice();
  const uint32_t model = LoadModel(R"(task { name: "mm" tbe { type: "MatMul" duration_us: 10
      cube { cycles: 8000 events { key: 0x49 value: 2000 } events { key: 0x4a value: 0 } } } })");
  Subscriber subscriber(ACL_AICORE_ARITHMETIC_UTILIZATION);
  subscriber.StartReading();
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Launch(Kernel("old"), 65'536);
  Execute(model);
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));

  const std::string& bytes = subscriber.bytes();
  uint32_t mm = 0;
  char name[16];
  while (aclprofGetOpName(bytes.data(), bytes.size(), mm, name, sizeof(name)) == 0 &&
         name[0] != 'm')
    ++mm;
  aclprofxMetric metrics[32];
  size_t count = 0;
  EXPECT_EQ(aclprofxGetOpMetrics(bytes.data(), bytes.size(), 0, metrics, 32, &count), 100000);
  EXPECT_THAT(aclprofxGetLastError(), testing::HasSubstr("expired"));
  ASSERT_OK(aclprofxGetOpMetrics(bytes.data(), bytes.size(), 1, metrics, 32, &count));
  ASSERT_OK(aclprofxGetOpMetrics(bytes.data(), bytes.size(), mm, metrics, 32, &count));
  std::map<std::string, double> values;
  for (size_t i = 0; i < count; ++i) values[metrics[i].name] = metrics[i].value;
  EXPECT_EQ(values.at("aic_total_cycles"), 8000);
  EXPECT_EQ(values.at("aic_mac_fp16_ratio"), 0.25);
  EXPECT_EQ(values.at("aic_cube_fops"), 8192 * 2000);
  EXPECT_EQ(values.at("counter_overflow"), 0);
}

}  // namespace
}  // namespace aclprof::test
