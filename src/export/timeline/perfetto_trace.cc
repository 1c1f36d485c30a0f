// Perfetto's own format. It pairs the beginnings and ends of slices by their order, so the events
// are sorted, after the descriptions of their tracks and names.
#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "export/escape.h"
#include "export/formats.h"
#include "export/row_sorter.h"
#include "perfetto_trace.pb.h"

namespace aclprof {
namespace {

using perfetto::InternedData;
using perfetto::TracePacket;
using perfetto::TrackDescriptor;
using perfetto::TrackEvent;

// Later strings are written out each time, so that those which never repeat take no memory.
constexpr size_t kMaxInterned = 1 << 16;

class PerfettoTrace final : public TraceWriter {
 public:
  explicit PerfettoTrace(const std::filesystem::path& path)
      : file_(path), events_(path.parent_path() / ".trace.sorting") {
    NewPacket(preamble_).set_sequence_flags(TracePacket::SEQ_INCREMENTAL_STATE_CLEARED);
    Write(preamble_, file_.text());
    TrackDescriptor& root = NewTrack(kRootUuid, "aclprof");
    root.set_child_ordering(TrackDescriptor::EXPLICIT);
    Write(preamble_, file_.text());
  }

  void AddProcess(const TraceProcess& process) override {
    TrackDescriptor& track =
        NewTrack(ProcessUuid(process.pid), process.name + " (" + process.label + ")");
    track.set_parent_uuid(kRootUuid);
    track.set_sibling_order_rank(static_cast<int32_t>(process.sort_index));
    track.set_child_ordering(TrackDescriptor::EXPLICIT);
    Write(preamble_, file_.text());
  }

  void AddLane(const TraceLane& lane, std::string_view name) override {
    TrackDescriptor& track = NewTrack(lanes_[{lane.pid, lane.tid}] = ++last_uuid_, name);
    track.set_parent_uuid(ProcessUuid(lane.pid));
    track.set_sibling_order_rank(static_cast<int32_t>(lane.sort_index));
    Write(preamble_, file_.text());
  }

  void AddSlice(const TraceLane& lane, const TraceSlice& slice) override {
    const uint64_t uuid = lanes_[{lane.pid, lane.tid}];
    const int64_t duration_ns = ElapsedNs(slice.start_ns, slice.end_ns);
    TrackEvent& event =
        NewEvent(duration_ns == 0 ? TrackEvent::TYPE_INSTANT : TrackEvent::TYPE_SLICE_BEGIN, uuid,
                 slice.start_ns);
    if (const uint64_t iid = Intern(names_, slice.name, &InternedData::add_event_names)) {
      event.set_name_iid(iid);
    } else {
      event.set_name(ValidUtf8(slice.name));
    }
    for (const TraceArg& arg : slice.args) Annotate(arg, *event.add_debug_annotations());
    if (slice.flow.kind != TraceFlow::Kind::kNone && !slice.flow.origin) {
      event.add_flow_ids(slice.flow.id << 1 | (slice.flow.kind == TraceFlow::Kind::kMark ? 1 : 0));
    }
    // At one time: what ends, then what begins, the longest first.
    Write(event_, events_.Add({slice.start_ns, ~duration_ns}));
    if (duration_ns == 0) return;
    NewEvent(TrackEvent::TYPE_SLICE_END, uuid, slice.end_ns);
    Write(event_, events_.Add({slice.end_ns, INT64_MIN}));
  }

  void AddCount(const TraceCount& count) override {
    const bool several = count.values.size() > 1;
    for (const auto& [unit, value] : count.values) {
      std::string name(count.name);
      if (several) name.append(" ").append(unit);
      uint64_t& uuid = counters_[{count.pid, name}];
      if (uuid == 0) {
        TrackDescriptor& track = NewTrack(uuid = ++last_uuid_, name);
        track.set_parent_uuid(ProcessUuid(count.pid));
        track.mutable_counter()->set_unit_name(std::string(several ? "" : unit));
        Write(preamble_, file_.text());
      }
      NewEvent(TrackEvent::TYPE_COUNTER, uuid, count.time_ns).set_double_counter_value(value);
      Write(event_, events_.Add({count.time_ns, 0}));
    }
  }

