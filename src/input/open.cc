#include "input/open.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ascend/chips.h"
#include "ascend/directory/prof_reader.h"
#include "ascend/join/join.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "input/results.h"

namespace aclprof {
namespace {

class RawSource final : public Source {
 public:
  explicit RawSource(std::unique_ptr<RecordSource> records) : records_(std::move(records)) {
    for (const DeviceInfo& device : records_->devices()) devices_.push_back(WithChipFacts(device));
  }

  Form form() const override { return Form::kRaw; }
  const CaptureInfo& info() const override { return records_->info(); }
  const std::vector<DeviceInfo>& devices() const override { return devices_; }
  RecordSource* records() override { return records_.get(); }

  absl::Status Analyze(EventSink& sink, const AnalysisOptions& options,
                       const ReadOptions& read) override {
    Analysis analysis(sink, MakeAscendJoin, options);
    RETURN_IF_ERROR(records_->Read(analysis, read));
    analysis.Finish();
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<RecordSource> records_;
  std::vector<DeviceInfo> devices_;
};

absl::StatusOr<std::unique_ptr<Source>> OpenRaw(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(auto records,
                   IsCapture(folder) ? OpenCapture(folder) : OpenProfDirectory(folder));
  return std::make_unique<RawSource>(std::move(records));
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
void ReadExportNotes(const std::filesystem::path& folder, Results& results) {
  for (const auto& place : {folder, folder / kVendorOutputFolder}) {
    const auto file = MappedFile::Open(place / "aclprof_notes.txt");
    if (!file.ok()) continue;
    for (const absl::string_view line : absl::StrSplit(Absl(file->text()), '\n')) {
      if (Std(line).starts_with("The device is simulated"))
        results.capture.backend = BackendKind::kSimulator;
      if (Std(line).starts_with("Lost: "))
        results.notes.push_back(absl::StrCat("its export says: ", line));
    }
    return;
  }
}

absl::StatusOr<std::unique_ptr<Results>> OpenRichestResults(const FoundRun& run) {
  if (run.database.empty()) return ReadTable(run.table);
  absl::StatusOr<std::unique_ptr<Results>> database = ReadDatabase(run.database);
  if (run.table.empty() || (database.ok() && !(*database)->steps.empty())) return database;
  absl::StatusOr<std::unique_ptr<Results>> table = ReadTable(run.table);
  if (!table.ok()) return database;
  if (!database.ok()) {
    (*table)->notes.push_back(
        absl::StrCat("read the table instead of ", database.status().message()));
    return table;
  }
  (*database)->steps = (*table)->steps;  // Only the PyTorch profiler's databases have their own.
  return database;
}

absl::StatusOr<std::unique_ptr<Source>> OpenResults(const FoundRun& run) {
  ASSIGN_OR_RETURN(std::unique_ptr<Results> results, OpenRichestResults(run));
  const bool is_table = results->form() == Source::Form::kTable;
  ReadExportNotes((is_table ? run.table[0] : run.database).parent_path(), *results);
  if (results->capture.rank < 0) results->capture.rank = run.rank;
  if (run.raw)
    results->notes.emplace_back(
        "read its exported results, because no device's raw data can be read");
  results->Seal();
  return results;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> OpenRun(const FoundRun& run) {
  if (!run.raw) return OpenResults(run);
  absl::StatusOr<std::unique_ptr<Source>> raw = OpenRaw(run.path);
  if (!run.has_results() || (raw.ok() && HasDeviceRecords(run.path, **raw))) return raw;
  absl::StatusOr<std::unique_ptr<Source>> results = OpenResults(run);
  // Of a run without devices, the raw data is still the richer.
  const bool has_more = results.ok() && (!raw.ok() || !(*results)->devices().empty());
  return has_more ? std::move(results) : std::move(raw);
}

}  // namespace aclprof
