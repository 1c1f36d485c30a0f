#include "export/database.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "export/database_schema.h"
#include "export/escape.h"
#include "export/frequency_curve.h"
#include "export/table_metrics.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof {
namespace {

constexpr uint32_t kNotApplicable = 65534;
constexpr uint32_t kInvalidType = 65535;
constexpr double kBytesPerGigabyte = 1 << 30;  // As the metrics count them.
// Then the memory of strings starts afresh, and a string can get a second id.
constexpr size_t kMaxRememberedStrings = 1 << 17;

uint32_t EnumId(uint32_t value) { return std::min(value, kInvalidType); }

// The database's names have no unit, and its times are in nanoseconds.
std::string MetricName(const MetricColumn& column) {
  const std::string name = column.name.substr(0, column.name.find('('));
  if (name == "aicore_time") return "aic_total_time";
  return name == "aiv_time" ? "aiv_total_time" : name;
}

class Database final : public Exporter {
 public:
  Database(const ExportTarget& target, std::filesystem::path path)
      : target_(target), file_(std::move(path)), last_ns_(target.capture.start_ns) {
    for (const DeviceInfo& device : target.devices) {
      TableMetrics metrics(device);
      std::vector<int64_t> names = NamesOf(metrics.columns());
      metrics_.try_emplace(device.id, Metrics{std::move(metrics), std::move(names)});
    }
  }

  void OnTask(const Task& task) override {
    if (!task.collective_type.empty()) return;  // It comes again, inside its collective.
    const uint64_t id = AddTask(task, task.host_type.empty() ? task.device_type : task.host_type);
    if (task.copy) {
      const uint32_t direction = task.copy->direction;
      file_.Insert(
          schema::kCopies,
          {id, task.copy->bytes, CopyDirectionName(direction).empty() ? kInvalidType : direction});
    }
    if (!IsSummarized(task)) return;
    const Operator& op = *task.op;
    const OperatorIds& s = IdsOf(op);
    file_.Insert(schema::kOperators, {s[0], id, op.blocks, op.mix_blocks, s[1], s[2], s[3], s[4],
                                      s[5], s[6], s[7], s[8], s[9], s[10], s[11]});
    const auto metrics = metrics_.find(task.device);
    if (!task.counters || metrics == metrics_.end()) return;
    const std::span<const double> values =
        ValuesOf(metrics->second.evaluator, *task.counters, task.duration_ns);
    for (size_t i = 0; i < values.size(); ++i) {
      const bool bandwidth =
          metrics->second.evaluator.columns()[i].unit == MetricUnit::kGigabytesPerSecond;
      file_.Insert(schema::kMetrics,
                   {id, metrics->second.names[i], values[i] * (bandwidth ? kBytesPerGigabyte : 1)});
    }
  }

  void OnCollective(const Collective& op) override {
    const int64_t name = Id(op.DisplayName());
    const int64_t group = Id(op.group_name.empty() ? std::to_string(op.group) : op.group_name);
    file_.Insert(schema::kCollectives,
                 {name, Time(op.start_ns), Time(op.end_ns), op.launch.connection, group,
                  ++collectives_, op.relay, op.retry, EnumId(op.data_type), Id(OrNa(op.algorithm)),
                  op.count, Id(OrNa(op.type)), op.device, op.ranks});
    for (const CollectiveTask& part : op.tasks) {
      const uint64_t id = AddTask({.device = op.device,
                                   .stream = part.stream,
                                   .id = part.id,
                                   .context = part.context,
                                   .model = op.model,
                                   .start_ns = part.start_ns,
                                   .end_ns = part.end_ns,
                                   .launch = op.launch},
                                  part.type);
      file_.Insert(schema::kCollectiveTasks,
                   {name, id, Id(part.type), static_cast<int32_t>(part.plane), group,
                    part.notify_id, EnumId(part.rdma_kind), part.local_rank, part.remote_rank,
                    EnumId(part.transport), part.bytes, EnumId(part.data_type), EnumId(part.link),
                    collectives_, part.main, part.gigabytes_per_second * 1e9});
    }
  }

  void OnApiRange(const ApiRange& range) override {
    const std::string_view name = CallName(range);
    file_.Insert(schema::kCalls,
                 {Time(range.start_ns), Time(range.end_ns), range.level, GlobalTid(range.thread),
                  range.connection, Id(name.empty() ? std::to_string(range.type) : name)});
  }