  absl::Status Close() override {
    absl::Status status = events_.Drain([&](std::string_view packet) {
      file_.text() << packet;
      file_.Spill();
    });
    status.Update(file_.Close());
    return status;
  }

 private:
  using Interned = absl::flat_hash_map<std::string, uint64_t>;
  static constexpr uint64_t kRootUuid = 1;

  static uint64_t ProcessUuid(uint32_t pid) { return uint64_t{1} << 32 | pid; }

  static TracePacket& NewPacket(perfetto::Trace& trace) {
    trace.Clear();
    TracePacket& packet = *trace.add_packet();
    packet.set_trusted_packet_sequence_id(1);
    return packet;
  }

  TrackDescriptor& NewTrack(uint64_t uuid, std::string_view name) {
    TrackDescriptor& track = *NewPacket(preamble_).mutable_track_descriptor();
    track.set_uuid(uuid);
    track.set_name(ValidUtf8(name));
    return track;
  }

  TrackEvent& NewEvent(TrackEvent::Type type, uint64_t uuid, int64_t time_ns) {
    TracePacket& packet = NewPacket(event_);
    packet.set_timestamp(time_ns);
    packet.set_sequence_flags(TracePacket::SEQ_NEEDS_INCREMENTAL_STATE);
    TrackEvent& event = *packet.mutable_track_event();
    event.set_type(type);
    event.set_track_uuid(uuid);
    return event;
  }

  void Annotate(const TraceArg& arg, perfetto::DebugAnnotation& annotation) {
    annotation.set_name_iid(Intern(keys_, arg.key, &InternedData::add_debug_annotation_names));
    if (const auto* whole = std::get_if<uint64_t>(&arg.value)) {
      annotation.set_uint_value(*whole);
    } else if (const auto* with_sign = std::get_if<int64_t>(&arg.value)) {
      annotation.set_int_value(*with_sign);
    } else if (const auto* real = std::get_if<double>(&arg.value)) {
      annotation.set_double_value(*real);
    } else if (const uint64_t iid = Intern(values_, std::get<std::string_view>(arg.value),
                                           &InternedData::add_debug_annotation_string_values)) {
      annotation.set_string_value_iid(iid);
    } else {
      annotation.set_string_value(ValidUtf8(std::get<std::string_view>(arg.value)));
    }
  }

  // 0 if the table is full.
  uint64_t Intern(Interned& table, std::string_view text,
                  InternedData::Entry* (InternedData::*add)()) {
    if (const auto known = table.find(Absl(text)); known != table.end()) return known->second;
    if (table.size() == kMaxInterned) return 0;
    const uint64_t iid = table.size() + 1;
    table.emplace(text, iid);
    InternedData::Entry& entry = *(NewPacket(preamble_).mutable_interned_data()->*add)();
    entry.set_iid(iid);
    entry.set_text(ValidUtf8(text));
    Write(preamble_, file_.text());
    file_.Spill();
    return iid;
  }

  void Write(const perfetto::Trace& trace, TextBuffer& out) {
    trace.SerializeToString(&bytes_);
    out << bytes_;
  }

  TextFile file_;
  RowSorter events_;
  perfetto::Trace preamble_;  // Each holds the one packet that is being made.
  perfetto::Trace event_;
  std::string bytes_;
  uint64_t last_uuid_ = kRootUuid;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint64_t> lanes_;
  absl::flat_hash_map<std::pair<uint32_t, std::string>, uint64_t> counters_;
  Interned names_;
  Interned keys_;
  Interned values_;
};

}  // namespace

std::unique_ptr<TraceWriter> MakePerfettoTrace(const std::string& stem) {
  return std::make_unique<PerfettoTrace>(stem + ".pftrace");
}

}  // namespace aclprof
