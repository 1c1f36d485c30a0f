// The SQLite exports of msprof, of the PyTorch profiler and of aclprof, which share one schema.
#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "input/results.h"
#include "input/sqlite_reader.h"

namespace aclprof {
namespace {

using Cells = SqliteReader::Row;

uint32_t IdIn(const Cells& cells, std::string_view column) {
  return static_cast<uint32_t>(cells.Integer(column, kUnset));
}

// 65534 is N/A, and 65535 an invalid value.
uint32_t EnumIn(const Cells& cells, std::string_view column) {
  const uint32_t value = IdIn(cells, column);
  return value < 65534 ? value : kUnset;
}

int64_t TimeIn(const Cells& cells, std::string_view column) {
  return std::clamp<int64_t>(cells.Integer(column), 0, Results::kMaxTimeNs);
}

// The database has nanoseconds and bytes, and no units in its names.
std::pair<std::string, double> ColumnAndScale(std::string name) {
  if (name == "aic_total_time" || name == "total_time") name = "aicore_time";
  if (name == "aiv_total_time") name = "aiv_time";
  if (name.ends_with("_time")) return {name + "(us)", 1e-3};
  if (name.ends_with("_datas")) return {name + "(KB)", 1};
  if (name == "cube_utilization") return {name + "(%)", 1};
  if (name.find("_bw") != std::string::npos) return {name + "(GB/s)", 0x1p-30};
  return {name, 1};
}

class DatabaseReader {
 public:
  DatabaseReader(SqliteReader& file, Results& results) : file_(file), out_(results) {}

  void Read() {
    file_.ForEachRow("STRING_IDS", [&](const Cells& cells) {
      strings_[cells.Integer("id")] = &out_.operators.Keep(cells.Text("value"));
    });
    ReadDescription();
    ReadSteps();
    ReadCalls();
    ReadOperators();
    ReadMetrics();
    ReadCollectives();
    ReadTasks();
    ReadRanges();
    if (!out_.rows.empty() && !out_.has_operators())
      out_.notes.emplace_back("the database names no operator");
  }

  // The host's ranges around the steps of the PyTorch profiler.
  void ReadSteps() {
    file_.ForEachRow("STEP_TIME", [&](const Cells& cells) {
      Step step{.source = Step::Source::kUserRange, .index = IdIn(cells, "id")};
      if (ReadSpan(cells, step)) out_.steps.push_back(step);
    });
  }

 private:
  // What other tables say about the rows of TASK with one globalTaskId. A graph's task has a row
  // for each run.
  struct Details {
    const Operator* op = nullptr;
    const Copy* copy = nullptr;
    std::vector<uint32_t> metrics;  // Rows of Results::metric_values, by run.
    size_t runs = 0;
    std::optional<CollectiveTask> part;
    std::vector<size_t> collectives;  // Those that it is a part of, by run.
  };

  const std::string* String(const Cells& cells, std::string_view column) const {
    const auto found = strings_.find(cells.Integer(column, -1));
    return found != strings_.end() ? found->second : nullptr;
  }

  std::string_view Name(const Cells& cells, std::string_view column) const {
    const std::string* text = String(cells, column);
    return text != nullptr ? std::string_view(*text) : std::string_view();
  }

  std::string_view Word(const Cells& cells, std::string_view column) const {
    const std::string_view text = Name(cells, column);
    return text == "N/A" ? std::string_view() : text;
  }

  template <typename Event>
  bool ReadSpan(const Cells& cells, Event& event, uint32_t device = 0) {
    event.start_ns = TimeIn(cells, "startNs");
    event.end_ns = TimeIn(cells, "endNs");
    const int64_t ns = event.end_ns - event.start_ns;
    const bool possible =
        event.start_ns != 0 && ns >= 0 && ns <= Results::kMaxDurationNs && device < kMaxDevices;
    out_.impossible_rows += !possible;
    return possible;
  }

