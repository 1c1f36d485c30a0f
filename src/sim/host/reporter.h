// How the simulated runtime, graph engine and HCCL report to a profiler.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ascend/layout/reporter.h"
#include "base/bytes.h"
#include "sim/clock.h"
#include "sim/switchboard.h"

namespace aclprof::sim {

// A kind of range that has a registered name.
struct RangeType {
  uint16_t level;
  uint32_t type;
  const char* name;
};

namespace range_type {
inline constexpr RangeType kLaunchKernel{kLevelAcl, 0x10001, "aclsimLaunchKernel"};
inline constexpr RangeType kCompile{kLevelAcl, 0x10002, "opCompile"};
inline constexpr RangeType kLoadModel{kLevelAcl, 0x20001, "aclmdlLoad"};
inline constexpr RangeType kUnloadModel{kLevelAcl, 0x20002, "aclmdlUnload"};
inline constexpr RangeType kExecute{kLevelAcl, 0x20003, "aclmdlExecute"};
inline constexpr RangeType kExecuteAsync{kLevelAcl, 0x20004, "aclmdlExecuteAsync"};
inline constexpr RangeType kMalloc{kLevelAcl, 0x30001, "aclrtMalloc"};
inline constexpr RangeType kFree{kLevelAcl, 0x30002, "aclrtFree"};
inline constexpr RangeType kMemcpy{kLevelAcl, 0x30003, "aclrtMemcpy"};
inline constexpr RangeType kMemcpyAsync{kLevelAcl, 0x30004, "aclrtMemcpyAsync"};
inline constexpr RangeType kSyncStream{kLevelAcl, 0x30005, "aclrtSynchronizeStream"};
inline constexpr RangeType kSyncDevice{kLevelAcl, 0x30006, "aclrtSynchronizeDevice"};
inline constexpr RangeType kRtLaunch{kLevelRuntime, 1001, "KernelLaunch"};
inline constexpr RangeType kRtCopy{kLevelRuntime, 1002, "MemCopy"};
inline constexpr RangeType kRtCopyAsync{kLevelRuntime, 1003, "MemcpyAsync"};
inline constexpr RangeType kRtExecute{kLevelRuntime, 1004, "ModelExecute"};
inline constexpr RangeType kRtSync{kLevelRuntime, 1005, "StreamSynchronize"};

// By Collective::command.
inline constexpr RangeType kCollectives[] = {
    {kLevelAcl, 0x70002, "HcclAllReduce"},     {kLevelAcl, 0x70006, "HcclAllGather"},
    {kLevelAcl, 0x70007, "HcclReduceScatter"}, {kLevelAcl, 0x7000A, "HcclAlltoAll"},
    {kLevelAcl, 0x70001, "HcclBroadcast"},     {kLevelAcl, 0x70003, "HcclReduce"},
    {kLevelAcl, 0x70004, "HcclSend"},          {kLevelAcl, 0x70005, "HcclRecv"}};

inline constexpr RangeType kOthers[] = {
    kLaunchKernel, kLoadModel,   kUnloadModel, kExecute,    kExecuteAsync, kMalloc,
    kFree,         kMemcpy,      kMemcpyAsync, kSyncStream, kSyncDevice,   kRtLaunch,
    kRtCopy,       kRtCopyAsync, kRtExecute,   kRtSync,     kCompile};
}  // namespace range_type

// Producers do this at every START.
void RegisterTypeNames();

// When a graph's record is reported. These are bits.
using Occasions = uint8_t;
inline constexpr Occasions kAtBuild = 1, kAtStart = 2, kAtStop = 4;

// The records that describe a graph, each kept for the occasions on which CANN reports it.
class Tape {
 public:
  struct Terms {
    uint64_t needs;
    Occasions occasions;
    uint32_t flag;
  };

  [[gnu::cold, gnu::noinline]] void Add(Terms terms, reporter::Call call, Bytes record);
  size_t size() const { return entries_.size(); }

  // Puts the records in the order in which CANN reports them, which is by kind.
  void Seal();

  // At a START, the graph engine's records also need the switch for loaded models.
  void Play(uint64_t switches, Occasions occasion, size_t first = 0) const;

 private:
  struct Entry {
    Terms terms;
    reporter::Call call;
    int rank;
    std::string record;
  };
  std::vector<Entry> entries_;
};

// Reports on the calling thread. Each record names the switches that it needs, all of them.
class Reporter {
 public:
  explicit Reporter(uint64_t switches) : switches_(switches) {}
  explicit Reporter(Tape& tape)
      : switches_(~reporter::kSwitchRuntimeApi), tape_(&tape), style_{.flag = 0} {}

