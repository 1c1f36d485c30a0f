// op_statistic, communication_statistic and api_statistic.
#include <algorithm>
#include <map>

#include "export/csv/csv_tables.h"
#include "export/schema/statistics.h"
#include "records/names.h"

namespace aclprof {
namespace {

class StatisticTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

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
    if (durations == nullptr) durations = &calls_[{CallNameOrType(range), LevelName(range.level)}];
    durations->Add(static_cast<double>(ElapsedNs(range.start_ns, range.end_ns)));
  }

  absl::Status Close() override {
    for (const auto& [device, groups] : operators_) WriteShares(operator_table_, device, groups);
    for (const auto& [device, groups] : collectives_)
      WriteShares(collective_table_, device, groups);
    for (const auto* group : ByFallingTotal(calls_)) api_table_.Add(group->first, group->second);
    return CsvGroup::Close();
  }

 private:
  using Groups = std::map<schema::GroupKey, Histogram>;

  static std::vector<const Groups::value_type*> ByFallingTotal(const Groups& groups) {
    std::vector<const Groups::value_type*> sorted;
    for (const auto& group : groups) sorted.push_back(&group);
    std::stable_sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) {
      return a->second.sum() > b->second.sum();
    });
    return sorted;
  }

  static void WriteShares(auto& table, uint32_t device, const Groups& groups) {
    double total = 0;
    for (const auto& group : groups) total += group.second.sum();
    for (const auto* group : ByFallingTotal(groups))
      table.Add(device, group->first, group->second, total);
  }

  CsvTable<schema::kOpStatistic> operator_table_{*this};
  CsvTable<schema::kCommunicationStatistic> collective_table_{*this};
  CsvTable<schema::kApiStatistic> api_table_{*this};
  std::map<uint32_t, Groups> operators_;  // By device.
  std::map<uint32_t, Groups> collectives_;
  Groups calls_;
  // Short cuts into those, by number.
  absl::flat_hash_map<uint64_t, Histogram*> by_operator_;
  absl::flat_hash_map<std::pair<uint64_t, const void*>, Histogram*> by_api_;  // And by name.
};

}  // namespace

std::unique_ptr<CsvGroup> MakeStatisticTables(const ExportTarget& target) {
  return std::make_unique<StatisticTables>(target);
}

}  // namespace aclprof