  void ReadDescription() {
    CaptureInfo& capture = out_.capture;
    file_.ForEachRow("META_DATA", [&](const Cells& cells) {
      if (cells.Text("name") == "ACLPROF_BACKEND") capture.backend = BackendKind::kSimulator;
    });
    file_.ForEachRow("SESSION_TIME_INFO",
                     [&](const Cells& cells) { capture.start_ns = TimeIn(cells, "startTimeNs"); });
    file_.ForEachRow("HOST_INFO",
                     [&](const Cells& cells) { capture.host = cells.Text("hostName"); });
    file_.ForEachRow("RANK_DEVICE_MAP", [&](const Cells& cells) {
      capture.rank = static_cast<int32_t>(cells.Integer("rankId", -1));
    });
    file_.ForEachRow("NPU_INFO", [&](const Cells& cells) {
      out_.chip = cells.Text("name");
      only_device_ = IdIn(cells, "id");
    });
    file_.ForEachRow("AICORE_FREQ", [&](const Cells& cells) {
      const uint32_t device = IdIn(cells, "deviceId");
      if (device >= kMaxDevices) return;
      out_.frequencies.push_back({device, TimeIn(cells, "timestampNs"), IdIn(cells, "freq")});
    });
  }

  void ReadCalls() {
    file_.ForEachRow("CANN_API", [&](const Cells& cells) {
      const auto thread = static_cast<uint64_t>(cells.Integer("globalTid"));
      out_.capture.pid = thread >> 32;
      ApiRange call{.thread = static_cast<uint32_t>(thread),
                    .level = static_cast<uint16_t>(cells.Integer("type")),
                    .name = Name(cells, "name"),
                    .connection = out_.calls.size() + 1};
      if (!ReadSpan(cells, call)) return;
      launches_[cells.Integer("connectionId", -1)] = &out_.launches.emplace_back(
          Launch{.thread = call.thread, .host_ns = call.start_ns, .connection = call.connection});
      out_.calls.push_back(call);
    });
    launches_.erase(-1);
  }

  const Launch* LaunchIn(const Cells& cells) const {
    const auto found = launches_.find(cells.Integer("connectionId", -1));
    return found != launches_.end() ? found->second : nullptr;
  }

  void ReadOperators() {
    file_.ForEachRow("COMPUTE_TASK_INFO", [&](const Cells& cells) {
      const auto word = [&](const char* column) { return Word(cells, column); };
      const auto count = [&](const char* column, const char* older) {
        return static_cast<uint32_t>(cells.Integer(column, cells.Integer(older)));
      };
      details_[cells.Integer("globalTaskId")].op = &out_.operators.Intern(
          {Name(cells, "name"),
           word("opType"),
           word("taskType"),
           word("opState"),
           word("hf32Eligible"),
           {word("inputShapes"), word("inputDataTypes"), word("inputFormats"), word("outputShapes"),
            word("outputDataTypes"), word("outputFormats")},
           count("blockNum", "blockDim"),
           count("mixBlockNum", "mixBlockDim")});
    });
    file_.ForEachRow("MEMCPY_INFO", [&](const Cells& cells) {
      details_[cells.Integer("globalTaskId")].copy = &out_.copies.emplace_back(
          Copy{static_cast<uint64_t>(cells.Integer("size")), IdIn(cells, "memcpyOperation")});
    });
  }

  // A row is one value. The n-th of a task and a metric is of that task's n-th run.
  void ReadMetrics() {
    struct Column {
      size_t index;
      double scale;
    };
    absl::flat_hash_map<const std::string*, Column> columns;
    absl::flat_hash_map<std::pair<int64_t, size_t>, size_t> repeats;
    file_.ForEachRow("TASK_PMU_INFO", [&](const Cells& cells) {
      const std::string* name = String(cells, "name");
      if (name == nullptr) return;
      if (!columns.contains(name)) {
        if (columns.size() == Results::kMaxMetrics) return;
        auto [column, scale] = ColumnAndScale(*name);
        columns[name] = {out_.metric_columns.size(), scale};
        out_.metric_columns.push_back(std::move(column));
      }
      const Column column = columns[name];
      const int64_t task = cells.Integer("globalTaskId");
      std::vector<uint32_t>& runs = details_[task].metrics;
      const auto is_set = [&](const std::vector<double>& values) {
        return column.index < values.size() && !std::isnan(values[column.index]);
      };
      const size_t run = !runs.empty() && is_set(out_.metric_values[runs[0]])
                             ? ++repeats[{task, column.index}]
                             : 0;
      if (run == runs.size()) {
        runs.push_back(out_.metric_values.size());
        out_.metric_values.emplace_back();
      }
      std::vector<double>& values = out_.metric_values[runs[run]];
      values.resize(columns.size(), NAN);
      values[column.index] = cells.Real("value", NAN) * column.scale;
    });
  }

