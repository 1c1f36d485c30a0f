#include "export/timeline/json_trace.h"

#include <cmath>

#include "absl/container/inlined_vector.h"
#include "export/escape.h"
#include "export/formats.h"

namespace aclprof {
namespace {

void WriteArg(TextBuffer& out, const TraceArg& arg) {
  out.Append(arg.key.size() + 3, [&](char* at) {
    *at = '"';
    return std::copy_n("\":", 2, std::ranges::copy(arg.key, at + 1).out);
  });
  if (const auto* whole = std::get_if<uint64_t>(&arg.value)) {
    out << *whole;
  } else if (const auto* with_sign = std::get_if<int64_t>(&arg.value)) {
    out << *with_sign;
  } else if (const auto* real = std::get_if<double>(&arg.value)) {
    std::isfinite(*real) ? out << Exact{*real} : out << "null";
  } else {
    out << JsonText{std::get<std::string_view>(arg.value)};
  }
}

}  // namespace

// It reads microseconds into a double, which resolves a quarter of one, and scales that.
std::optional<int64_t> JsonTrace::ViewedStart(int64_t start_ns) const {
  const int64_t whole_us = start_ns / 1000;
  const double us = static_cast<double>(whole_us) + static_cast<double>(start_ns % 1000) / 1000;
  if (std::abs(us) > 9e15) return start_ns;
  return us == std::trunc(us) ? static_cast<int64_t>(us) * 1000 : std::llround(us * 1000);
}

void JsonTrace::AddProcess(const TraceProcess& process) {
  const TraceLane lane{process.pid, 0, 0};
  AddMetadata(lane, "process_name", {"name", process.name});
  AddMetadata(lane, "process_labels", {"labels", process.label});
  AddMetadata(lane, "process_sort_index", {"sort_index", uint64_t{process.sort_index}});
}

void JsonTrace::AddLane(const TraceLane& lane, std::string_view name) {
  AddMetadata(lane, "thread_name", {"name", name});
  AddMetadata(lane, "thread_sort_index", {"sort_index", uint64_t{lane.sort_index}});
}

void JsonTrace::AddSlice(const TraceLane& lane, const TraceSlice& slice) {
  TextBuffer& out = WritePlace(Begin(slice.name), lane, slice.start_ns);
  Finish(out << R"(,"ph":"X","dur":)" << Thousandths{ElapsedNs(slice.start_ns, slice.end_ns)},
         slice.args);
  AddFlow(slice.flow, lane, slice.start_ns);
}

void JsonTrace::AddCount(const TraceCount& count) {
  TextBuffer& out = WritePlace(Begin(count.name), {count.pid, 0, 0}, count.time_ns);
  absl::InlinedVector<TraceArg, 4> args;
  for (const auto& [unit, value] : count.values) args.push_back({unit, value});
  Finish(out << R"(,"ph":"C")", args);
}

absl::Status JsonTrace::Close() {
  file_.text() << "\n]\n";
  return file_.Close();
}

TextBuffer& JsonTrace::BeginUnnamed() {
  file_.Spill();
  if (std::exchange(any_, true)) file_.text() << ',';
  return file_.text() << "\n{\"name\":";
}

TextBuffer& JsonTrace::Begin(std::string_view name) { return BeginUnnamed() << JsonText{name}; }

TextBuffer& JsonTrace::WritePlace(TextBuffer& out, const TraceLane& lane, int64_t time_ns) {
  // Only the last digits of a time change often, so the text before them is kept for each lane.
  constexpr int64_t kSecondNs = 1'000'000'000;
  const int64_t second = time_ns / kSecondNs;
  Place& place = places_[(lane.pid + 7 * lane.tid) % places_.size()];
  if (second <= 0 || place.second != second || place.pid != lane.pid || place.tid != lane.tid) {
    const size_t start = out.size();
    out << R"(,"pid":)" << lane.pid << R"(,"tid":)" << lane.tid << R"(,"ts":")";
    if (second <= 0) return out << Thousandths{time_ns} << '"';
    out << second;
    place = {lane.pid, lane.tid, second, std::string(out.view().substr(start))};
  } else {
    out << place.text;
  }
  return out << WithinSecond{static_cast<uint32_t>(time_ns % kSecondNs)} << '"';
}

void JsonTrace::Finish(TextBuffer& out, std::span<const TraceArg> args) {
  if (!args.empty()) {
    out << R"(,"args":)";
    char before = '{';
    for (const TraceArg& arg : args) WriteArg(out << std::exchange(before, ','), arg);
    out << '}';
  }
  out << '}';
}

void JsonTrace::AddMetadata(const TraceLane& lane, std::string_view name, const TraceArg& arg) {
  Finish(Begin(name) << R"(,"pid":)" << lane.pid << R"(,"tid":)" << lane.tid << R"(,"ph":"M")",
         {&arg, 1});
}

void JsonTrace::AddFlow(const TraceFlow& flow, const TraceLane& lane, int64_t time_ns) {
  if (flow.kind == TraceFlow::Kind::kNone) return;
  if (flow.origin) AddFlow({flow.kind, true, flow.id}, flow.origin->lane, flow.origin->time_ns);
  TextBuffer& out = BeginUnnamed();
  if (flow.kind == TraceFlow::Kind::kLaunch) {
    out << "\"HostToDevice" << flow.id << R"(","cat":"HostToDevice)";
  } else {
    out << "\"MsTx_" << flow.id << R"(","cat":"MsTx)";
  }
  WritePlace(out << R"(","id":")" << flow.id << '"', lane, time_ns);
  flow.starts ? out << R"(,"ph":"s"})" : out << R"(,"ph":"f","bp":"e"})";
}

std::unique_ptr<TraceWriter> MakeJsonTrace(const std::string& stem) {
  return std::make_unique<JsonTrace>(stem + ".json");
}

}  // namespace aclprof
