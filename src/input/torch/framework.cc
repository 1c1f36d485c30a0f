#include "input/torch/framework.h"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "ascend/directory/fields.h"

namespace aclprof::torch_npu {
namespace {

namespace fs = std::filesystem;

// The fixed part of each file's records.
#pragma pack(push, 1)
struct OpRecord {
  static constexpr uint8_t kUserScope = 7;
  int64_t start, end, sequence;
  uint64_t pid, thread, end_thread, forward_thread;
  uint8_t scope, async;
};
struct MarkRecord {
  enum Kind : uint64_t { kEnqueueStart, kEnqueueEnd, kDequeueStart, kDequeueEnd };
  int64_t time;
  uint64_t kind, id, thread, pid;
};
struct MemoryRecord {
  static constexpr int8_t kNpu = 20;
  int64_t address, time, bytes, allocated, reserved, active, stream;
  int8_t device_type, device;
  uint8_t component, event, allocator;
  uint64_t thread, pid;
};
struct CollectionRecord {
  uint64_t pid;
  int64_t start, end;
};
struct CallRecord {
  enum Event : uint8_t { kPythonCall, kPythonReturn, kNativeCall, kNativeReturn };
  int64_t time;
  uint64_t thread, pid, key;
  uint8_t event;
};
struct ItemHead {
  uint16_t tag;
  uint32_t bytes;
};
#pragma pack(pop)
static_assert(sizeof(OpRecord) == 58 && sizeof(MarkRecord) == 40 && sizeof(MemoryRecord) == 77 &&
              sizeof(CollectionRecord) == 24 && sizeof(CallRecord) == 33);

using Texts = std::array<std::string_view, 11>;  // By tag.

// Gives each item's tag and content, and returns the bytes that are left over.
size_t ForEachItem(std::string_view bytes, auto visit) {
  while (bytes.size() >= sizeof(ItemHead)) {
    const auto head = Load<ItemHead>(bytes.data());
    if (head.bytes > bytes.size() - sizeof(head)) break;
    visit(head.tag, bytes.substr(sizeof(head), head.bytes));
    bytes.remove_prefix(sizeof(head) + head.bytes);
  }
  return bytes.size();
}

// profiler_info.json, or profiler_info_<rank>.json.
fs::path FindInfo(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with("profiler_info") && name.ends_with(".json")) return entry->path();
  }
  return folder / "profiler_info.json";
}

class FrameworkReader {
 public:
  FrameworkReader(fs::path folder, const fs::path& capture) : folder_(std::move(folder)) {
    vendor::JsonFields info;
    const fs::path path = FindInfo(folder_);
    if (const absl::Status status = info.Parse(Map(path)); !status.ok()) {
      out_.notes.push_back(absl::StrCat(
          path.filename().native(), " is missing or damaged, so ",
          "PyTorch's operators may have wrong times and no kernels, and some tables are left out"));
    }
    ReadSettings(info);
    if (info.IsTrue("/start_info/syscnt_enable")) ReadCounter(info, capture / "host");
  }

  Framework Read() && {
    // The two largest files are read side by side.
    std::future<void> queue = std::async(std::launch::async, [this] { ReadQueue(); });
    ReadOps();
    queue.get();
    if (out_.ops.empty()) out_.notes.emplace_back("FRAMEWORK has no operators of PyTorch's");
    ReadPythonCalls();
    ReadMemory();
    ForEachPlain<CollectionRecord>("torch.gc_record", [&](const CollectionRecord& record) {
      const auto pid = static_cast<uint32_t>(record.pid);
      out_.collections.push_back({HostNs(record.start), HostNs(record.end), pid, pid, "GC"});
    });
    return std::move(out_);
  }

 private:
  struct Counter {
    int64_t ticks;
    int64_t host_ns;
    double hz;
  };

  std::string_view Map(const fs::path& path) {
    absl::StatusOr<MappedFile> file = MappedFile::Open(path);
    const std::lock_guard lock(mutex_);
    if (file.ok()) return out_.files.emplace_back(*std::move(file)).text();
    if (!absl::IsNotFound(file.status())) out_.notes.emplace_back(file.status().message());
    return {};
  }

