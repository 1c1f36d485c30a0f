// A training step that ran on a real 910B. Its timeline is played back as records, and the results
// are compared with what the vendor's tools made of the same run.
#include <rapidjson/document.h>

#include <fstream>
#include <sstream>

#include "absl/strings/str_split.h"
#include "analysis/communication.h"
#include "analysis/rig.h"
#include "records/names.h"
#include "support/files.h"

namespace aclprof::test {
namespace {

constexpr double kToleranceUs = 0.25;

std::string AlexNetFile(const std::string& name) {
  std::stringstream text;
  text << std::ifstream(SharedPath("data/workloads/alexnet/rank0/" + name)).rdbuf();
  return text.str();
}

struct Slice {
  std::string lane;  // The process's name.
  std::string name;
  int thread;
  int64_t start_ns;
  int64_t end_ns;
  const rapidjson::Value* args;

  const rapidjson::Value& operator[](const char* key) const { return (*args)[key]; }
};

uint32_t ValueNamed(std::string_view (*name_of)(uint32_t), const rapidjson::Value& name) {
  for (uint32_t value = 0; value < 32; ++value) {
    if (name_of(value) == name.GetString()) return value;
  }
  return kUnset;
}

class AlexNet : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_SHARED_DATA();
    ReadSlices();
    for (const Slice& slice : slices_) {
      if (slice.name == "ProfilerStep#50") {
        rig_.analysis.OnCapture({.step_range = slice.name});
        rig_.StampAt(slice.start_ns, StampKind::kPush, 1, {slice.name});
        rig_.StampAt(slice.end_ns, StampKind::kPop, 1);
        host_ns_ = slice.start_ns;
      }
      if (slice.lane == "Ascend Hardware") PlayKernel(slice);
      if (slice.lane == "HCCL" && slice.thread == 0) PlayCollective(slice);
    }
    ASSERT_THAT(rig_.Finish(), IsEmpty());
  }

  void ReadSlices() {
    trace_.Parse(AlexNetFile("trace_view.json").c_str());
    std::map<uint64_t, std::string> lanes;
    for (const auto& event : trace_.GetArray()) {
      if (event["name"] != "process_name") continue;
      lanes[event["pid"].GetUint64()] = event["args"]["name"].GetString();
    }
    for (const auto& event : trace_.GetArray()) {
      if (event["ph"] != "X") continue;
      // Microseconds with three decimals; the first seven digits are the same throughout.
      std::string digits = event["ts"].GetString() + 7;
      std::erase(digits, '.');
      const int64_t start_ns = std::stoll(digits);
      slices_.push_back({lanes[event["pid"].GetUint64()], event["name"].GetString(),
                         event["tid"].GetInt(), start_ns,
                         start_ns + std::llround(event["dur"].GetDouble() * 1000),
                         event.HasMember("args") ? &event["args"] : nullptr});
    }
    std::stable_sort(slices_.begin(), slices_.end(),
                     [](const Slice& a, const Slice& b) { return a.start_ns < b.start_ns; });
  }

  void PlayKernel(const Slice& slice) {
    const auto& type = slice["Task Type"];
    if (type != "AI_CORE" && type != "MIX_AIV" && type != "DSA_SQE") return;
    rig_.stream = slice.thread;
    rig_.Launch(host_ns_ += 100, slice["Task Id"].GetUint(), slice.name);
    rig_.Run(slice["Task Id"].GetUint(), slice.start_ns, slice.end_ns);
  }

  // One FFTS+ task, with a subtask for each slice on the planes.
  void PlayCollective(const Slice& op) {
    const uint64_t time = host_ns_ += 100;
    std::vector<const Slice*> tasks;
    for (const Slice& s : slices_) {
      const bool inside = s.start_ns >= op.start_ns && s.start_ns < op.end_ns;
      if (s.lane == "HCCL" && s.thread != 0 && inside) tasks.push_back(&s);
    }
    const uint32_t id = (*tasks[0])["task id"].GetUint();
    rig_.stream = (*tasks[0])["stream id"].GetUint();
    rig_.Track(time + 10, id, reporter::kTrackFftsPlus);
    rig_.Api(kLevelHccl, reporter::kHcclMainStream, time + 5, time + 15);
    rig_.LaunchRange(time, "hcom_allReduce_");
    rig_.Log(Function::kTaskStart, id, op.start_ns);
    rig_.persistent = true;
    for (const Slice* pointer : tasks) {
      const Slice& task = *pointer;
      rig_.Additional(time + 15,
                      reporter::HcclTaskInfo{
                          .name = rig_.Id(task.name),
                          .group = 11'022'204'950'826'225'271U,
                          .local_rank = task["src rank"].GetUint(),
                          .remote_rank = task["dst rank"].GetUint(),
                          .plane = static_cast<uint32_t>(task.thread - 1),
                          .context = task["context id"].GetUint(),
                          .bytes = task["size(Byte)"].GetUint64(),
                          .link = ValueNamed(HcclLinkName, task["link type"]),
                          .transport = ValueNamed(HcclTransportName, task["transport type"]),
                          .rdma_kind = kUnset,
                      });
      rig_.RunSubtask(id, task["context id"].GetUint(), task.start_ns, task.end_ns);
    }
    rig_.persistent = false;
    rig_.Log(Function::kTaskEnd, id, op.end_ns);
  }

