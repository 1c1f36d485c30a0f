// The vendor's SQLite database.
#include <map>
#include <set>

#include "export/database/communication_db.h"
#include "export/database/sqlite_file.h"
#include "export/formats.h"
#include "export/frequency_curve.h"
#include "export/schema/cores.h"
#include "export/schema/description.h"
#include "export/schema/memory.h"
#include "export/schema/operators.h"
#include "export/schema/ranges.h"
#include "export/schema/samples.h"
#include "export/schema/steps.h"
#include "export/schema/tasks.h"
#include "export/table_metrics.h"

namespace aclprof {
namespace {

constexpr uint32_t kNotApplicable = 65534;
constexpr double kBytesPerGigabyte = 1 << 30;  // As the metrics count them.

// The database's names have no unit, and its times are in nanoseconds.
std::string MetricName(const MetricColumn& column) {
  const std::string name = column.name.substr(0, column.name.find('('));
  if (name == "aicore_time") return "aic_total_time";
  return name == "aiv_time" ? "aiv_total_time" : name;
}

class Database final : public Exporter {
 public:
  explicit Database(const ExportTarget& target)
      : target_(target), file_(target.root / ("msprof_" + target.stamp + ".db"), target.capture) {
    for (const DeviceInfo& device : target.devices) {
      metrics_.try_emplace(device.id, Metrics{TableMetrics(device), NamesOf(device.task_metrics)});
    }
  }

  void OnTask(const Task& task) override {
    if (!task.collective_type.empty()) return;  // It comes again, inside its collective.
    const uint64_t id = AddTask(task);
    if (task.copy) file_.Add(schema::kDbCopies, *task.copy, id);
    if (!IsSummarized(task)) return;
    file_.Add(schema::kDbOperators, catalog_.TextsOf(*task.op), id);
    const auto metrics = metrics_.find(task.device);
    if (!task.counters || metrics == metrics_.end()) return;
    const auto& [evaluator, names] = metrics->second;
    const std::span<const double> values = ValuesOf(evaluator, *task.counters, task.duration_ns);
    for (size_t i = 0; i < values.size(); ++i) {
      const bool bandwidth = evaluator.columns()[i].unit == MetricUnit::kGigabytesPerSecond;
      file_.Add(schema::kDbMetrics, id, schema::Name{names[i]},
                values[i] * (bandwidth ? kBytesPerGigabyte : 1));
    }
  }

  void OnCollective(const Collective& op) override {
    const schema::CollectiveRow row{op, ++collectives_};
    file_.Add(schema::kDbCollectives, row);
    for (const CollectiveTask& part : op.tasks) {
      const uint64_t id = AddTask({.device = op.device,
                                   .stream = part.stream,
                                   .id = part.id,
                                   .context = part.context,
                                   .model = op.model,
                                   .start_ns = part.start_ns,
                                   .end_ns = part.end_ns,
                                   .host_type = part.type,
                                   .launch = op.launch});
      file_.Add(schema::kDbCollectiveTasks, row, part, id);
    }
  }

  void OnApiRange(const ApiRange& call) override { file_.Add(schema::kDbCalls, call, pid_); }
  void OnUserRange(const UserRange& range) override { file_.Add(schema::kDbRanges, range, pid_); }
  void OnOverlap(const OverlapInterval& interval) override {
    file_.Add(schema::kDbOverlap, interval, overlaps_++);
  }
  void OnFrequency(const FrequencyChange& change) override { frequencies_.Add(change); }

  void OnAllocation(const Allocation& block) override {
    for (const auto& [moment, type] :
         {std::pair(block.allocated, "allocate"), std::pair(block.released, "release")}) {
      if (moment) file_.Add(schema::kDbOperatorMemory, block, *moment, schema::Name{type}, pid_);
    }
  }

  void OnCoreSample(const CoreSample& sample) override {
    file_.Add(schema::kDbCoreSamples, sample);
    TaskCounters& sum = sample_sums_[sample.device][{sample.side, sample.core}];
    (sample.side == CoreSide::kCube ? sum.cube : sum.vector) += sample.counters;
  }

  void OnSample(const Sample& sample) override {
    switch (sample.series) {
      case Series::kApplicationMemory:
      case Series::kDeviceMemory:
        return file_.Add(schema::kDbMemory, sample);
      case Series::kModuleMemory:
        if (modules_.insert(sample.instance).second) {
          file_.Add(schema::DbEnum("ENUM_MODULE"), sample.instance, sample.instance_name);
        }
        return file_.Add(schema::kDbModuleMemory, sample);
      case Series::kHbmRead:
      case Series::kHbmWrite:
        return file_.Add(schema::kDbHbm, sample);
      case Series::kDdr:
        return file_.Add(schema::kDbDdr, sample);
      case Series::kLlcRead:
      case Series::kLlcWrite:
        return file_.Add(schema::kDbLlc, sample);
      case Series::kPcie:
        if (schema::HasPcieTraffic(sample)) file_.Add(schema::kDbPcie, sample);
        return;
      case Series::kHccs:
        return file_.Add(schema::kDbHccs, sample);
      case Series::kNic:
        return file_.Add(schema::kDbNic, sample);
      case Series::kRoce:
        return file_.Add(schema::kDbRoce, sample);
    }
  }

