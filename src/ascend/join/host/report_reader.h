#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ascend/join/device.h"
#include "ascend/join/host/host_thread.h"
#include "ascend/join/host/memory_ledger.h"
#include "base/memory.h"

namespace aclprof {

// Decodes the host's reports, and files each with its thread or its stream.
class ReportReader {
 public:
  ReportReader(Context& context, Devices& devices, OperatorTable& operators, Describer& describer,
               Steps& steps, UserRanges& user_ranges)
      : context_(context),
        devices_(devices),
        operators_(operators),
        describer_(describer),
        steps_(steps),
        user_ranges_(user_ranges),
        memory_(context) {}

  void Read(reporter::Call call, bool persistent, Bytes record);
  void AddStack(uint32_t thread, int64_t host_ns, uint64_t stack);
  void OnTypeName(uint16_t level, uint32_t type);

  // Hands every track that can be described to its stream.
  void PlaceTracks();
  void Finish() { memory_.Finish(); }

 private:
  HostThread& ThreadOf(uint32_t id);
  void ForgetIdleThreads();
  std::string_view TypeName(uint16_t level, uint32_t type);
  const TrackType& TypeOf(uint64_t type);
  // A new connection id; or, with `repeated` set, the one that this persistent record had before.
  uint64_t Connect(Bytes record, bool persistent, bool& repeated);
  void GiveApiRange(const reporter::Head& head, const Range& range, bool persistent);

  void ReadApi(const reporter::Api& api, bool persistent);
  void ReadEvent(const reporter::Event& event, bool persistent);
  void ReadCompact(const reporter::InfoHead& info, bool persistent, Bytes payload);
  void ReadAdditional(const reporter::InfoHead& info, bool persistent, Bytes payload);
  template <typename Payload>
  void Keep(const reporter::InfoHead& info, bool persistent, Bytes payload,
            Details<Payload> Timeline::*details);

  void ReadTrack(const reporter::InfoHead& info, bool persistent, const reporter::TaskTrack& track);
  void Retire(Stream& stream, uint64_t time);
  void ReadCapturedStream(uint64_t time, const reporter::CapturedStream& captured);
  void ReadCapturedOperator(const reporter::InfoHead& info, Bytes payload);
  void ReadMemory(uint64_t time, reporter::OperatorMemory record);
  void ReadFusion(const reporter::InfoHead& info, bool persistent,
                  const reporter::FusionInfo& fusion);

  Context& context_;
  Devices& devices_;
  OperatorTable& operators_;
  Describer& describer_;
  Steps& steps_;
  UserRanges& user_ranges_;
  MemoryLedger memory_;

  CountedMap<uint32_t, std::unique_ptr<HostThread>> threads_;
  std::vector<HostThread*> active_;
  size_t threads_in_calls_ = 0;  // When idle ones were last forgotten.
  HostThread* recent_ = nullptr;
  uint32_t recent_id_ = 0;

  CountedMap<std::string_view, TrackType> track_types_;
  // Task types have ten bits to themselves; the runtime's API names lie above.
  std::array<const TrackType*, 1024> track_type_of_{};
  uint64_t next_connection_ = 1;
  CountedMap<uint64_t, uint64_t> persistent_connections_;  // By a hash of the record.
  bool launched_ = false;                                  // An eager track has come.
};

}  // namespace aclprof