  void OnUserRange(const UserRange& range) override {
    file_.Insert(
        schema::kRanges,
        {Time(range.start_ns), range.open ? SqliteFile::Value(nullptr) : Time(range.end_ns),
         static_cast<int>(range.kind), range.id, range.label.category, Id(range.label.message),
         GlobalTid(range.thread),
         GlobalTid(range.end_thread != 0 ? range.end_thread : range.thread), Id(DomainName(range)),
         nullptr});
  }

  void OnOverlap(const OverlapInterval& interval) override {
    file_.Insert(schema::kOverlap, {overlaps_++, interval.device, Time(interval.start_ns),
                                    Time(interval.end_ns), static_cast<int>(interval.lane)});
  }

  void OnFrequency(const FrequencyChange& change) override { frequencies_.Add(change); }

  void OnCoreSample(const CoreSample& sample) override {
    file_.Insert(schema::kSamples,
                 {sample.device, Time(sample.host_ns), sample.counters.cycles, sample.utilization,
                  sample.mhz, sample.core, CoreType(sample.side)});
    TaskCounters& sum = sample_sums_[sample.device][{sample.side, sample.core}];
    (sample.side == CoreSide::kCube ? sum.cube : sum.vector) += sample.counters;
  }

  absl::Status Close() override {
    for (const DeviceInfo& device : target_.devices) AddSampleSums(device);
    frequencies_.Finish();
    AddDescription();
    AddEnums();
    return file_.Close();
  }

 private:
  using OperatorIds = std::array<int64_t, 12>;  // The texts of a row of kOperators, in order.
  struct Metrics {
    TableMetrics evaluator;
    std::vector<int64_t> names;
  };

  int64_t Time(int64_t host_ns) {
    last_ns_ = std::max(last_ns_, host_ns);
    return UnixNs(target_.capture, host_ns);
  }
  uint64_t GlobalTid(uint32_t thread) const { return uint64_t{target_.capture.pid} << 32 | thread; }
  int64_t CoreType(CoreSide side) { return Id(side == CoreSide::kCube ? "AIC" : "AIV"); }

  int64_t Id(std::string_view text) {
    if (const auto known = ids_.find(Absl(text)); known != ids_.end()) return known->second;
    if (ids_.size() == kMaxRememberedStrings) ids_.clear();
    ids_.emplace(text, strings_);
    file_.Insert(schema::kStrings, {strings_, std::string_view(ValidUtf8(text))});
    return strings_++;
  }

  const OperatorIds& IdsOf(const Operator& op) {
    const auto [entry, is_new] = operators_.try_emplace(op.id);
    if (!is_new) return entry->second;
    const TensorTexts in = DescribeTensors(op, false);
    const TensorTexts out = DescribeTensors(op, true);
    const auto shapes = [&](const TensorTexts& t) { return Id(t.any ? t.shapes : "N/A"); };
    const auto detail = [&](std::string_view text) { return Id(op.detailed ? OrNa(text) : "N/A"); };
    return entry->second = {Id(op.name),
                            detail(NodeKindName(op.kind)),
                            detail(op.type),
                            Id(OrNa(in.formats)),
                            Id(OrNa(in.data_types)),
                            shapes(in),
                            Id(OrNa(out.formats)),
                            Id(OrNa(out.data_types)),
                            shapes(out),
                            Id(""),
                            detail(op.is_static ? "static" : "dynamic"),
                            detail(op.hf32 ? "YES" : "NO")};
  }

  uint64_t AddTask(const Task& task, std::string_view type) {
    file_.Insert(schema::kTasks, {Time(task.start_ns), Time(task.end_ns), task.device,
                                  task.launch.connection, tasks_, target_.capture.pid,
                                  Id(OrNa(type)), task.context, task.stream, task.id, task.model});
    return tasks_++;
  }

  std::vector<int64_t> NamesOf(const std::vector<MetricColumn>& columns) {
    std::vector<int64_t> names;
    names.reserve(columns.size());
    for (const MetricColumn& column : columns) names.push_back(Id(MetricName(column)));
    return names;
  }

  std::span<const double> ValuesOf(const auto& evaluator, const TaskCounters& counters, double ns) {
    values_.resize(evaluator.columns().size());
    evaluator.Evaluate(counters, ns, values_);
    for (size_t i = 0; i < values_.size(); ++i) {
      if (evaluator.columns()[i].unit == MetricUnit::kMicroseconds) values_[i] *= 1000;
    }
    return values_;
  }