  absl::Status Close() override {
    for (const DeviceInfo& device : target_.devices) AddSampleSums(device);
    frequencies_.Finish();
    AddDescription();
    AddEnums();
    return file_.Close();
  }

 private:
  struct Metrics {
    TableMetrics evaluator;
    std::vector<std::string> names;
  };

  uint64_t AddTask(const Task& task) {
    file_.Add(schema::kDbTasks, task, tasks_, pid_);
    return tasks_++;
  }

  // They get their ids together.
  std::vector<std::string> NamesOf(const MetricEvaluator& metrics) {
    std::vector<std::string> names;
    for (const MetricColumn& column : metrics.columns())
      file_.IdOf(names.emplace_back(MetricName(column)));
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
    const std::vector<std::string> names = NamesOf(evaluator);
    for (const auto& [where, sum] : sample_sums_[device.id]) {
      const auto [side, core] = where;
      const std::span<const double> values = ValuesOf(evaluator, sum, 0);
      for (size_t i = 0; i < values.size(); ++i) {
        if (evaluator.columns()[i].side != side) continue;
        file_.Add(schema::kDbCoreSums, device.id, side, core, schema::Name{names[i]}, values[i]);
      }
    }
  }

  void AddDescription() {
    const CaptureInfo& capture = target_.capture;
    const auto meta = [&](std::string_view name, std::string_view value) {
      file_.Add(schema::kDbMeta, name, value);
    };
    meta("SCHEMA_VERSION", "1.2.0");
    meta("SCHEMA_VERSION_MAJOR", "1");
    meta("SCHEMA_VERSION_MINOR", "2");
    meta("SCHEMA_VERSION_MICRO", "0");
    if (capture.backend == BackendKind::kSimulator) meta("ACLPROF_BACKEND", "simulator");
    const int64_t end_ns =
        capture.collected.value_or(CollectionSpan()).end_ns.value_or(file_.last_ns());
    file_.Add(schema::kDbSession, schema::Time{capture.start_ns}, schema::Time{end_ns});
    file_.Add(schema::kDbHost, std::to_string(StringId(capture.host)), capture.host);
    for (const DeviceInfo& device : target_.devices) {
      file_.Add(schema::kDbNpus, device.id, device.name);
      file_.Add(schema::kDbRanks, capture.rank, device.id);
    }
  }

  // `name_of` names the ids below `count`, and gives nothing for those that do not exist.
  void AddEnum(const char* name, uint32_t count, auto name_of,
               std::initializer_list<std::pair<uint32_t, std::string_view>> others = {}) {
    for (uint32_t id = 0; id < count; ++id) {
      if (!name_of(id).empty()) file_.Add(schema::DbEnum(name), id, name_of(id));
    }
    for (const auto& [id, text] : others) file_.Add(schema::DbEnum(name), id, text);
  }

  void AddEnums() {
    for (const auto& [name, name_of] : {std::pair("ENUM_HCCL_DATA_TYPE", &HcclDataTypeName),
                                        std::pair("ENUM_HCCL_LINK_TYPE", &HcclLinkName),
                                        std::pair("ENUM_HCCL_TRANSPORT_TYPE", &HcclTransportName),
                                        std::pair("ENUM_HCCL_RDMA_TYPE", &HcclRdmaKindName)}) {
      AddEnum(name, 256, name_of,
              {{kNotApplicable, "N/A"}, {schema::kInvalidType, "INVALID_TYPE"}});
    }
    AddEnum("ENUM_MEMCPY_OPERATION", 256, CopyDirectionName,
            {{schema::kInvalidType, kOtherDirection}});
    for (const uint16_t level : {kLevelAcl, kLevelModel, kLevelNode, kLevelHccl, kLevelRuntime}) {
      file_.Add(schema::DbEnum("ENUM_API_TYPE"), level, LevelName(level));
    }
    AddEnum("ENUM_MSTX_EVENT_TYPE", kRangeKindNames.size(),
            [](uint32_t id) { return kRangeKindNames[id]; });
    AddEnum("ENUM_OVERLAP_ANALYSIS_TYPE", kOverlapNames.size(),
            [](uint32_t id) { return kOverlapNames[id]; });
  }

  const ExportTarget& target_;
  const uint32_t pid_ = target_.capture.pid;
  SqliteFile file_;
  uint64_t tasks_ = 0;
  uint64_t collectives_ = 0;
  uint64_t overlaps_ = 0;
  std::set<uint32_t> modules_;  // Those that ENUM_MODULE has.
  schema::OperatorCatalog catalog_;
  std::map<uint32_t, Metrics> metrics_;  // By device.
  std::map<uint32_t, std::map<std::pair<CoreSide, uint32_t>, TaskCounters>> sample_sums_;
  std::vector<double> values_;
  FrequencyCurve frequencies_{
      target_, [this](const FrequencyChange& point) { file_.Add(schema::kDbFrequencies, point); }};
};

}  // namespace

void AddDatabase(const ExportTarget& target, Exporters& exporters) {
  exporters.push_back(std::make_unique<Database>(target));
  exporters.push_back(MakeCommunicationDb(target));
}

}  // namespace aclprof
