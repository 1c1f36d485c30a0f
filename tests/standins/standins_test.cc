// The ways in which the two releases of CANN differ, as a profiler that uses dlopen meets them.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <vector>

#include "base/bytes.h"
#include "libs/hccl.h"
#include "sim/api/vendor.h"
#include "support/files.h"

namespace aclprof {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

#define CALL(symbol) reinterpret_cast<decltype(&(symbol))>(dlsym(RTLD_DEFAULT, #symbol))

extern "C" {
int32_t profRegCtrlCallback(int32_t (*)(uint32_t, void*, uint32_t));
int32_t profRegReporterCallback(int32_t (*)(uint32_t, uint32_t, void*, uint32_t));
int aclprofStart(const void*);
}

std::vector<uint32_t> opened, control_kinds;
std::vector<uint64_t> launches;
std::vector<std::string> type_names;

// Later libraries find the earlier ones by soname, as they would through LD_LIBRARY_PATH.
void Install(const std::string& folder) {
  for (const std::string name : {"ascend_hal", "profapi", "ascendcl", "hccl"}) {
    const auto path = test::BuildPath("tests/standins") / folder / ("lib" + name + ".so");
    ASSERT_NE(dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL), nullptr) << dlerror();
  }
}

template <typename Function>
int32_t Hook(int32_t which, Function* function) {
  return CALL(MsprofRegisterProfileCallback)(which, reinterpret_cast<void*>(function), 8);
}

int32_t OnDevice(void* notice, uint32_t /*length*/) {
  opened.push_back(Load<uint32_t>(static_cast<char*>(notice) + 4));
  return 0;
}

int32_t OnApi(uint32_t /*flag*/, const reporter::Api* api) {
  if (api->head.level == 10000 && api->head.type == 5) launches.push_back(api->item);
  return 0;
}

int32_t OnTypeName(uint16_t /*level*/, uint32_t /*type*/, const char* name, size_t length) {
  type_names.emplace_back(name, length);
  return 0;
}

int32_t OnControl(uint32_t kind, void* /*data*/, uint32_t /*length*/) {
  control_kinds.push_back(kind);
  return 0;
}

void SendStart() {
  reporter::Command command{0x4000803, 0, 1, {0}, kNoModel, reporter::CommandType::kStart};
  ASSERT_EQ(CALL(profSetProfCommand)(&command, sizeof command), 0);
}

TEST(Cann9, ReplaysOpenDevicesToHook16AndIgnoresHook1) {
  Install("9");
  EXPECT_EQ(CALL(profRegCtrlCallback), nullptr);
  EXPECT_EQ(Hook(1, OnDevice), 0);
  ASSERT_EQ(CALL(aclrtSetDevice)(3), 0);
  EXPECT_THAT(opened, IsEmpty());
  EXPECT_EQ(Hook(16, OnDevice), 0);
  EXPECT_THAT(opened, ElementsAre(3));
}

TEST(Cann9, ReachesAProducerThatRegistersLateThroughDlsym) {
  Install("9");
  Hook(9, OnApi);
  ASSERT_EQ(CALL(aclrtSetDevice)(0), 0);
  SendStart();
  ASSERT_EQ(CALL(HcclStandinAllReduce)(16, nullptr), 0);
  ASSERT_THAT(launches, ElementsAre(0x9A4A934674463CCE));
  EXPECT_STREQ(CALL(MsprofId2Str)(launches[0]), "hcom_allReduce_");
}

TEST(Cann9, HasAProfilerOfItsOwnAndNoSimulatorByName) {
  Install("9");
  EXPECT_EQ(CALL(aclprofStart)(nullptr), 500005);
  EXPECT_EQ(dlopen("libaclsim.so.1", RTLD_NOW | RTLD_NOLOAD), nullptr);
}

TEST(Cann85, HooksWorkOnceTheCallbacksPrecedeAclInit) {
  Install("8.5");
  EXPECT_EQ(CALL(MsprofId2Str), nullptr);
  EXPECT_NE(Hook(16, OnDevice), 0);
  Hook(1, OnDevice);
  Hook(11, OnTypeName);
  CALL(profRegCtrlCallback)(OnControl);
  ASSERT_EQ(CALL(aclInit)(nullptr), 0);
  ASSERT_EQ(CALL(aclrtSetDevice)(0), 0);
  EXPECT_THAT(opened, ElementsAre(0));
  SendStart();
  EXPECT_THAT(type_names, IsEmpty());
  CALL(profRegReporterCallback)([](uint32_t, uint32_t, void*, uint32_t) { return 0; });
  SendStart();
  EXPECT_THAT(type_names, Contains("KERNEL_AICORE"));
  ASSERT_EQ(CALL(aclFinalize)(), 0);
  EXPECT_THAT(control_kinds, ElementsAre(0xFF, 3));
}

TEST(Cann85, HooksStayInertAfterAclInit) {
  Install("8.5");
  ASSERT_EQ(CALL(aclInit)(nullptr), 0);
  EXPECT_EQ(Hook(1, OnDevice), 0);
  EXPECT_EQ(CALL(profRegCtrlCallback)(OnControl), 0);
  ASSERT_EQ(CALL(aclrtSetDevice)(0), 0);
  EXPECT_THAT(opened, IsEmpty());
}

TEST(Cann85, DoesNotReplayDevices) {
  Install("8.5");
  CALL(profRegCtrlCallback)(OnControl);
  ASSERT_EQ(CALL(aclrtSetDevice)(0), 0);
  Hook(1, OnDevice);
  ASSERT_EQ(CALL(aclrtSetDevice)(1), 0);
  EXPECT_THAT(opened, ElementsAre(1));
}

TEST(MissingSymbol, TheDriverLacksPollAlone) {
  Install("missing_symbol");
  EXPECT_EQ(CALL(prof_channel_poll), nullptr);
  EXPECT_NE(CALL(prof_channel_read), nullptr);
}

}  // namespace
}  // namespace aclprof