  rapidjson::Document trace_;
  std::vector<Slice> slices_;
  Rig rig_{kOrdered};
  uint64_t host_ns_ = 0;
};

TEST_F(AlexNet, HasTheVendorsStepTimes) {
  const std::vector<std::string> lines = absl::StrSplit(AlexNetFile("step_trace_time.csv"), '\n');
  const std::vector<std::string> cells = absl::StrSplit(lines.at(1), ',');
  ASSERT_EQ(rig_.out.steps.size(), 1);
  const StepTime& t = rig_.out.steps[0].time;
  size_t column = 0;
  for (const int64_t ns :
       {t.computing_ns, t.exposed_ns, t.overlapped_ns(), t.communication_ns, t.free_ns,
        t.stage_ns(), t.bubble_ns, t.exposed_ns - t.bubble_ns, t.preparing_ns}) {
    EXPECT_NEAR(static_cast<double>(ns) / 1000, std::stod(cells.at(++column)), kToleranceUs);
  }
}

TEST_F(AlexNet, HasTheVendorsOverlapLanes) {
  std::vector<OverlapInterval> ours = rig_.out.overlaps;
  std::vector<Slice> theirs = slices_;
  std::erase_if(theirs, [](const Slice& slice) { return slice.lane != "Overlap Analysis"; });
  std::stable_sort(ours.begin(), ours.end(), [](auto& a, auto& b) { return a.lane < b.lane; });
  std::stable_sort(theirs.begin(), theirs.end(),
                   [](auto& a, auto& b) { return a.thread < b.thread; });
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) {
    EXPECT_EQ(static_cast<int>(ours[i].lane), theirs[i].thread);
    EXPECT_NEAR(ours[i].start_ns, theirs[i].start_ns, 2);
    EXPECT_NEAR(ours[i].end_ns, theirs[i].end_ns, 2);
  }
}

TEST_F(AlexNet, HasTheVendorsCommunicationTimes) {
  rapidjson::Document expected;
  expected.Parse(AlexNetFile("communication.json").c_str());
  ASSERT_EQ(rig_.out.collectives.size(), 4);
  for (Collective collective : rig_.out.collectives) {
    // The timeline does not say which plane was the main stream's; the data's notes do.
    for (CollectiveTask& task : collective.tasks) task.main = task.plane == 1;
    const CommunicationBreakdown ours = BreakDown(collective);
    const std::string key = collective.DisplayName() + "@" + std::string(collective.group_name);
    const auto& theirs = expected["step50"]["collective"][key.c_str()];
    const auto expect_time = [](double ns, const rapidjson::Value& ms) {
      EXPECT_NEAR(ns / 1000, ms.GetDouble() * 1000, kToleranceUs);
    };
    const auto& times = theirs["Communication Time Info"];
    expect_time(ours.elapsed_ns, times["Elapse Time(ms)"]);
    expect_time(ours.transit_ns, times["Transit Time(ms)"]);
    expect_time(ours.wait_ns, times["Wait Time(ms)"]);
    expect_time(ours.synchronization_ns, times["Synchronization Time(ms)"]);
    expect_time(ours.idle_ns(), times["Idle Time(ms)"]);
    EXPECT_NEAR(ours.wait_ratio(), times["Wait Time Ratio"].GetDouble(), 1e-4);
    for (size_t i = 0; i < ours.bandwidth.size(); ++i) {
      const auto& link = theirs["Communication Bandwidth Info"][ours.kTransportNames[i].data()];
      const auto& bandwidth = ours.bandwidth[i];
      expect_time(bandwidth.transit_ns, link["Transit Time(ms)"]);
      EXPECT_NEAR(bandwidth.bytes, link["Transit Size(MB)"].GetDouble() * 1e6, 0.5);
      EXPECT_NEAR(bandwidth.gigabytes_per_second(), link["Bandwidth(GB/s)"].GetDouble(), 2e-4);
      EXPECT_EQ(bandwidth.sizes.size(), link["Size Distribution"].MemberCount());
    }
  }
}

}  // namespace
}  // namespace aclprof::test
