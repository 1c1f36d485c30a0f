// What the host did: a user's ranges and marks, and calls into CANN.
#pragma once

#include "export/schema/table.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof::schema {

inline uint64_t GlobalTid(uint32_t pid, uint32_t thread) { return uint64_t{pid} << 32 | thread; }

inline constexpr Table kMsprofTx("msprof_tx",
                                 [](auto& column, const UserRange& range, uint32_t pid) {
  const bool plain = !IsExtended(range);
  column("Device_id", Device{range.device});
  column("pid", pid);
  column("tid", range.thread);
  column("category", If(plain, range.label.category));
  column("event_type", RangeKindName(range));
  column("payload_type", If(plain, range.label.payload_type));
  column("payload_value", If(plain, PayloadOf(range.label)));
  column("Start_time(us)", Time{range.start_ns});
  column("End_time(us)", If(!range.open, Time{range.end_ns}));
  column("message_type", If(plain, 0));
  column("message", range.label.message);
  column("domain", If(!plain, DomainName(range)));
  column("Device Start_time(us)", If(range.device != kNoDevice, Time{range.device_start_ns}));
  column("Device End_time(us)", If(range.device != kNoDevice, Time{range.device_end_ns}));
});

inline constexpr Table kDbRanges("MSTX_EVENTS",
                                 [](auto& column, const UserRange& range, uint32_t pid) {
  column("startNs", Time{range.start_ns});
  column("endNs", If(!range.open, Time{range.end_ns}));
  column("eventType", static_cast<int>(range.kind));
  column("rangeId", range.id);
  column("category", range.label.category);
  column("message", Name{range.label.message});
  column("globalTid", GlobalTid(pid, range.thread));
  column("endGlobalTid", GlobalTid(pid, range.end_thread != 0 ? range.end_thread : range.thread));
  column("domainId", Name{DomainName(range)});
  column("connectionId", std::optional<uint64_t>());
});

inline constexpr Table kPyRanges("ranges", [](auto& column, const UserRange& range) {
  const Label& label = range.label;
  const bool on_device = range.device != kNoDevice;
  column("message", Name{label.message});
  column("domain", Name{DomainName(range)});
  column("kind", Name{RangeKindName(range)});
  column("start_ns", Time{range.start_ns});
  column("duration_ns", If(!range.open, Between(range.start_ns, range.end_ns)));
  column("thread", range.thread);
  column("depth", range.depth);
  column("category", label.category);
  column("device", IfSet(range.device));
  column("device_start_ns", If(on_device, Time{range.device_start_ns}));
  column("device_duration_ns", If(on_device, Between(range.device_start_ns, range.device_end_ns)));
  column("payload", If(label.payload_type != 0 || label.payload != 0, PayloadOf(label)));
});

inline constexpr Table kDbCalls("CANN_API", [](auto& column, const ApiRange& call, uint32_t pid) {
  column("startNs", Time{call.start_ns});
  column("endNs", Time{call.end_ns});
  column("type", call.level);
  column("globalTid", GlobalTid(pid, call.thread));
  column("connectionId", call.connection, kPrimaryKey);
  column("name", Name{CallNameOrType(call)});
});

inline constexpr Table kPyCalls("api_calls", [](auto& column, const ApiRange& call) {
  column("name", Name{call.name});
  column("level", Name{LevelName(call.level)});
  column("item", Name{call.item_name});
  column("start_ns", Time{call.start_ns});
  column("duration_ns", Between(call.start_ns, call.end_ns));
  column("thread", call.thread);
});

}  // namespace aclprof::schema