  void ReadCollectives() {
    absl::flat_hash_map<int64_t, size_t> by_id;
    file_.ForEachRow("COMMUNICATION_OP", [&](const Cells& cells) {
      Collective op = out_.operators.CollectiveOf(Name(cells, "opName"), Word(cells, "opType"));
      op.device = static_cast<uint32_t>(cells.Integer("deviceId", only_device_));
      if (!ReadSpan(cells, op, op.device)) return;
      op.group_name = Word(cells, "groupName");
      // Releases give the group's name, or its hash in decimal.
      if (!absl::SimpleAtoi(Absl(op.group_name), &op.group)) op.group = StringId(op.group_name);
      op.ranks = IdIn(cells, "rankSize");
      op.data_type = EnumIn(cells, "dataType");
      op.count = cells.Integer("count");
      op.algorithm = Word(cells, "algType");
      op.relay = cells.Integer("relay") != 0;
      op.retry = cells.Integer("retry") != 0;
      if (const Launch* launch = LaunchIn(cells)) op.launch = *launch;
      by_id[cells.Integer("opId")] = out_.collectives.size();
      out_.collectives.push_back(std::move(op));
    });
    file_.ForEachRow("COMMUNICATION_TASK_INFO", [&](const Cells& cells) {
      Details& details = details_[cells.Integer("globalTaskId")];
      details.part = {.type = Name(cells, "taskType"),
                      .main = cells.Integer("isMaster") != 0,
                      .plane = IdIn(cells, "planeId"),
                      .local_rank = IdIn(cells, "srcRank"),
                      .remote_rank = IdIn(cells, "dstRank"),
                      .transport = EnumIn(cells, "transportType"),
                      .link = EnumIn(cells, "linkType"),
                      .rdma_kind = EnumIn(cells, "rdmaType"),
                      .data_type = EnumIn(cells, "dataType"),
                      .notify_id = static_cast<uint64_t>(cells.Integer("notifyId")),
                      .bytes = static_cast<uint64_t>(cells.Integer("size")),
                      .gigabytes_per_second = cells.Real("bandwidth") / 1e9};
      const auto found = by_id.find(cells.Integer("opId", -1));
      if (found != by_id.end()) details.collectives.push_back(found->second);
    });
  }

  void ReadTasks() {
    std::vector<std::pair<Results::Row, Details*>> tasks;
    file_.ForEachRow("TASK", [&](const Cells& cells) {
      Results::Row row{.type = String(cells, "taskType"),
                       .device = static_cast<uint32_t>(cells.Integer("deviceId", only_device_)),
                       .stream = IdIn(cells, "streamId"),
                       .id = IdIn(cells, "taskId"),
                       .context = IdIn(cells, "contextId"),
                       .model = IdIn(cells, "modelId"),
                       .launch = LaunchIn(cells)};
      const auto details = details_.find(cells.Integer("globalTaskId", -1));
      if (!ReadSpan(cells, row, row.device)) return;
      tasks.emplace_back(row, details != details_.end() ? &details->second : nullptr);
    });
    // A whole task precedes its subtasks.
    std::stable_sort(tasks.begin(), tasks.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first.start_ns, b.first.context) <
             std::pair(b.first.start_ns, a.first.context);
    });
    for (auto& [row, details] : tasks) {
      if (details != nullptr) AddDetails(*details, row);
      out_.rows.push_back(row);
    }
    HideTasksWithSubtasks();
  }

