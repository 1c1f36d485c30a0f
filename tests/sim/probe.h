// A minimal profiler, which drives the simulator's vendor symbols. It reads records by their
// published offsets and not through our structs, so it checks those too.
//
// The simulator reads its environment once, so each test needs a process of its own.
#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "acl/acl_sim.h"
#include "base/bytes.h"
#include "sim/api/vendor.h"
#include "support/files.h"

namespace aclprof::test {

using reporter::Call;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline constexpr uint64_t kTaskTime = 0x8000000084000842;  // What ACL_PROF_TASK_TIME becomes.
inline constexpr int64_t kTicksPerUs = 50;

#define ASSERT_ACL(call) ASSERT_EQ(call, 0) << aclGetRecentErrMsg()

struct Raw {
  std::string bytes;

  template <typename T>
  T At(size_t offset) const {
    return Load<T>(bytes.substr(offset, sizeof(T)).append(sizeof(T), '\0').data());
  }
  uint16_t U16(size_t offset) const { return At<uint16_t>(offset); }
  uint32_t U32(size_t offset) const { return At<uint32_t>(offset); }
  uint64_t U64(size_t offset) const { return At<uint64_t>(offset); }
};

struct HostRecord : Raw {
  reporter::Call call;
  uint32_t flag;
};

struct DeviceTask {
  static constexpr int kWhole = -1;
  int stream;
  int task;
  int context;
  int64_t start;
  int64_t end;
  std::string name;

  int64_t ticks() const { return end - start; }
};

// Installs the hooks, and keeps what they are given.
class Probe : public ::testing::Test {
 protected:
  Probe();

  static void Set(const char* variable, const char* value) { setenv(variable, value, 1); }
  static void Command(reporter::CommandType type, uint64_t switches,
                      const std::vector<uint32_t>& devices = {0}, uint64_t switches_hi = 0);

  // The configuration is given as 32-bit words.
  static int StartChannel(uint32_t channel, std::vector<uint32_t> config, uint32_t device = 0);
  static void StartTaskLog(uint32_t device = 0);

  // Opens device 0, starts its task log and its track, and sends START.
  static void Begin(uint64_t switches = kTaskTime);

  static std::string ReadBytes(uint32_t channel, uint32_t device = 0);
  static std::vector<Raw> Read(uint32_t channel, size_t record_bytes, uint32_t device = 0);

  static uint32_t LoadModel(const std::string& text);
  static aclsimKernel* Kernel(const std::string& text);
  static void Run(const std::string& kernel_text, int times = 1);

  // Records of one call, level and type, in order of arrival.
  std::vector<HostRecord> Host(reporter::Call call, uint16_t level, uint32_t type) const;
  std::vector<HostRecord> Tracks() const { return Host(reporter::Call::kCompact, 5000, 802); }
  std::vector<HostRecord> Launches() const { return Host(reporter::Call::kApi, 10000, 5); }
  std::string Text(uint64_t id) const;

  // Pairs starts with ends, in order of the ends, and names each after the launch around its track.
  std::vector<DeviceTask> Pair(const std::vector<Raw>& log, uint32_t device = 0) const;
  std::vector<DeviceTask> ReadTasks(uint32_t device = 0) const;

  // Only the whole tasks that have a name.
  static std::vector<DeviceTask> Named(std::vector<DeviceTask> tasks);

  std::pair<int, int> DecodeIds(const Raw& stars_record) const;

  std::mutex mutex_;
  std::deque<HostRecord> records_;
  std::map<uint64_t, std::string> texts_;
  std::map<std::pair<uint16_t, uint32_t>, std::string> type_names_;
  std::vector<std::pair<uint32_t, bool>> notices_;
  bool expanded_ = false;

 private:
  static int32_t Keep(reporter::Call call, uint32_t flag, const void* record, uint32_t length);
  std::map<std::pair<int, int>, std::deque<std::string>> Names(uint32_t device) const;
};

}  // namespace aclprof::test
