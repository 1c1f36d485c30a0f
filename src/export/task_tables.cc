// task_time, l2_cache and aicpu: a row for each task that has the data.
#include "absl/container/flat_hash_map.h"
#include "export/csv_table.h"
#include "export/csv_tables.h"
#include "export/wording.h"

namespace aclprof {
namespace {

class TaskTables final : public Exporter {
 public:
  explicit TaskTables(const ExportTarget& target)
      : times_(target, "task_time",
               "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),"
               "task_stop(us)"),
        l2_(target, "l2_cache", "Device_id,Stream Id,Task Id,Hit Rate,Victim Rate,Op Name"),
        aicpu_(target, "aicpu",
               "Device_id,Timestamp(us),Node,Compute_time(us),Memcpy_time(us),Task_time(us),"
               "Dispatch_time(us),Total_time(us),Stream ID,Task ID") {}

  void OnTask(const Task& task) override {
    if (times_.wanted()) {
      times_.DeviceRow(task.device)
          << task.device << ',' << Cell(KernelName(task)) << ',' << CsvText{TaskKindName(task)}
          << ',' << IdCell{task.stream} << ',' << IdCell{task.id} << ','
          << Microseconds(task.duration_ns) << ',' << times_.Time(task.start_ns) << ','
          << times_.Time(task.end_ns) << '\n';
    }
    const CsvText name{OrNa(task.op != nullptr ? task.op->name : "")};
    if (task.l2) {
      const auto rate = [&](uint64_t count) {
        return Decimal{static_cast<double>(count) / static_cast<double>(task.l2->requests)};
      };
      l2_.DeviceRow(task.device) << task.device << ',' << task.stream << ',' << task.id << ','
                                 << rate(task.l2->hits) << ',' << rate(task.l2->victims) << ','
                                 << name << '\n';
    }
    if (task.aicpu) {
      const AicpuDetails& cpu = *task.aicpu;
      aicpu_.DeviceRow(task.device)
          << task.device << ',' << aicpu_.Time(cpu.start_ns) << ',' << name << ',' << cpu.compute_us
          << ',' << cpu.copy_us << ',' << Microseconds(task.duration_ns) << ',' << cpu.dispatch_us
          << ',' << cpu.total_us << ',' << task.stream << ',' << task.id << '\n';
    }
  }

  absl::Status Close() override { return CloseAll({&times_, &l2_, &aicpu_}); }

 private:
  // The analysis keeps its texts in place, so each is escaped once.
  std::string_view Cell(std::string_view text) {
    std::string& cell = cells_[{text.data(), text.size()}];
    if (cell.empty()) {
      TextBuffer escaped;
      cell = (escaped << CsvText{OrNa(text)}).view();
    }
    return cell;
  }

  CsvTable times_;
  CsvTable l2_;
  CsvTable aicpu_;
  absl::flat_hash_map<std::pair<const void*, size_t>, std::string> cells_;
};

}  // namespace

std::unique_ptr<Exporter> MakeTaskTables(const ExportTarget& target) {
  return std::make_unique<TaskTables>(target);
}

}  // namespace aclprof
