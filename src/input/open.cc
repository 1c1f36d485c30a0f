#include "input/open.h"

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ascend/chips.h"
#include "ascend/directory/prof_reader.h"
#include "ascend/join/join.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "input/event_pipe.h"
#include "input/results.h"
#include "input/torch/framework_feed.h"

namespace aclprof {
namespace {

class RawSource final : public Source {
 public:
  RawSource(std::unique_ptr<RecordSource> records, FoundRun run)
      : records_(std::move(records)), run_(std::move(run)) {
    for (const DeviceInfo& device : records_->devices()) devices_.push_back(WithChipFacts(device));
  }

  Form form() const override { return Form::kRaw; }
  const CaptureInfo& info() const override { return records_->info(); }
  const std::vector<DeviceInfo>& devices() const override { return devices_; }
  RecordSource* records() override { return records_.get(); }

  absl::Status Analyze(EventSink& last, const AnalysisOptions& options,
                       const ReadOptions& read) override {
    EventPipe pipe(last);
    EventSink& sink = read.pipelined ? pipe : last;
    Analysis analysis(sink, MakeAscendJoin, options);
    std::optional<torch_npu::FrameworkFeed> feed;
    const absl::Cleanup before_those_go = [&] { pipe.Abandon(); };
    std::vector<Step> steps;
    if (std::error_code ignored;
        options.framework && !run_.torch_folder.empty() &&
        std::filesystem::exists(run_.torch_folder / "FRAMEWORK", ignored)) {
      feed.emplace(torch_npu::ReadFramework(run_.torch_folder, run_.path), options, analysis, sink);
      steps = feed->Steps(options.step_range);
    }
    if (steps.empty() && options.framework && options.step_range.empty()) steps = StepsOfResults();
    for (const Step& step : steps) analysis.AddStep(step);
    if (absl::Status status = feed ? records_->Read(*feed, read) : records_->Read(analysis, read);
        !status.ok()) {
      pipe.Flush();  // Its notes say what was wrong.
      return status;
    }
    if (feed) feed->Finish();
    analysis.Finish();
    return absl::OkStatus();
  }

 private:
  // The PyTorch profiler's steps are not in the raw data, but its results have them.
  const std::vector<Step>& StepsOfResults() {
    if (result_steps_) return *result_steps_;
    const auto of_torch = [](const std::filesystem::path& file) {
      return file.parent_path().filename() == kTorchOutputFolder;
    };
    std::vector<Step>& steps = result_steps_.emplace();
    if (of_torch(run_.database)) steps = ReadDatabaseSteps(run_.database);
    if (steps.empty() && !run_.table.empty() && of_torch(run_.table[0]))
      steps = ReadTableSteps(run_.table);
    for (Step& step : steps) {
      step.start_ns = Results::SinceEpoch(step.start_ns, info().epoch_ns);
      step.end_ns = Results::SinceEpoch(step.end_ns, info().epoch_ns);
    }
    return steps;
  }

