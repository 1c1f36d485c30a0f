// The Backend for the Ascend driver and CANN, and for the simulator that stands in for both.
//
// Living with CANN:
// - It chooses its host clock once for all profilers. On 9.x we ask for nanoseconds only when we
//   start a device, or where the CPU's counter is unsteady. CANN's profiler, used after ours in the
//   same process, can therefore still get stretched host times.
// - When its profiler is on, our hooks for records and the clock make way on 9.x. 8.5 cannot remove
//   a hook.
// - An mspti that has subscribed but not started keeps its hooks for records, even after it
//   unsubscribes, so our tasks are then unnamed. If it starts during a capture, it takes the host's
//   records, and the capture says so.
// - Before START we make the event groups that the AI CPU looks for. On an A2 or A3, any task time
//   also starts the AI CPU's channel, for the collectives that it unfolds.
// - At exit, producers get STOP and no FINALIZE, because some of them may be destroyed by then.
#include "hal/backend.h"

#include <array>

#include "ascend/chips.h"
#include "ascend/join/join.h"
#include "ascend/metric_groups.h"
#include "base/status_macros.h"
#include "base/warn.h"
#include "collector/stamp_clock.h"
#include "hal/ascend/device_collection.h"
#include "hal/ascend/name_recovery.h"
#include "hal/ascend/old_graphs.h"
#include "hal/ascend/report_hooks.h"
#include "hal/exit_handler.h"

namespace aclprof {
namespace {

constexpr char kLoadedLate[] =
    "libaclprof.so was loaded after CANN had started, so some operator names may be missing; link "
    "it into the program, or preload it with LD_PRELOAD";

// A producer that loads during a recording builds statics that our STOP at exit needs. It shows
// itself by naming a new family of types.
int32_t OnProducersTypeName(uint16_t level, uint32_t type, const char* name, size_t length) {
  static constinit std::array<std::atomic<bool>, 251> seen{};  // Relaxed: they publish nothing.
  const size_t family = (size_t{level} + (type >> 16)) % seen.size();
  if (IsExitHandlerArmed() && !seen[family].exchange(true, std::memory_order_relaxed)) {
    RenewExitHandler();
  }
  return GetReportHooks().type_name(level, type, name, length);
}

class AscendReportFilter final : public ReportFilter {
 public:
  explicit AscendReportFilter(const Cann& cann) : names_(cann, *this) {}

  void OnReport(reporter::Call call, bool persistent, Bytes record) override {
    names_.Watch(call, record);
    graphs_.Watch(call, persistent, record);
    ForwardingSink::OnReport(call, persistent, record);
  }

  ReportLog ForgetOldGraphs(uint64_t given, int64_t now_ns) override {
    return graphs_.Forget(given, now_ns);
  }

 private:
  NameRecovery names_;
  OldGraphs graphs_;
};

class AscendBackend final : public Backend {
 public:
  absl::Status Attach(void (*on_devices_changed)()) override {
    const bool first = cann() == nullptr;
    ReportHooks hooks = GetReportHooks();
    hooks.type_name = OnProducersTypeName;
    RETURN_IF_ERROR(Cann::Attach(hooks).status());
    cann()->SetDeviceListener(on_devices_changed);
    if (first && !StampsUseCpuCounter()) cann()->AskForNanoseconds();
    return absl::OkStatus();
  }

  BackendKind kind() const override {
    return cann() != nullptr ? cann()->symbols().backend : BackendKind::kNone;
  }

  DeviceSet open_devices() const override { return cann() != nullptr ? cann()->open_devices() : 0; }

  absl::Status CheckNoOtherProfiler() const override { return Cann::CheckNoOtherProfiler(); }

  bool SameCounters(const MetricRequest& a, const MetricRequest& b) const override {
    return SameMetrics(a, b);
  }

  ReportSource Reports() const override {
    if (cann() == nullptr) return {};
    return {cann()->ReportsInTicks(), std::make_unique<AscendReportFilter>(*cann())};
  }

  MakeDecoder decoder() const override { return MakeAscendJoin; }

  bool LogsTasks(ChannelId channel) const override {
    return channel == driver::Channel::kStarsLog || channel == driver::Channel::kHwtsLog;
  }

  // STOP is still sent, because HCCL reports the collectives of graphs only then.
  void BeginExit() override { LimitCommands(Cann::Allowed::kOnlyStop); }
  void EndExit() override { LimitCommands(Cann::Allowed::kNone); }

  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id) const override {
    return cann()->ToDriverId(user_id);
  }

  absl::StatusOr<DeviceInfo> Describe(uint32_t device,
                                      const MetricRequest* metrics) const override {
    ASSIGN_OR_RETURN(DeviceInfo info, DriverDevice(cann()->symbols(), device).Describe());
    if (metrics != nullptr) RETURN_IF_ERROR(SetMetrics(*metrics, info));
    return WithChipFacts(std::move(info));
  }

  std::vector<std::string> MetricGroups(const DeviceInfo& device) const override {
    std::vector<std::string> names;
    for (MetricGroup& group : MetricGroupsOf(device.chip)) names.push_back(std::move(group.name));
    return names;
  }

  bool HasModel(uint32_t model) const override { return IsModelLoaded(kind(), model); }

  absl::Status MarkStream(uint64_t index, StreamMark mark, void* stream) const override {
    using namespace reporter;
    constexpr uint16_t kTags[] = {kTagStart, kTagEnd, kTagMark, kTagRangeEdge};  // By StreamMark.
    return cann()->MarkStream(index, kTags[static_cast<size_t>(mark)], stream);
  }

  absl::Status Prepare() override { return cann()->RenewHooks(); }

  absl::StatusOr<std::unique_ptr<DeviceCollection>> Collect(Collector& collector) override {
    RETURN_IF_ERROR(CheckNoOtherProfiler());
    if (cann()->missed_names()) {
      if (!std::exchange(warned_late_, true)) Warn(kLoadedLate);
      collector.Publish([](RecordSink& sink) { sink.OnNote(kLoadedLate); });
    }
    auto collection = std::make_unique<AscendCollection>(*cann(), collector);
    RETURN_IF_ERROR(collection->StartThreads());
    return collection;
  }

 private:
  static Cann* cann() { return Cann::Attached(); }

  // Producers that were never sent an INIT have built nothing that could be gone by now.
  static void LimitCommands(Cann::Allowed allowed) {
    if (AscendCollection::HasStartedProducers()) cann()->AllowCommands(allowed);
  }

  bool warned_late_ = false;
};

constinit AscendBackend g_ascend_backend;

}  // namespace

Backend& GetBackend() { return g_ascend_backend; }

}  // namespace aclprof
