// The moves of an inference program, for tests that link libaclprof.so and the simulator.
#pragma once

#include <gmock/gmock.h>
#include <sched.h>
#include <unistd.h>

#include <string>
#include <thread>
#include <vector>

#include "acl/acl_prof_ext.h"
#include "acl/acl_sim.h"
#include "support/files.h"
#include "support/sanitizers.h"

#define EXPECT_OK(call) EXPECT_EQ(call, 0) << aclprofxGetLastError()
#define ASSERT_OK(call) ASSERT_EQ(call, 0) << aclprofxGetLastError()

namespace aclprof::test {

inline uint64_t LossCount(std::string_view cause) {
  std::vector<aclprofxLoss> losses(aclprofxGetLosses(nullptr, 0));
  aclprofxGetLosses(losses.data(), losses.size());
  for (const aclprofxLoss& loss : losses) {
    if (loss.cause == cause) return loss.count;
  }
  ADD_FAILURE() << "no such cause: " << cause;
  return 0;
}

class Stamp {
 public:
  explicit Stamp(std::string_view message) : stamp_(aclprofCreateStamp()) {
    EXPECT_OK(aclprofSetStampTraceMessage(stamp_, message.data(), message.size()));
  }
  Stamp(const Stamp&) = delete;
  ~Stamp() { aclprofDestroyStamp(stamp_); }

  operator void*() const { return stamp_; }

 private:
  void* stamp_;
};

// A pipe that a thread reads to its end.
class Subscriber {
 public:
  explicit Subscriber(aclprofAicoreMetrics metrics = ACL_AICORE_NONE) {
    EXPECT_EQ(pipe(ends_), 0);
    config_ = aclprofCreateSubscribeConfig(1, metrics, &ends_[1]);
  }
  Subscriber(const Subscriber&) = delete;
  ~Subscriber() {
    close(ends_[1]);
    if (reader_.joinable()) reader_.join();
    close(ends_[0]);
    aclprofDestroySubscribeConfig(config_);
  }

  const aclprofSubscribeConfig* config() const { return config_; }
  int& read_end() { return ends_[0]; }
  int write_end() const { return ends_[1]; }

  void StartReading() {
    reader_ = std::thread([this] {
      char buffer[1 << 16];
      for (ssize_t size = 0; (size = read(ends_[0], buffer, sizeof(buffer))) > 0;) {
        bytes_.append(buffer, size);
      }
    });
  }

  // These two wait for the end of the pipe.

  const std::string& bytes() {
    if (!reader_.joinable() && bytes_.empty()) StartReading();
    if (reader_.joinable()) reader_.join();
    return bytes_;
  }

  std::vector<aclprofxOp> operators() {
    std::vector<aclprofxOp> all;
    uint32_t count = 0;
    const std::string& records = bytes();
    EXPECT_OK(aclprofGetOpNum(records.data(), records.size(), &count));
    for (uint32_t i = 0; i < count; ++i) {
      aclprofxOp op{sizeof(op)};
      EXPECT_OK(aclprofxGetOp(records.data(), records.size(), i, &op));
      if (std::string_view(op.name) != "keypoint_op") all.push_back(op);
    }
    return all;
  }

  std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const aclprofxOp& op : operators()) all.emplace_back(op.name);
    return all;
  }

 private:
  int ends_[2] = {-1, -1};
  aclprofSubscribeConfig* config_;
  std::thread reader_;
  std::string bytes_;
};

// Each test has a process to itself, so the simulator need not be shut down.
class ProgramTest : public testing::Test {
 protected:
  // Where allowed. Otherwise each Start would rescue the rings that other tests have left.
  ProgramTest() { unshare(CLONE_NEWIPC); }
  ~ProgramTest() override {
    aclprofFinalize();
    for (const aclprofConfig* config : configs_) aclprofDestroyConfig(config);
    for (aclsimKernel* kernel : kernels_) aclsimDestroyKernel(kernel);
    aclmdlDestroyDataset(no_data_);
  }

  void OpenDevice(int32_t device = 0) {
    if (stream_ == nullptr) {
      ASSERT_EQ(aclInit(nullptr), 0) << aclGetRecentErrMsg();
    }
    ASSERT_EQ(aclrtSetDevice(device), 0) << aclGetRecentErrMsg();
    ASSERT_EQ(aclrtCreateStream(&stream_), 0);
  }

  static uint32_t LoadModel(std::string_view text) {
    uint32_t model = 0;
    EXPECT_EQ(aclmdlLoadFromMem(text.data(), text.size(), &model), 0) << aclGetRecentErrMsg();
    return model;
  }

  void Execute(uint32_t model, int times = 1) {
    for (int i = 0; i < times; ++i) {
      ASSERT_EQ(aclmdlExecute(model, no_data_, no_data_), 0) << aclGetRecentErrMsg();
    }
  }

  aclsimKernel* Kernel(const char* name, uint64_t duration_ns = 1000) {
    const aclsimKernelDesc description{sizeof(description), name, "Add",
                                       ACLSIM_CORE_VECTOR,  8,    duration_ns};
    EXPECT_EQ(aclsimCreateKernel(&description, &kernels_.emplace_back()), 0);
    return kernels_.back();
  }

  void Launch(const aclsimKernel* kernel, int times = 1) {
    for (int i = 0; i < times; ++i) ASSERT_EQ(aclsimLaunchKernel(kernel, stream_), 0);
    ASSERT_EQ(aclrtSynchronizeStream(stream_), 0);
  }

  const aclprofConfig* Config(uint64_t flags, std::vector<uint32_t> devices = {0},
                              aclprofAicoreMetrics metrics = ACL_AICORE_NONE) {
    configs_.push_back(
        aclprofCreateConfig(devices.data(), devices.size(), metrics, nullptr, flags));
    EXPECT_NE(configs_.back(), nullptr) << aclprofxGetLastError();
    return configs_.back();
  }

  aclError Init() { return aclprofInit(out_.path().c_str(), out_.path().native().size()); }

  void StartStamps() {
    ASSERT_OK(Init());
    ASSERT_OK(aclprofStart(Config(ACL_PROF_MSPROFTX, {})));
  }

  // Returns the capture's directory.
  static std::filesystem::path Stop() {
    EXPECT_OK(aclprofStop(nullptr));
    return aclprofxGetCapturePath();
  }

  TempDir out_;
  aclrtStream stream_ = nullptr;

 private:
  std::vector<const aclprofConfig*> configs_;
  std::vector<aclsimKernel*> kernels_;
  aclmdlDataset* no_data_ = aclmdlCreateDataset();
};

inline constexpr char kTwoLayers[] = R"(
    task { name: "fc" tbe { type: "MatMul" blocks: 24 duration_us: 12.5
                            input { shape: [32, 1024] } output { shape: [32, 10] } } }
    task { name: "relu" tbe { type: "Relu" core: AI_VECTOR_CORE duration_us: 3 } })";

}  // namespace aclprof::test
