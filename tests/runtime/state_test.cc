// The vendor's state table, cell by cell.
#include <cstdlib>

#include "support/program.h"

namespace aclprof::test {
namespace {

enum State { kOff, kInit, kRun, kSub, kCmd };
enum Call {
  kCallInit,
  kStart,
  kStartOtherMask,
  kStop,
  kStopOtherMask,
  kFinalize,
  kSubscribe,
  kSubscribeAnother,
  kUnSubscribe,
  kUnSubscribeAnother,
};

struct Outcome {
  aclError code;
  State next;
};

constexpr Outcome kConflictInInit{148047, kInit};
constexpr Outcome kConflictInRun{148047, kRun};
constexpr Outcome kConflictInSub{148047, kSub};
constexpr Outcome kRefused{100042, kCmd};

// clang-format off
constexpr Outcome kStateTable[][5] = {
  //                         OFF             INIT             RUN             SUB             CMD
  /* Init */                {{0, kInit},     {100002, kInit}, {100002, kRun}, kConflictInSub, kRefused},
  /* Start */               {{0, kRun},      {0, kRun},       {0, kRun},      kConflictInSub, kRefused},
  /* Start, other mask */   {{0, kRun},      {0, kRun},       {100010, kRun}, kConflictInSub, kRefused},
  /* Stop */                {{0, kOff},      {0, kInit},      {0, kInit},     kConflictInSub, kRefused},
  /* Stop, other mask */    {{0, kOff},      {0, kInit},      {100010, kRun}, kConflictInSub, kRefused},
  /* Finalize */            {{0, kOff},      {0, kOff},       {0, kOff},      kConflictInSub, kRefused},
  /* Subscribe */           {{0, kSub},      kConflictInInit, kConflictInRun, {148046, kSub}, kRefused},
  /* Subscribe another */   {{0, kSub},      kConflictInInit, kConflictInRun, {0, kSub},      kRefused},
  /* UnSubscribe */         {{100011, kOff}, kConflictInInit, kConflictInRun, {0, kOff},      kRefused},
  /* UnSubscribe another */ {{100011, kOff}, kConflictInInit, kConflictInRun, {100011, kSub}, kRefused},
};
// clang-format on

class StateTest : public ProgramTest, public testing::WithParamInterface<std::tuple<int, int>> {
 protected:
  aclError Make(Call call) {
    switch (call) {
      case kCallInit:
        return Init();
      case kStart:
        return aclprofStart(Config(ACL_PROF_TASK_TIME));
      case kStartOtherMask:
        return aclprofStart(Config(ACL_PROF_ACL_API));
      case kStop:
        return aclprofStop(Config(ACL_PROF_TASK_TIME));
      case kStopOtherMask:
        return aclprofStop(Config(ACL_PROF_ACL_API));
      case kFinalize:
        return aclprofFinalize();
      case kSubscribe:
      case kSubscribeAnother:
        return aclprofModelSubscribe(models_[call - kSubscribe], subscriber_.config());
      case kUnSubscribe:
      case kUnSubscribeAnother:
        return aclprofModelUnSubscribe(models_[call - kUnSubscribe]);
    }
    return -1;
  }

  // Finds the state from the answers that only it gives.
  State Observe() {
    const aclError init = Init();
    if (init == 100002) return aclprofStop(Config(ACL_PROF_L2CACHE)) == 100010 ? kRun : kInit;
    return init == 148047 ? kSub : init == 100042 ? kCmd : kOff;
  }

  void TearDown() override {
    for (const uint32_t model : models_) aclprofModelUnSubscribe(model);
  }

  uint32_t models_[2] = {};
  Subscriber subscriber_;
};

TEST_P(StateTest, GivesTheVendorsCodeAndNextState) {
  const auto [call, state] = GetParam();
  std::filesystem::current_path(out_.path());  // Where a Start without Init writes.
  OpenDevice();
  for (uint32_t& model : models_) model = LoadModel(kTwoLayers);
  if (state == kInit || state == kRun) {
    ASSERT_OK(Make(kCallInit));
  }
  if (state == kRun || state == kSub) {
    ASSERT_OK(Make(state == kRun ? kStart : kSubscribe));
  }
  if (state == kCmd) setenv("PROFILER_SAMPLECONFIG", "{}", 1);

  EXPECT_EQ(Make(static_cast<Call>(call)), kStateTable[call][state].code);
  EXPECT_EQ(Observe(), kStateTable[call][state].next);
}

INSTANTIATE_TEST_SUITE_P(Table, StateTest,
                         testing::Combine(testing::Range<int>(0, std::size(kStateTable)),
                                          testing::Range<int>(kOff, kCmd + 1)));

}  // namespace
}  // namespace aclprof::test