  struct Style {
    uint32_t flag = 1;
    Occasions occasions = kAtBuild | kAtStart;  // Of a taped record.
  };

  // What `report` sends has this style.
  template <typename Report>
  void With(Style style, Report report) {
    std::swap(style_, style);
    report();
    style_ = style;
  }
  Style style() const { return style_; }

  bool Wants(uint64_t needs) const { return (switches_ & needs) == needs; }
  bool WantsAny(uint64_t switches) const { return (switches_ & switches) != 0; }

  // A thread's timestamps always rise, so its ranges nest without doubt. Next() spares the clock.
  uint64_t Now() {
    const uint64_t now = switchboard::Timestamp();
    if (!switchboard::UsesCpuCounter()) host_time_ = static_cast<Nanos>(now);
    uint64_t& last = thread().last_time;
    return last = std::max(now, last + 1);
  }
  uint64_t Next() { return ++thread().last_time; }

  // The time of the last Now(), if that read the host's clock: a launch need not read it again.
  Nanos RecentHostTime() const { return host_time_ != 0 ? host_time_ : HostNs(); }

  void Range(uint64_t needs, uint16_t level, uint32_t type, uint64_t begin, uint64_t end,
             uint64_t item) {
    if (!Wants(needs)) return;
    Send(needs, reporter::Call::kApi,
         BytesOf(reporter::Api{Head(level, type), 0, begin, end, item}));
  }

  // Either end of a model's load or execution.
  void ModelEvent(uint32_t type, uint32_t request, uint32_t model);

  template <typename Payload>
  void Compact(uint64_t needs, uint64_t time, const Payload& payload) {
    Info<reporter::kCompactBytes>(needs, reporter::Call::kCompact, Payload::kLevel, time, payload);
  }

  template <typename Payload>
  void Additional(uint64_t needs, uint64_t time, const Payload& payload,
                  uint16_t level = Payload::kLevel) {
    Info<reporter::kAdditionalBytes>(needs, reporter::Call::kAdditional, level, time, payload);
  }

  [[gnu::cold, gnu::noinline]] void Captured(uint64_t time, reporter::CapturedOperator op,
                                             const std::vector<reporter::TensorInfo>& tensors);

 private:
  struct Thread {
    uint32_t id;
    uint64_t last_time;
  };
  static Thread& ThisThread();
  Thread& thread() { return thread_ != nullptr ? *thread_ : *(thread_ = &ThisThread()); }

  reporter::Head Head(uint16_t level, uint32_t type) {
    return {reporter::kMagic, level, type, thread().id};
  }

  template <size_t kBytes, typename Payload>
  void Info(uint64_t needs, reporter::Call call, uint16_t level, uint64_t time,
            const Payload& payload) {
    if (!Wants(needs)) return;
    constexpr size_t kRoom = kBytes - sizeof(reporter::InfoHead);
    static_assert(sizeof payload <= kRoom);
    struct {
      reporter::InfoHead head;
      uint8_t payload[kRoom];
    } record;
    record.head = {Head(level, Payload::kType), kRoom, time};
    Store(record.payload, payload);
    std::memset(record.payload + sizeof payload, 0, kRoom - sizeof payload);
    Send(needs, call, BytesOf(record));
  }

  void Send(uint64_t needs, reporter::Call call, Bytes record) {
    if (tape_ != nullptr) return tape_->Add({needs, style_.occasions, style_.flag}, call, record);
    switchboard::Report(call, style_.flag, record.data(), record.size());
  }

  uint64_t switches_;
  Tape* tape_ = nullptr;
  Thread* thread_ = nullptr;
  Nanos host_time_ = 0;
  Style style_;
};

// Reports an ACL or runtime call that lasts as long as this does.
class ScopedRange {
 public:
  ScopedRange(Reporter reporter, const RangeType& type)
      : reporter_(reporter),
        type_(type),
        needs_(type.level == kLevelAcl ? reporter::kSwitchAclApi : reporter::kSwitchRuntimeApi),
        begin_(reporter_.Wants(needs_) ? reporter_.Now() : 0) {}
  ScopedRange(const ScopedRange&) = delete;
  ~ScopedRange() {
    if (begin_ != 0) reporter_.Range(needs_, type_.level, type_.type, begin_, reporter_.Now(), 0);
  }

 private:
  Reporter reporter_;
  const RangeType& type_;
  uint64_t needs_;
  uint64_t begin_;
};

}  // namespace aclprof::sim