  void AddDetails(Details& details, Results::Row& row) {
    const size_t run = details.runs++;
    row.op = details.op;
    row.copy = details.copy;
    if (run < details.metrics.size()) row.metrics = details.metrics[run];
    if (!details.part) return;
    CollectiveTask part = *details.part;
    row.collective_type = &out_.operators.Keep(part.type);
    if (run >= details.collectives.size()) return;
    part.stream = row.stream;
    part.id = row.id;
    part.context = row.context;
    part.start_ns = row.start_ns;
    part.end_ns = row.end_ns;
    part.duration_ns = static_cast<double>(row.end_ns - row.start_ns);
    Collective& collective = out_.collectives[details.collectives[run]];
    collective.model = row.model;
    collective.launch.in_graph = row.model != kNoModel;
    if (collective.rank == kUnset) collective.rank = part.local_rank;
    collective.tasks.push_back(part);
  }

  // As in every other output, a task that has subtasks appears only as those.
  void HideTasksWithSubtasks() {
    absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Results::Row*>
        latest;  // By device and stream.
    for (Results::Row& row : out_.rows) {
      Results::Row*& whole = latest[{row.device, row.stream}];
      if (row.context == kNoContext) {
        whole = row.op == nullptr ? &row : nullptr;
      } else if (whole != nullptr && whole->id == row.id) {
        whole->device = kNoDevice;
      }
    }
    std::erase_if(out_.rows, [](const Results::Row& row) { return row.device == kNoDevice; });
  }

  void ReadRanges() {
    file_.ForEachRow("MSTX_EVENTS", [&](const Cells& cells) {
      const int64_t start_ns = TimeIn(cells, "startNs");
      const auto kind = static_cast<UserRange::Kind>(cells.Integer("eventType") & 3);
      const bool is_range =
          kind == UserRange::Kind::kPushPop || kind == UserRange::Kind::kStartStop;
      const std::string_view domain = Word(cells, "domainId");
      out_.ranges.push_back(
          {.kind = kind,
           .label = {.message = Name(cells, "message"),
                     .domain = domain.empty() || domain == "default" ? 0 : StringId(domain),
                     .category = static_cast<uint32_t>(cells.Integer("category"))},
           .domain = domain,
           .thread = IdIn(cells, "globalTid"),
           .end_thread = IdIn(cells, "endGlobalTid"),
           .id = static_cast<uint32_t>(cells.Integer("rangeId")),
           .start_ns = start_ns,
           .end_ns = std::max(start_ns, TimeIn(cells, "endNs")),
           .open = is_range && cells.Integer("endNs") == 0});
    });
  }

  SqliteReader& file_;
  Results& out_;
  absl::flat_hash_map<int64_t, const std::string*> strings_;
  absl::flat_hash_map<int64_t, const Launch*> launches_;  // By connection id.
  absl::flat_hash_map<int64_t, Details> details_;
  uint32_t only_device_ = 0;  // Older schemas do not always give the device.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Results>> ReadDatabase(const std::filesystem::path& path) {
  auto results = std::make_unique<Results>(Source::Form::kDatabase);
  SqliteReader file(path);
  DatabaseReader(file, *results).Read();
  const bool empty = results->rows.empty() && results->collectives.empty() &&
                     results->calls.empty() && results->ranges.empty();
  if (file.status().ok() && !empty) return results;
  return absl::DataLossError(absl::StrCat(
      path.native(), ": ",
      file.status().ok()
          ? "not a profiler's database: it has no rows in TASK, CANN_API or MSTX_EVENTS"
          : file.status().message()));
}

std::vector<Step> ReadDatabaseSteps(const std::filesystem::path& path) {
  Results results(Source::Form::kDatabase);
  SqliteReader file(path);
  DatabaseReader(file, results).ReadSteps();
  return results.steps;
}

}  // namespace aclprof
