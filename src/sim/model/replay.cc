// Makes a dynamic-shape model from an op_summary or kernel_details table.
//
// Each row follows the one that ended last before it, by the recorded gap, so a slowed operator
// delays what follows. A collective keeps its name, its group's digits and its duration, but has no
// peers. A table of several devices gives each device its own rows.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <queue>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/csv/operator_csv.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sim/model/compile.h"
#include "sim/model/replay_counters.h"

namespace aclprof::sim {
namespace {

struct Row {
  pb::Task task;
  std::string device;
  std::string stream;  // Empty for a collective, and in the oldest tables.
  Nanos start;
  Nanos duration;
};

std::string Upper(absl::string_view text) {
  return absl::AsciiStrToUpper(absl::StripAsciiWhitespace(text));
}

absl::Status Unknown(const char* what, absl::string_view text) {
  return absl::InvalidArgumentError(absl::StrCat("unknown ", what, " \"", text, "\""));
}

absl::Status ReadTensor(absl::string_view shape, absl::string_view type, absl::string_view format,
                        pb::Tensor& tensor) {
  for (const absl::string_view text : absl::StrSplit(shape, ',', absl::SkipWhitespace())) {
    int64_t extent = 0;  // -1, for a dynamic one, is reported as all ones.
    if (!absl::SimpleAtoi(text, &extent)) return Unknown("shape", shape);
    if (tensor.shape_size() < 8) tensor.add_shape(static_cast<uint32_t>(extent));
  }
  pb::Tensor::Type type_value = tensor.type();
  if (!type.empty() &&
      !pb::Tensor::Type_Parse(std::string(absl::StripPrefix(Upper(type), "DT_")), &type_value)) {
    return Unknown("data type", type);
  }
  const std::pair<std::string, std::string> parts = absl::StrSplit(Upper(format), ':');
  const std::string name(absl::StripPrefix(parts.first, "FORMAT_"));
  pb::Tensor::Format format_value = tensor.format();
  uint32_t sub_format = 0;
  if ((!name.empty() &&
       !pb::Tensor::Format_Parse(name == "NULL" ? "NO_FORMAT" : name, &format_value)) ||
      (!parts.second.empty() && !absl::SimpleAtoi(parts.second, &sub_format))) {
    return Unknown("format", format);
  }
  tensor.set_type(type_value);
  tensor.set_format(format_value);
  tensor.set_sub_format(sub_format);
  return absl::OkStatus();
}

absl::Status ReadTensors(const OperatorCsv& row, const std::string& side,
                         google::protobuf::RepeatedPtrField<pb::Tensor>& tensors) {
  const auto items = [&](const char* column) -> std::vector<absl::string_view> {
    const absl::string_view text = Absl(row.Text({side + column}));
    if (text.empty()) return {};
    return absl::StrSplit(absl::StripSuffix(absl::StripPrefix(text, "\""), "\""), ';');
  };
  auto shapes = items("shapes"), types = items("datatypes"), formats = items("formats");
  // An operator without tensors has a pair of quotes for its shapes, as has one with a scalar.
  if (shapes.size() == 1 && shapes[0].empty()) shapes.clear();
  const size_t count = std::max({shapes.size(), types.size(), formats.size()});
  for (auto* column : {&shapes, &types, &formats}) {
    if (column->empty()) column->resize(count);
    if (column->size() == count) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("its ", side, " shapes, data types and formats differ in number"));
  }
  for (size_t i = 0; i < count; ++i) {
    RETURN_IF_ERROR(ReadTensor(shapes[i], types[i], formats[i], *tensors.Add()));
  }
  return absl::OkStatus();
}

absl::Status ReadKernel(const OperatorCsv& row, const std::string& core, uint32_t mhz,
                        pb::Task& task) {
  pb::Kernel& kernel = core == "AI_CPU" ? *task.mutable_aicpu() : *task.mutable_tbe();
  pb::Kernel::Core core_value = pb::Kernel::AI_CORE;
  if (!core.empty() && !task.has_aicpu() && !pb::Kernel::Core_Parse(core, &core_value)) {
    return Unknown("task type", core);
  }
  ASSIGN_OR_RETURN(const auto blocks, row.Number({"blockdim", "blocknum"}));
  ASSIGN_OR_RETURN(const auto mix_blocks, row.Number({"mixblockdim", "mixblocknum"}));
  const auto whole = [](long double value) {
    return static_cast<uint32_t>(std::clamp(value, 0.0L, 1e9L));
  };
  kernel.set_core(core_value);
  kernel.set_type(std::string(row.Text({"type", "optype"})));
  kernel.set_blocks(whole(blocks.value_or(1)));
  kernel.set_mix_ratio(whole(mix_blocks.value_or(0)) / std::max(kernel.blocks(), 1U));
  kernel.set_hf32(Upper(Absl(row.Text({"hf32eligible"}))) == "YES");
  RETURN_IF_ERROR(ReadTensors(row, "input", *kernel.mutable_input()));
  RETURN_IF_ERROR(ReadTensors(row, "output", *kernel.mutable_output()));
  return RecoverCounters(row, mhz, kernel);
}

// A table shows the last three digits of the group's id, so find a name that gives them again.
std::string GroupEndingIn(uint32_t digits) {
  constexpr char kPrefix[] = "replayed_group_";
  static const auto suffixes = [&] {
    std::array<uint32_t, 1000> found{};
    for (uint32_t suffix = 1, missing = found.size(); missing != 0; ++suffix) {
      uint32_t& slot = found[StringId(absl::StrCat(kPrefix, suffix)) % found.size()];
      missing -= std::exchange(slot, suffix) == 0;
    }
    return found;
  }();
  return absl::StrCat(kPrefix, suffixes[digits % suffixes.size()]);
}

// The name is "<operator>_<group digits>_<index>", and in newer tables "_<execution>".
void ReadCollective(const OperatorCsv& row, pb::Task& task) {
  const std::string shown = task.name();
  pb::Collective& collective = *task.mutable_hccl();
  if (const size_t split = shown.rfind("__"); split != std::string::npos) {
    uint32_t digits = 0;
    if (absl::SimpleAtoi(shown.substr(split + 2, 3), &digits)) {
      task.set_name(shown.substr(0, split + 1));
      collective.set_group(GroupEndingIn(digits));
    }
  }
  const std::string_view type = row.Text({"type", "optype"});
  collective.set_type(type.empty() ? task.name() : std::string(type));
}

absl::StatusOr<Row> ReadRow(const OperatorCsv& table, uint32_t mhz) {
  ASSIGN_OR_RETURN(const OperatorCsv::Run run, table.ReadRun());
  Row row{.device = std::string(table.Text({"device_id"})),
          .stream = std::string(table.Text({"streamid"})),
          .start = run.start_ns};
  const double duration_us = run.duration_us;
  ASSIGN_OR_RETURN(row.duration, ToNanos(duration_us, "its duration"));
  row.task.set_name(std::string(run.name));
  const std::string core = Upper(Absl(table.Text({"acceleratorcore", "tasktype"})));
  if (run.collective) {
    ReadCollective(table, row.task);
    row.task.mutable_hccl()->set_duration_us(duration_us);
  } else {
    RETURN_IF_ERROR(ReadKernel(table, core, mhz, row.task));
    (row.task.has_tbe() ? row.task.mutable_tbe() : row.task.mutable_aicpu())
        ->set_duration_us(duration_us);
  }
  return row;
}

// A table of several devices gives each its own rows.
absl::Status KeepOwnRows(std::vector<Row>& rows, uint32_t device) {
  const auto differs = [](const Row& a, const Row& b) { return a.device != b.device; };
  if (std::adjacent_find(rows.begin(), rows.end(), differs) == rows.end()) return absl::OkStatus();
  std::erase_if(rows, [id = absl::StrCat(device)](const Row& row) { return row.device != id; });
  if (!rows.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the table covers several devices, but not device ", device));
}

// Gives a row the first free lane among those of its stream, so rows that overlap still do.
class Lanes {
 public:
  // Returns the lane, and when its previous row ended.
  std::pair<uint32_t, Nanos> Place(const Row& row) {
    std::vector<uint32_t>& own = by_stream_[row.task.has_hccl() ? "collectives" : row.stream];
    const auto free = std::find_if(own.begin(), own.end(), [&](uint32_t lane) {
      return ends_[lane] <= row.start + (row.stream.empty() ? 0 : kRounding);
    });
    uint32_t lane = ends_.size();
    if (free != own.end()) {
      lane = *free;
    } else {
      own.push_back(lane);
      ends_.push_back(-kNever);
    }
    return {lane, std::exchange(ends_[lane], row.start + row.duration)};
  }

 private:
  // Start times that have been through a spreadsheet are only this exact.
  static constexpr Nanos kRounding = 10 * kMicrosecond;

  std::map<std::string, std::vector<uint32_t>> by_stream_;
  std::vector<Nanos> ends_;
};

// Each row follows the one that ended last before it began, by the recorded gap. That reproduces
// the table, and lets an operator that is made slower delay everything after it.
absl::Status Arrange(std::vector<Row>& rows, pb::Model& model, std::vector<Step>& steps) {
  using Ending = std::pair<Nanos, uint32_t>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> running;
  Ending latest{rows.front().start, Step::kNone};
  Lanes lanes;
  for (Row& row : rows) {
    for (; !running.empty() && running.top().first <= row.start; running.pop()) {
      latest = running.top();
    }
    const auto index = static_cast<uint32_t>(steps.size());
    const auto [lane, free_at] = lanes.Place(row);
    if (lane == kMaxLanes) {
      return absl::InvalidArgumentError(absl::StrCat("more than ", kMaxLanes, " streams"));
    }
    const Nanos gap = row.start - std::max(latest.first, free_at);
    const bool crosses = latest.second != Step::kNone && steps[latest.second].lane != lane;
    steps.push_back({index, lane, crosses ? latest.second : Step::kNone});
    running.emplace(row.start + row.duration, index);
    row.task.set_stream(lane);
    row.task.set_idle_us(static_cast<double>(std::max<Nanos>(gap, 0)) / kMicrosecond);
    *model.add_task() = std::move(row.task);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadReplay(std::string_view csv, const Target& target, pb::Model* model,
                        std::vector<Step>* steps) {
  std::vector<Row> rows;
  RETURN_IF_ERROR(OperatorCsv::ForEachRow(csv, [&](const OperatorCsv& table) -> absl::Status {
    if (rows.size() == kMaxSteps)
      return absl::InvalidArgumentError(absl::StrCat("a table has at most ", kMaxSteps, " rows"));
    ASSIGN_OR_RETURN(Row row, ReadRow(table, target.settings.chip.mhz));
    rows.push_back(std::move(row));
    return absl::OkStatus();
  }));
  if (rows.empty()) return absl::InvalidArgumentError("the table has no rows");
  RETURN_IF_ERROR(KeepOwnRows(rows, target.device));
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row& a, const Row& b) { return a.start < b.start; });
  model->set_name("replay");
  model->set_dynamic_shape(true);
  return Arrange(rows, *model, *steps);
}

}  // namespace aclprof::sim
