// A stand-in for mstx's header: the same tables, filled in by the same entry point.
#include <array>
#include <map>

#include "support/program.h"
#include "support/recorded.h"

extern "C" int InitInjectionMstx(int (*get_table)(int, void (****)(), unsigned*));

namespace aclprof::test {
namespace {

struct Mstx {
  void (*mark)(const char*, aclrtStream);
  uint64_t (*start)(const char*, aclrtStream);
  void (*end)(uint64_t);
  void* (*create)(const char*);
  void (*destroy)(void*);
  void (*domain_mark)(void*, const char*, aclrtStream);
  uint64_t (*domain_start)(void*, const char*, aclrtStream);
  void (*domain_end)(void*, uint64_t);
} mstx;

template <typename... Functions>
auto SlotsOf(Functions&... functions) {
  return std::array<void (**)(), 1 + sizeof...(functions)>{
      nullptr, reinterpret_cast<void (**)()>(&functions)...};
}

int GetMstxTable(int module, void (****table)(), unsigned* size) {
  static auto core = SlotsOf(mstx.mark, mstx.start, mstx.end);
  static auto domains =
      SlotsOf(mstx.create, mstx.destroy, mstx.domain_mark, mstx.domain_start, mstx.domain_end);
  if (module != 1 && module != 2) return 1;
  *table = module == 1 ? core.data() : domains.data();
  *size = module == 1 ? core.size() : domains.size();
  return 0;
}

class MstxTest : public ProgramTest {
 protected:
  void SetUp() override { ASSERT_EQ(InitInjectionMstx(GetMstxTable), 0); }

  static std::map<std::string, Recorded::Range> ByMessage(const Recorded& capture) {
    std::map<std::string, Recorded::Range> ranges;
    for (const auto& range : capture.ranges) ranges[range.message] = range;
    return ranges;
  }

  // What is recorded of a mark in each of three domains.
  std::vector<std::string> MarkInEachDomain() {
    StartStamps();
    mstx.mark("default", nullptr);
    for (const char* name : {"io", "net"}) mstx.domain_mark(mstx.create(name), name, nullptr);
    return Recorded(Stop()).messages();
  }
};

TEST_F(MstxTest, RefusesANullCallback) { EXPECT_EQ(InitInjectionMstx(nullptr), 1); }

TEST_F(MstxTest, RecordsMarksAndRangesWithTheirDomains) {
  void* io = mstx.create("io");
  EXPECT_EQ(mstx.create("io"), io);
  EXPECT_EQ(mstx.create(nullptr), nullptr);
  EXPECT_EQ(mstx.start("before the capture", nullptr), 0);

  StartStamps();
  const uint64_t request = mstx.start("request", nullptr);
  const uint64_t read = mstx.domain_start(io, "read", nullptr);
  mstx.end(request);
  std::thread([&] { mstx.domain_end(io, read); }).join();
  mstx.domain_mark(io, std::string(5000, 'x').c_str(), nullptr);
  mstx.mark(nullptr, nullptr);
  mstx.mark("", nullptr);
  mstx.domain_mark(nullptr, "no domain", nullptr);
  mstx.end(0);
  mstx.end(12345);
  mstx.destroy(io);

  auto ranges = ByMessage(Recorded(Stop()));
  ASSERT_THAT(ranges, testing::ElementsAre(testing::Key("read"), testing::Key("request"),
                                           testing::Key(std::string(1024, 'x'))));
  EXPECT_EQ(ranges["request"].label.domain, aclprofStr2Id("default"));
  EXPECT_EQ(ranges["read"].label.domain, aclprofStr2Id("io"));
  EXPECT_FALSE(ranges["read"].open);
  EXPECT_NE(ranges["read"].end_thread, ranges["read"].thread);
}

TEST_F(MstxTest, ARangeOnAStreamSpansItsKernels) {
  OpenDevice();
  const aclsimKernel* add = Kernel("add", 200'000);
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX)));
  const uint64_t id = mstx.start("layer", stream_);
  Launch(add, 2);
  mstx.end(id);
  mstx.mark("done", stream_);
  ASSERT_EQ(aclrtSynchronizeStream(stream_), 0);

  auto ranges = ByMessage(Recorded(Stop()));
  EXPECT_EQ(ranges["layer"].device, 0);
  EXPECT_GE(ranges["layer"].device_end_ns - ranges["layer"].device_start_ns, 399'000);
  EXPECT_EQ(ranges["done"].kind, UserRange::Kind::kStreamMark);
  EXPECT_GE(ranges["done"].device_start_ns, ranges["layer"].device_end_ns);
}

TEST_F(MstxTest, KeepsOnlyIncludedDomains) {
  ASSERT_OK(aclprofxSetOption("domain_include", "default, net"));
  EXPECT_THAT(MarkInEachDomain(), testing::ElementsAre("default", "net"));
}

TEST_F(MstxTest, LeavesOutExcludedDomains) {
  ASSERT_OK(aclprofxSetOption("domain_exclude", "default,net"));
  EXPECT_THAT(MarkInEachDomain(), testing::ElementsAre("io"));
}

}  // namespace
}  // namespace aclprof::test