  std::unique_ptr<RecordSource> records_;
  const FoundRun run_;
  std::vector<DeviceInfo> devices_;
  std::optional<std::vector<Step>> result_steps_;
};

absl::StatusOr<std::unique_ptr<Source>> OpenRaw(const FoundRun& run) {
  ASSIGN_OR_RETURN(auto records,
                   IsCapture(run.path) ? OpenCapture(run.path) : OpenProfDirectory(run.path));
  return std::make_unique<RawSource>(std::move(records), run);
}

// People delete the raw files to save room, and a chip can be one that only the vendor decodes.
bool HasDeviceRecords(const std::filesystem::path& folder, const Source& raw) {
  if (IsCapture(folder)) return true;
  for (const DeviceInfo& device : raw.devices()) {
    std::error_code error;
    for (std::filesystem::directory_iterator
             entry(folder / absl::StrCat("device_", device.id) / "data", error),
         end;
         entry != end; entry.increment(error)) {
      if (entry->path().extension().native().starts_with(".slice_")) return true;
    }
  }
  return false;
}

// Our own tables have no place for these, so a file beside them does.
void ReadExportNotes(const std::filesystem::path& path, Results& results) {
  const auto file = MappedFile::Open(ExportNotesOf(path));
  if (!file.ok()) return;
  for (const absl::string_view line : absl::StrSplit(Absl(file->text()), '\n')) {
    if (Std(line).starts_with("The device is simulated"))
      results.capture.backend = BackendKind::kSimulator;
    if (Std(line).starts_with("Lost: "))
      results.notes.push_back(absl::StrCat("aclprof's export to this folder said: ", line));
  }
}

absl::StatusOr<std::unique_ptr<Results>> OpenRichestResults(const FoundRun& run) {
  if (run.database.empty()) return ReadTable(run.table);
  absl::StatusOr<std::unique_ptr<Results>> database = ReadDatabase(run.database);
  if (run.table.empty()) return database;
  if (database.ok() && (*database)->has_operators()) {
    // Only the PyTorch profiler's databases have steps of their own.
    if ((*database)->steps.empty()) (*database)->steps = ReadTableSteps(run.table);
    return database;
  }
  absl::StatusOr<std::unique_ptr<Results>> table = ReadTable(run.table);
  if (!table.ok()) return database;
  (*table)->notes.push_back(
      database.ok() ? absl::StrCat("read the table, because ", run.database.filename().native(),
                                   " has no operators")
                    : absl::StrCat("read the table instead of ", database.status().message()));
  return table;
}

absl::StatusOr<std::unique_ptr<Source>> OpenResults(const FoundRun& run) {
  ASSIGN_OR_RETURN(std::unique_ptr<Results> results, OpenRichestResults(run));
  const bool is_table = results->form() == Source::Form::kTable;
  ReadExportNotes(is_table ? run.table[0] : run.database, *results);
  if (results->capture.rank < 0) results->capture.rank = run.rank;
  if (run.raw)
    results->notes.emplace_back(
        "read its exported results, because no device's raw data can be read");
  results->Seal();
  return results;
}

absl::StatusOr<std::unique_ptr<Source>> OpenRun(const FoundRun& run) {
  if (!run.raw) return OpenResults(run);
  absl::StatusOr<std::unique_ptr<Source>> raw = OpenRaw(run);
  if (!run.has_results() || (raw.ok() && HasDeviceRecords(run.path, **raw))) return raw;
  absl::StatusOr<std::unique_ptr<Source>> results = OpenResults(run);
  // Of a run without devices, the raw data is still the richer.
  const bool has_more = results.ok() && (!raw.ok() || !(*results)->devices().empty());
  return has_more ? std::move(results) : std::move(raw);
}

bool HasDevicesOf(const Source& whole, const Source& part) {
  return absl::c_all_of(part.devices(), [&](const DeviceInfo& device) {
    return absl::c_any_of(whole.devices(),
                          [&](const DeviceInfo& other) { return other.id == device.id; });
  });
}

// Exports are left beside what they came from, or beside the `*_ascend_pt` folder around that.
bool LiesBeside(const FoundRun& copy, const FoundRun& original) {
  std::filesystem::path folder = original.path.parent_path();
  if (FoundRun{folder}.is_profilers_folder() && copy.path.parent_path() != folder)
    folder = folder.parent_path();
  return copy.path == folder || copy.path.parent_path() == folder;
}

// Whether the results of `copy` are of the run that `original` holds.
bool IsCopyOf(const OpenedRun& copy, const OpenedRun& original) {
  if (copy.run.raw) return false;
  if (copy.run.database.empty() ? copy.run.table == original.run.table
                                : copy.run.database == original.run.database)
    return true;
  if (!copy.source.ok() || !original.source.ok()) return false;
  const Source& source = **original.source;
  const auto& results = static_cast<const Results&>(**copy.source);
  const std::optional<int64_t> first_ns = results.FirstOperatorUnixNs();
  if (!first_ns || source.form() == results.form() || !LiesBeside(copy.run, original.run) ||
      !HasDevicesOf(source, results))
    return false;
  // Other ranks run at the same time, but have folders of their own.
  if (copy.run.is_profilers_folder() && copy.run.path.filename() != kVendorOutputFolder)
    return false;
  if (source.form() != Source::Form::kRaw) {
    constexpr int64_t kRoundingNs = 1000;
    const auto other_ns = static_cast<const Results&>(source).FirstOperatorUnixNs();
    return other_ns && std::abs(*other_ns - *first_ns) < kRoundingNs;
  }
  const std::optional<CollectionSpan>& span = source.info().collected;
  const int64_t ns = Results::SinceEpoch(*first_ns, source.info().epoch_ns);
  return span && ns + kSecond >= span->start_ns && ns - kSecond <= span->end_ns.value_or(ns);
}

}  // namespace

std::vector<OpenedRun> OpenRuns(const std::vector<FoundRun>& runs) {
  std::vector<OpenedRun> opened;
  opened.reserve(runs.size());
  for (const FoundRun& run : runs) opened.push_back({run, OpenRun(run)});
  const auto rank = [](const OpenedRun& run) {
    return std::tuple(!run.source.ok(), run.source.ok() ? (*run.source)->form() : Source::Form(),
                      !run.run.raw, &run);
  };
  std::vector<bool> is_copy;
  is_copy.reserve(opened.size());
  for (const OpenedRun& run : opened) {
    is_copy.push_back(absl::c_any_of(opened, [&](const OpenedRun& other) {
      return rank(other) < rank(run) && IsCopyOf(run, other);
    }));
  }
  std::vector<OpenedRun> kept;
  for (size_t i = 0; i < opened.size(); ++i) {
    if (!is_copy[i]) kept.push_back(std::move(opened[i]));
  }
  return kept;
}

}  // namespace aclprof
