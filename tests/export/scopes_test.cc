#include <gmock/gmock.h>

#include <map>

#include "export/scopes/scope_recorder.h"
#include "input/open.h"
#include "input/scope_feed.h"
#include "support/files.h"

namespace aclprof {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr uint32_t kMainThread = 1;

UserRange Pushed(std::string_view name, int64_t start_ns, int64_t end_ns,
                 UserRange::Role role = UserRange::Role::kRange) {
  return {.kind = UserRange::Kind::kPushPop,
          .label = {name},
          .thread = kMainThread,
          .end_thread = kMainThread,
          .start_ns = start_ns,
          .end_ns = end_ns,
          .role = role};
}

UserRange Started(std::string_view name, int64_t start_ns, int64_t end_ns) {
  UserRange range = Pushed(name, start_ns, end_ns);
  range.kind = UserRange::Kind::kStartStop;
  range.id = start_ns;
  return range;
}

class ScopesTest : public testing::Test {
 protected:
  ScopesTest() { recorder_.OnDevice({}); }

  void Give(std::vector<UserRange> ranges) {
    ScopeFeed(std::move(ranges), recorder_).GiveUpTo(INT64_MAX);
  }

  void RunTask(uint32_t thread, int64_t launch_ns, double ns) {
    recorder_.OnTask({.duration_ns = ns, .op = &op_, .trigger = {thread, false, launch_ns}});
  }

  std::map<std::string, double> ByPath(double Scope::*time) {
    tree_.Sum();
    std::map<std::string, double> times;
    for (ScopeId id = 0; id < tree_.size(); ++id) {
      std::string path;
      for (ScopeId at = id; at != ScopeTree::kRoot; at = tree_[at].parent) {
        path.insert(0, std::string("/").append(tree_[at].name));
      }
      if (tree_[id].*time != 0) times[path] = tree_[id].*time;
    }
    return times;
  }

  Operator op_;
  ScopeTree tree_{/*folds_layers=*/true};
  ScopeRecorder recorder_{tree_};
};

TEST_F(ScopesTest, ATaskBelongsToTheInnermostScopeAtItsLaunch) {
  Give({Pushed("a", 0, 100), Started("b", 20, 50), Pushed("c", 30, 40), Pushed("a", 200, 210)});
  for (const int64_t ns : {10, 25, 35, 45, 60, 150})
    RunTask(kMainThread, ns, static_cast<double>(ns));
  RunTask(kMainThread + 1, 35, 1000);
  EXPECT_THAT(ByPath(&Scope::device_self_ns),
              ElementsAre(Pair("", 1150), Pair("/a", 70), Pair("/a/b", 70), Pair("/a/b/c", 35)));
  EXPECT_THAT(ByPath(&Scope::host_self_ns),
              ElementsAre(Pair("/a", 80), Pair("/a/b", 20), Pair("/a/b/c", 10)));
}

TEST_F(ScopesTest, RequestsThatOverlapAreNoScopes) {
  std::vector<std::string> names;
  std::vector<UserRange> ranges;
  names.reserve(100);
  for (int i = 0; i < 100; ++i) names.push_back(std::string("request ").append(std::to_string(i)));
  for (int64_t i = 0; i < 100; ++i) {
    ranges.push_back(Started(names[i], 100 * i, 100 * i + 150));
    ranges.push_back(Pushed("work", 100 * i + 60, 100 * i + 70));
  }
  Give(ranges);
  EXPECT_THAT(ByPath(&Scope::host_self_ns),
              ElementsAre(Pair("/request 0/work", 10), Pair("/work", 990)));
}

TEST_F(ScopesTest, NamesThatNeverRepeatStayWithTheScopeAroundThem) {
  const ScopeId outer = tree_.Child(ScopeTree::kRoot, UserRange::Role::kRange, "outer");
  ScopeId last = 0;
  for (size_t i = 0; i < ScopeTree::kMaxScopes; ++i) {
    last = tree_.Child(outer, UserRange::Role::kRange, std::to_string(i));
  }
  EXPECT_EQ(last, outer);
}

// Takes the calls that torch_npu's queue thread really made, and enqueues each of them earlier.
TEST_F(ScopesTest, KernelsOfARealTaskQueueFindTheirOperators) {
  REQUIRE_SHARED_DATA();
  struct Calls : EventSink {
    void OnApiRange(const ApiRange& call) override {
      if (call.name.starts_with("aclnn") && !call.name.ends_with("GetWorkspaceSize")) {
        all.emplace(call.start_ns, call.name);
        ends[call.start_ns] = call.end_ns;
      }
    }
    void OnTask(const Task& task) override {
      if (task.op != nullptr) kernels.emplace_back(task.launch.host_ns, task.duration_ns);
      if (task.host_type == "MEMCPY_ASYNC")
        copies.emplace_back(task.launch.host_ns, task.duration_ns);
    }
    std::map<int64_t, std::string> all;
    std::map<int64_t, int64_t> ends;
    std::vector<std::pair<int64_t, double>> kernels, copies;
  } calls;
  const auto runs = OpenRuns(
      *FindRuns(test::SharedPath("data/real/qwen/host_82442_20260603141612661_ascend_pt")));
  Source& source = **runs.front().source;
  ASSERT_TRUE(source.Analyze(calls, {.ordered = true}, {}).ok());
  ASSERT_EQ(calls.kernels.size(), 3957);

  // The host runs 3 ms ahead, which is about a hundred operators. Each has a module of its own.
  constexpr int64_t kLeadNs = 3'000'000;
  std::map<int64_t, std::string> modules;
  std::vector<UserRange> ranges;
  for (const auto& [ns, name] : calls.all) {
    const std::string& module = modules[ns] = std::to_string(ns);
    ranges.push_back(Pushed(module, ns - kLeadNs - 1, ns - kLeadNs + 2, UserRange::Role::kModule));
    ranges.push_back(Pushed(name, ns - kLeadNs, ns - kLeadNs + 1, UserRange::Role::kOperator));
  }
  std::map<std::string, double> expected;
  calls.kernels.insert(calls.kernels.end(), calls.copies.begin(), calls.copies.end());
  for (const auto& [launch_ns, ns] : calls.kernels) {
    const auto after = calls.all.upper_bound(launch_ns);
    const bool in_call =
        after != calls.all.begin() && launch_ns <= calls.ends[std::prev(after)->first];
    if (!in_call) {
      expected[""] += ns;  // Most copies are queued without an operator.
      continue;
    }
    const auto& [start_ns, name] = *std::prev(after);
    expected[std::string("/").append(modules[start_ns]).append("/").append(name)] += ns;
  }
  Give(ranges);
  ASSERT_TRUE(source.Analyze(recorder_, {.ordered = true}, {}).ok());
  EXPECT_EQ(ByPath(&Scope::device_self_ns), expected);
}

}  // namespace
}  // namespace aclprof
