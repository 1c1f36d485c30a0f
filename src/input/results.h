// A run that a profiler has already parsed: an operator table, or a database.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "input/operator_texts.h"
#include "input/source.h"

namespace aclprof {

// Rows can come in any order, so they are held. A reader fills the lists, in Unix nanoseconds.
class Results final : public Source {
 public:
  static constexpr int64_t kMaxDurationNs = 86'400 * kSecond;
  // The year 2096. Two such times can be subtracted.
  static constexpr int64_t kMaxTimeNs = 4'000'000'000 * kSecond;
  static constexpr size_t kMaxMetrics = 256;

  // A Task, in a fifth of its size.
  struct Row {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    const Operator* op = nullptr;
    const std::string* type = nullptr;             // Task::host_type.
    const std::string* collective_type = nullptr;  // Task::collective_type.
    uint32_t device = 0;
    uint32_t stream = kUnset;
    uint32_t id = kUnset;
    uint32_t context = kNoContext;
    uint32_t model = kNoModel;
    uint32_t metrics = kUnset;  // Its row of `metric_values`.
    const Launch* launch = nullptr;
    const Copy* copy = nullptr;
  };

  explicit Results(Form form) : form_(form) {}

  // A Unix time as a host time, which the analysis has room for.
  static int64_t SinceEpoch(int64_t unix_ns, int64_t epoch_ns);

  bool has_operators() const;
  // After Seal.
  std::optional<int64_t> FirstOperatorUnixNs() const;

  // Call it once, when the lists are full.
  void Seal();

  Form form() const override { return form_; }
  const CaptureInfo& info() const override { return capture; }
  const std::vector<DeviceInfo>& devices() const override { return devices_; }
  absl::Status Analyze(EventSink& sink, const AnalysisOptions& options,
                       const ReadOptions& read) override;

  CaptureInfo capture;  // A start of 0 stands for that of the first work.
  std::string chip;
  std::vector<std::string> notes;
  uint64_t impossible_rows = 0;  // Left out, for their times or their device ids.
  OperatorTexts operators;
  std::vector<std::string> metric_columns;
  std::vector<std::vector<double>> metric_values;  // By row, then by column; NaN for none.
  std::deque<Launch> launches;
  std::deque<Copy> copies;

  std::vector<Row> rows;
  std::vector<Collective> collectives;
  std::vector<Step> steps;
  std::vector<ApiRange> calls;
  std::vector<UserRange> ranges;
  std::vector<FrequencyChange> frequencies;

 private:
  template <typename Visit>
  void ForEachTime(Visit visit);
  void DropStrayTimes();
  Task TaskOf(const Row& row) const;

  Form form_;
  std::vector<DeviceInfo> devices_;
  MetricEvaluator metrics_;
};

// Both fail with DataLoss, and name the file.
absl::StatusOr<std::unique_ptr<Results>> ReadTable(std::span<const std::filesystem::path> slices);
absl::StatusOr<std::unique_ptr<Results>> ReadDatabase(const std::filesystem::path& path);

// Only the steps, in Unix time. There are none if the file cannot be read.
std::vector<Step> ReadTableSteps(std::span<const std::filesystem::path> slices);
std::vector<Step> ReadDatabaseSteps(const std::filesystem::path& path);

}  // namespace aclprof