  void ReadSettings(const vendor::JsonFields& info) {
    const std::string level = info.Text("/config/experimental_config/_profiler_level");
    const std::string cann = info.Text("/cann_version");
    out_.settings = {
        .level = level == "Level_none" ? -1
                 : level == "Level1"   ? 1
                 : level == "Level2"   ? 2
                                       : 0,
        .l2_cache = info.IsTrue("/config/experimental_config/_l2_cache"),
        .network = info.IsTrue("/config/experimental_config/_sys_io"),
        .interconnect = info.IsTrue("/config/experimental_config/_sys_interconnection"),
        .before_cann_9 = cann.starts_with("7.") || cann.starts_with("8.")};
  }

  // The capture's anchor is preferred, since its own records follow that.
  void ReadCounter(const vendor::JsonFields& info, const fs::path& host) {
    constexpr double kUsualHz = 100e6;
    vendor::JsonFields host_info;
    host_info.Parse(Map(host / "info.json")).IgnoreError();
    const std::string_view log = Map(host / "host_start.log");
    const auto either = [&](const char* logged, const char* pointer) {
      return vendor::LogField<int64_t>(log, logged)
          .value_or(info.Integer<int64_t>(pointer).value_or(0));
    };
    counter_ = {either("cntvct", "/start_info/start_cnt"),
                either("clock_monotonic_raw", "/start_info/start_monotonic"),
                host_info.Megahertz("/CPU/0/Frequency")
                    .value_or(info.Megahertz("/start_info/freq").value_or(kUsualHz))};
  }

  // Within a range in which no sum of a few can overflow.
  int64_t HostNs(int64_t time) const {
    constexpr int64_t kLimit = int64_t{1} << 58;
    if (!counter_) return std::clamp(time, -kLimit, kLimit);
    const auto ticks = static_cast<int64_t>(static_cast<uint64_t>(time) - counter_->ticks);
    const double ns = static_cast<double>(ticks) * (1e9 / counter_->hz);
    return std::clamp(counter_->host_ns, -kLimit, kLimit) +
           static_cast<int64_t>(std::clamp<double>(ns, -kLimit, kLimit));
  }

  void NoteDamage(const char* name, size_t bytes) {
    if (bytes == 0) return;
    const std::lock_guard lock(mutex_);
    out_.damaged_bytes += bytes;
    out_.notes.push_back(absl::StrCat("FRAMEWORK/", name, " is cut off or damaged"));
  }

  template <typename Record>
  void ForEachTagged(const char* name, auto visit) {
    size_t damaged = 0;
    const auto read = [&](uint16_t /*tag*/, std::string_view record) {
      if (record.size() < sizeof(Record)) return void(damaged += sizeof(ItemHead) + record.size());
      Texts texts;
      damaged += ForEachItem(record.substr(sizeof(Record)), [&](uint16_t tag, auto text) {
        if (tag < texts.size()) texts[tag] = text;
      });
      visit(Load<Record>(record.data()), texts);
    };
    const size_t left = ForEachItem(Map(folder_ / "FRAMEWORK" / name), read);
    NoteDamage(name, damaged + left);
  }

  template <typename Record>
  void ForEachPlain(const char* name, auto visit) {
    std::string_view bytes = Map(folder_ / "FRAMEWORK" / name);
    for (; bytes.size() >= sizeof(Record); bytes.remove_prefix(sizeof(Record))) {
      visit(Load<Record>(bytes.data()));
    }
    NoteDamage(name, bytes.size());
  }

  Framework::Span SpanOf(int64_t start, int64_t end, const auto& record,
                         std::string_view name) const {
    return {HostNs(start), HostNs(std::max(start, end)), static_cast<uint32_t>(record.pid),
            static_cast<uint32_t>(record.thread), name};
  }

  void ReadOps() {
    ForEachTagged<OpRecord>("torch.op_range", [&](const OpRecord& op, const Texts& texts) {
      out_.ops.push_back({SpanOf(op.start, op.end, op, texts[2]), op.sequence, op.forward_thread,
                          op.scope == OpRecord::kUserScope, texts[3], texts[4], texts[8], texts[9],
                          texts[10]});
    });
    std::ranges::stable_sort(out_.ops, {}, &Framework::Op::start_ns);
  }

