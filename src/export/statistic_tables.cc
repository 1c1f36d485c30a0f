// op_statistic, communication_statistic and api_statistic.
#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "analysis/histogram.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/wording.h"
#include "records/names.h"

namespace aclprof {
namespace {

class StatisticTables final : public Exporter {
 public:
  explicit StatisticTables(const ExportTarget& target)
      : operator_table_(target, "op_statistic",
                        "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),"
                        "Avg Time(us),Max Time(us),Ratio(%)"),
        collective_table_(target, "communication_statistic",
                          "Device_id,OP Type,Count,Total Time(us),Min Time(us),Avg Time(us),"
                          "Max Time(us),Ratio(%)"),
        api_table_(target, "api_statistic",
                   "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance") {}

  void OnTask(const Task& task) override {
    if (!IsSummarized(task) || task.op->type.empty()) return;
    const Operator& op = *task.op;
    Histogram*& durations = by_operator_[uint64_t{task.device} << 32 | op.id];
    if (durations == nullptr) {
      durations = &operators_[task.device][{std::string(op.type), OrNa(NodeKindName(op.kind))}];
    }
    durations->Add(task.duration_ns);
  }

  void OnCollective(const Collective& collective) override {
    if (collective.type.empty()) return;
    collectives_[collective.device][{std::string(collective.type), ""}].Add(
        static_cast<double>(ElapsedNs(collective.start_ns, collective.end_ns)));
  }

  void OnApiRange(const ApiRange& range) override {
    const std::string_view name = CallName(range);
    Histogram*& durations = by_api_[{uint64_t{range.level} << 32 | range.type, name.data()}];
    if (durations == nullptr) {
      durations = &calls_[{name.empty() ? std::to_string(range.type) : std::string(name),
                           LevelName(range.level)}];
    }
    durations->Add(static_cast<double>(ElapsedNs(range.start_ns, range.end_ns)));
  }

  absl::Status Close() override {
    for (const auto& [device, groups] : operators_) WriteShares(operator_table_, device, groups);
    for (const auto& [device, groups] : collectives_)
      WriteShares(collective_table_, device, groups);
    for (const Groups::value_type* group : ByFallingTotal(calls_)) {
      const Histogram& ns = group->second;
      api_table_.Row() << "host," << OrNa(group->first.second) << ',' << CsvText{group->first.first}
                       << ',' << Microseconds(ns.sum()) << ',' << ns.count() << ','
                       << Microseconds(ns.mean()) << ',' << Microseconds(ns.min()) << ','
                       << Microseconds(ns.max()) << ',' << Decimal{ns.variance() / 1e6} << '\n';
    }
    return CloseAll({&operator_table_, &collective_table_, &api_table_});
  }

 private:
  // By name and class: an operator's type and core, or a call's name and level.
  using Groups = std::map<std::pair<std::string, std::string_view>, Histogram>;

  static std::vector<const Groups::value_type*> ByFallingTotal(const Groups& groups) {
    std::vector<const Groups::value_type*> sorted;
    for (const auto& group : groups) sorted.push_back(&group);
    std::stable_sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) {
      return a->second.sum() > b->second.sum();
    });
    return sorted;
  }

  static void WriteShares(CsvTable& table, uint32_t device, const Groups& groups) {
    double total = 0;
    for (const auto& group : groups) total += group.second.sum();
    for (const Groups::value_type* group : ByFallingTotal(groups)) {
      const auto& [type, core] = group->first;
      const Histogram& ns = group->second;
      table.Row() << device << ',' << CsvText{type} << (core.empty() ? "" : ",") << core << ','
                  << ns.count() << ',' << Microseconds(ns.sum()) << ',' << Microseconds(ns.min())
                  << ',' << Microseconds(ns.mean()) << ',' << Microseconds(ns.max()) << ','
                  << Decimal{total > 0 ? 100 * ns.sum() / total : 0} << '\n';
    }
  }

  CsvTable operator_table_;
  CsvTable collective_table_;
  CsvTable api_table_;
  std::map<uint32_t, Groups> operators_;  // By device.
  std::map<uint32_t, Groups> collectives_;
  Groups calls_;
  // Short cuts into those, by number.
  absl::flat_hash_map<uint64_t, Histogram*> by_operator_;
  absl::flat_hash_map<std::pair<uint64_t, const void*>, Histogram*> by_api_;  // And by name.
};

}  // namespace

std::unique_ptr<Exporter> MakeStatisticTables(const ExportTarget& target) {
  return std::make_unique<StatisticTables>(target);
}

}  // namespace aclprof
