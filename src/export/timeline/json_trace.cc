// The vendor's dialect of Chrome's trace events. Times are strings, to keep every digit.
#include <cmath>

#include "absl/container/inlined_vector.h"
#include "export/escape.h"
#include "export/formats.h"
#include "export/text_file.h"

namespace aclprof {
namespace {

void WriteArg(TextBuffer& out, const TraceArg& arg) {
  out << '"' << arg.key << "\":";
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

class JsonTrace final : public TraceWriter {
 public:
  explicit JsonTrace(const std::filesystem::path& path) : file_(path) { file_.text() << '['; }

  // It reads microseconds into a double, which resolves a quarter of one, and scales that.
  std::optional<int64_t> ViewedStart(int64_t start_ns) const override {
    const int64_t whole_us = start_ns / 1000;
    const double us = static_cast<double>(whole_us) + static_cast<double>(start_ns % 1000) / 1000;
    if (std::abs(us) > 9e15) return start_ns;
    return us == std::trunc(us) ? static_cast<int64_t>(us) * 1000 : std::llround(us * 1000);
  }

  void AddProcess(const TraceProcess& process) override {
    const TraceLane lane{process.pid, 0, 0};
    AddMetadata(lane, "process_name", {"name", process.name});
    AddMetadata(lane, "process_labels", {"labels", process.label});
    AddMetadata(lane, "process_sort_index", {"sort_index", uint64_t{process.sort_index}});
  }

  void AddLane(const TraceLane& lane, std::string_view name) override {
    AddMetadata(lane, "thread_name", {"name", name});
    AddMetadata(lane, "thread_sort_index", {"sort_index", uint64_t{lane.sort_index}});
  }

  void AddSlice(const TraceLane& lane, const TraceSlice& slice) override {
    // A flow's event shares all this with its slice.
    place_.clear();
    WritePlace(place_, lane, slice.start_ns);
    TextBuffer& out = Begin() << JsonText{slice.name} << place_.view() << R"(,"ph":"X","dur":)"
                              << Thousandths{ElapsedNs(slice.start_ns, slice.end_ns)};
    Finish(out, slice.args);
    if (slice.flow.kind != TraceFlow::Kind::kNone) AddFlow(slice.flow);
  }

  void AddCount(const TraceCount& count) override {
    TextBuffer& out = Begin() << JsonText{count.name};
    WritePlace(out, {count.pid, 0, 0}, count.time_ns);
    absl::InlinedVector<TraceArg, 4> args;
    for (const auto& [unit, value] : count.values) args.push_back({unit, value});
    Finish(out << R"(,"ph":"C")", args);
  }

  absl::Status Close() override {
    file_.text() << "\n]\n";
    return file_.Close();
  }

 private:
  TextBuffer& Begin() {
    file_.Spill();
    if (std::exchange(any_, true)) file_.text() << ',';
    return file_.text() << "\n{\"name\":";
  }

  static void WritePlace(TextBuffer& out, const TraceLane& lane, int64_t time_ns) {
    out << R"(,"pid":)" << lane.pid << R"(,"tid":)" << lane.tid << R"(,"ts":")"
        << Thousandths{time_ns} << '"';
  }

  static void Finish(TextBuffer& out, std::span<const TraceArg> args) {
    if (!args.empty()) {
      out << R"(,"args":)";
      char before = '{';
      for (const TraceArg& arg : args) WriteArg(out << std::exchange(before, ','), arg);
      out << '}';
    }
    out << '}';
  }

  void AddMetadata(const TraceLane& lane, std::string_view name, const TraceArg& arg) {
    Finish(Begin() << JsonText{name} << R"(,"pid":)" << lane.pid << R"(,"tid":)" << lane.tid
                   << R"(,"ph":"M")",
           {&arg, 1});
  }

  void AddFlow(const TraceFlow& flow) {
    TextBuffer& out = Begin();
    if (flow.kind == TraceFlow::Kind::kLaunch) {
      out << "\"HostToDevice" << flow.id << R"(","cat":"HostToDevice)";
    } else {
      out << "\"MsTx_" << flow.id << R"(","cat":"MsTx)";
    }
    out << R"(","id":")" << flow.id << '"' << place_.view();
    flow.starts ? out << R"(,"ph":"s"})" : out << R"(,"ph":"f","bp":"e"})";
  }

  TextFile file_;
  TextBuffer place_;
  bool any_ = false;
};

}  // namespace

std::unique_ptr<TraceWriter> MakeJsonTrace(const std::string& stem) {
  return std::make_unique<JsonTrace>(stem + ".json");
}

}  // namespace aclprof