  void AddSampleSums(const DeviceInfo& device) {
    if (!sample_sums_.contains(device.id)) return;
    const MetricEvaluator& evaluator = device.total_metrics;
    const std::vector<int64_t> names = NamesOf(evaluator.columns());
    for (const auto& [where, sum] : sample_sums_[device.id]) {
      const auto [side, core] = where;
      const std::span<const double> values = ValuesOf(evaluator, sum, 0);
      for (size_t i = 0; i < values.size(); ++i) {
        if (evaluator.columns()[i].side != side) continue;
        file_.Insert(schema::kSampleSums, {device.id, names[i], values[i], core, CoreType(side)});
      }
    }
  }

  void AddDescription() {
    const CaptureInfo& capture = target_.capture;
    const auto meta = [&](std::string_view name, std::string_view value) {
      file_.Insert(schema::kMeta, {name, value});
    };
    meta("SCHEMA_VERSION", "1.2.0");
    meta("SCHEMA_VERSION_MAJOR", "1");
    meta("SCHEMA_VERSION_MINOR", "2");
    meta("SCHEMA_VERSION_MICRO", "0");
    if (capture.backend == BackendKind::kSimulator) meta("ACLPROF_BACKEND", "simulator");
    const int64_t end_ns = capture.collected.value_or(CollectionSpan()).end_ns.value_or(last_ns_);
    file_.Insert(schema::kSession, {Time(capture.start_ns), Time(end_ns)});
    file_.Insert(schema::kHost, {std::string_view(std::to_string(StringId(capture.host))),
                                 std::string_view(ValidUtf8(capture.host))});
    for (const DeviceInfo& device : target_.devices) {
      file_.Insert(schema::kNpus, {device.id, std::string_view(ValidUtf8(device.name))});
      file_.Insert(schema::kRanks, {capture.rank, device.id});
    }
  }

  void AddNames(const schema::Table& table, std::string_view (*name_of)(uint32_t)) {
    for (uint32_t id = 0; id <= UINT8_MAX; ++id) {
      if (!name_of(id).empty()) file_.Insert(table, {id, name_of(id)});
    }
  }

  void AddEnums() {
    for (const auto& [table, name_of] : {std::pair(&schema::kDataTypes, &HcclDataTypeName),
                                         std::pair(&schema::kLinkTypes, &HcclLinkName),
                                         std::pair(&schema::kTransportTypes, &HcclTransportName),
                                         std::pair(&schema::kRdmaTypes, &HcclRdmaKindName)}) {
      AddNames(*table, name_of);
      file_.Insert(*table, {kNotApplicable, std::string_view("N/A")});
      file_.Insert(*table, {kInvalidType, std::string_view("INVALID_TYPE")});
    }
    AddNames(schema::kCopyTypes, CopyDirectionName);
    file_.Insert(schema::kCopyTypes, {kInvalidType, kOtherDirection});
    for (const uint16_t level : {kLevelAcl, kLevelModel, kLevelNode, kLevelHccl, kLevelRuntime}) {
      file_.Insert(schema::kApiTypes, {level, LevelName(level)});
    }
    for (size_t id = 0; id < kRangeKindNames.size(); ++id) {
      file_.Insert(schema::kRangeTypes, {id, kRangeKindNames[id]});
    }
    for (size_t id = 0; id < kOverlapNames.size(); ++id) {
      file_.Insert(schema::kOverlapTypes, {id, kOverlapNames[id]});
    }
  }

  const ExportTarget& target_;
  SqliteFile file_;
  int64_t last_ns_;
  int64_t strings_ = 0;
  uint64_t tasks_ = 0;
  uint64_t collectives_ = 0;
  uint64_t overlaps_ = 0;
  absl::flat_hash_map<std::string, int64_t> ids_;
  absl::flat_hash_map<uint32_t, OperatorIds> operators_;
  std::map<uint32_t, Metrics> metrics_;  // By device.
  std::map<uint32_t, std::map<std::pair<CoreSide, uint32_t>, TaskCounters>> sample_sums_;
  std::vector<double> values_;
  FrequencyCurve frequencies_{
      target_, [this](const FrequencyChange& point) {
        file_.Insert(schema::kFrequencies, {point.device, Time(point.host_ns), point.mhz, -1});
      }};
};

}  // namespace

std::unique_ptr<Exporter> MakeDatabase(const ExportTarget& target, std::filesystem::path path) {
  return std::make_unique<Database>(target, std::move(path));
}

}  // namespace aclprof