  // An end pairs with the latest start of its kind, thread and name.
  void ReadQueue() {
    std::vector<std::pair<MarkRecord, std::string_view>> marks;
    ForEachTagged<MarkRecord>("torch.op_mark", [&](const MarkRecord& mark, const Texts& texts) {
      if (mark.kind <= MarkRecord::kDequeueEnd) marks.emplace_back(mark, texts[1]);
    });
    std::ranges::stable_sort(marks, {}, [](const auto& mark) { return int64_t{mark.first.time}; });
    absl::flat_hash_map<std::tuple<bool, uint64_t, absl::string_view>, std::optional<int64_t>>
        starts;
    for (const auto& [mark, name] : marks) {
      const bool dequeues = mark.kind >= MarkRecord::kDequeueStart;
      std::optional<int64_t>& start = starts[{dequeues, uint64_t{mark.thread}, Absl(name)}];
      if (mark.kind == MarkRecord::kEnqueueStart || mark.kind == MarkRecord::kDequeueStart) {
        start = int64_t{mark.time};
      } else if (const std::optional<int64_t> paired = std::exchange(start, std::nullopt)) {
        (dequeues ? out_.dequeues : out_.enqueues)
            .push_back({SpanOf(*paired, mark.time, mark, name), mark.id});
      }
    }
  }

  void ReadPythonCalls() {
    absl::flat_hash_map<uint64_t, std::string_view> names;
    ForEachTagged<uint64_t>("torch.python_tracer_hash",
                            [&](uint64_t key, const Texts& texts) { names[key] = texts[1]; });
    std::map<uint64_t, std::vector<CallRecord>> threads;
    ForEachPlain<CallRecord>("torch.python_tracer_func", [&](const CallRecord& record) {
      threads[uint64_t{record.thread}].push_back(record);
    });
    for (auto& [thread, records] : threads) {
      std::ranges::stable_sort(records, {}, [](const CallRecord& r) { return int64_t{r.time}; });
      PairCalls(records, names);
    }
  }

  // A call that never returned ends with its thread's last record.
  void PairCalls(const std::vector<CallRecord>& records,
                 absl::flat_hash_map<uint64_t, std::string_view>& names) {
    constexpr std::string_view kObjectFollows = "######";  // After a module's class.
    std::map<std::string_view, std::map<std::string_view, uint32_t>> objects;  // By class.
    std::vector<size_t> open;
    std::vector<Framework::PythonCall>& calls = out_.python_calls;
    for (uint32_t id = 0; id < records.size(); ++id) {
      const CallRecord& record = records[id];
      if (record.event == CallRecord::kPythonCall || record.event == CallRecord::kNativeCall) {
        Framework::PythonCall call{
            SpanOf(record.time, records.back().time, record, names[uint64_t{record.key}]), id,
            open.empty() ? 0 : calls[open.back()].id};
        if (const size_t at = call.name.find(kObjectFollows); at != std::string_view::npos) {
          auto& known = objects[call.name.substr(0, at)];
          call.instance = known.try_emplace(call.name, known.size()).first->second;
          call.name = call.name.substr(0, at);
        }
        open.push_back(calls.size());
        calls.push_back(call);
      } else if (!open.empty()) {
        calls[open.back()].end_ns = HostNs(record.time);
        open.pop_back();
      }
    }
  }

  void ReadMemory() {
    using Event = Framework::MemoryEvent;
    ForEachTagged<MemoryRecord>("torch.memory_usage", [&](const MemoryRecord& r, const Texts&) {
      if (r.device_type != MemoryRecord::kNpu || r.event > 2) return;
      out_.memory.push_back({r.address, HostNs(r.time), r.bytes, r.allocated, r.reserved, r.active,
                             r.stream, r.device, static_cast<Event::Kind>(r.event),
                             r.component == 1, r.allocator == 0, static_cast<uint32_t>(r.thread)});
    });
    std::ranges::stable_sort(out_.memory, {}, &Event::host_ns);
  }

  const fs::path folder_;
  std::optional<Counter> counter_;  // If times are its ticks.
  std::mutex mutex_;                // For the files, notes and damage in `out_`.
  Framework out_;
};

}  // namespace

std::optional<std::string_view> Framework::Op::step() const {
  if (name.find("ProfilerStep#") == std::string_view::npos) return std::nullopt;
  return name.substr(name.rfind('#') + 1);
}

Framework ReadFramework(const fs::path& folder, const fs::path& capture) {
  return FrameworkReader(folder, capture).Read();
}

}  // namespace aclprof::torch_npu
