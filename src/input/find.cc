#include "input/find.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ascend/directory/prof_reader.h"
#include "capture/capture_reader.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTorchOutputFolder = "ASCEND_PROFILER_OUTPUT";

bool IsOutputFolder(const fs::path& path) {
  return path.filename() == kTorchOutputFolder || path.filename() == kVendorOutputFolder;
}

bool IsRaw(const fs::path& folder) { return IsCapture(folder) || IsProfDirectory(folder); }

std::string LowerName(const fs::path& path) {
  return absl::AsciiStrToLower(path.filename().native());
}

// In order of name, so of two exports the later comes last. A folder that cannot be read is empty.
std::vector<fs::path> List(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> paths;
  std::error_code error, ignored;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->status(ignored).type() == type) paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

// Of "op_summary_20260716092000.csv" or "op_summary_slice_3_20260716092000.csv": the slices of one
// export share it.
std::string ExportOf(const fs::path& summary) {
  std::vector<std::string> words = absl::StrSplit(summary.stem().native(), '_');
  const bool slice = std::erase(words, "slice") != 0;
  return slice ? words.back() : absl::StrCat(words.back(), " ", summary.stem().native());
}

// Adds the latest results that lie directly in `folder`, unless `run` has some of that form.
void AddResultsIn(const fs::path& folder, FoundRun& run) {
  fs::path database, details;
  std::vector<fs::path> summaries;
  for (const fs::path& file : List(folder, fs::file_type::regular)) {
    const std::string name = LowerName(file);
    const auto is = [&](const char* prefix, const char* extension) {
      return name.starts_with(prefix) && name.ends_with(extension);
    };
    if (is("ascend_pytorch_profiler", ".db") ||
        (is("msprof_", ".db") && !LowerName(database).starts_with("ascend"))) {
      database = file;
    } else if (name == "kernel_details.csv") {
      details = file;
    } else if (is("op_summary", ".csv")) {
      summaries.push_back(file);
    } else if (is("profiler_info_", ".json")) {
      const absl::string_view rank =
          absl::StripSuffix(absl::StripPrefix(name, "profiler_info_"), ".json");
      if (!absl::SimpleAtoi(rank, &run.rank)) run.rank = -1;
    }
  }
  std::string latest;
  for (const fs::path& summary : summaries) latest = std::max(latest, ExportOf(summary));
  std::erase_if(summaries, [&](const fs::path& summary) { return ExportOf(summary) != latest; });
  if (run.database.empty()) run.database = database;
  // Only kernel_details has steps.
  if (run.table.empty()) run.table = details.empty() ? summaries : std::vector{details};
}

void AddResults(const fs::path& folder, FoundRun& run) {
  for (const fs::path& place :
       {folder / kTorchOutputFolder, folder, folder / kVendorOutputFolder}) {
    AddResultsIn(place, run);
  }
}

class RunSearch {
 public:
  std::vector<FoundRun> Under(const fs::path& top) && {
    for (pending_ = {top}; !pending_.empty();) {
      std::error_code error;
      // A link, such as `latest`, is not a second run, and a loop of links ends.
      const fs::path folder = fs::canonical(pending_.back(), error);
      pending_.pop_back();
      if (!error && seen_.insert(folder).second) Visit(folder);
    }
    const auto is_raw = [](const FoundRun& run) { return run.raw; };
    if (std::any_of(runs_.begin(), runs_.end(), is_raw)) std::erase_if(runs_, IsExport);
    std::sort(runs_.begin(), runs_.end(),
              [](const FoundRun& a, const FoundRun& b) { return a.path < b.path; });
    return std::move(runs_);
  }

 private:
  // Beside raw data, these are taken for its exports, which would count it twice: results in a
  // folder that no profiler made, and those that aclprof wrote.
  static bool IsExport(const FoundRun& run) {
    if (run.raw) return false;
    std::error_code ignored;
    const fs::path folder = (run.table.empty() ? run.database : run.table[0]).parent_path();
    const bool of_profiler =
        IsOutputFolder(folder) || folder.filename().native().starts_with("PROF_");
    return !of_profiler || fs::exists(folder / "aclprof_notes.txt", ignored) ||
           fs::exists(folder / kVendorOutputFolder / "aclprof_notes.txt", ignored);
  }

  void Visit(const fs::path& folder) {
    FoundRun run{folder, IsRaw(folder)};
    AddResults(folder, run);
    if (run.raw) return runs_.push_back(run);
    std::vector<fs::path> children = List(folder, fs::file_type::directory);
    std::erase_if(children, [](const fs::path& child) {
      return IsOutputFolder(child) || child.filename() == kReexportFolder;
    });
    std::error_code ignored;
    if (LowerName(folder).ends_with("ascend_pt") ||
        fs::exists(folder / kTorchOutputFolder, ignored)) {
      MergeWithCapture(run, children);
    }
    if (run.raw || run.has_results()) runs_.push_back(run);
    pending_.insert(pending_.end(), children.begin(), children.end());
  }

  // The PyTorch profiler's results are of the one PROF_* folder beside them.
  void MergeWithCapture(FoundRun& run, const std::vector<fs::path>& children) {
    const auto capture = std::find_if(children.begin(), children.end(), [](const fs::path& child) {
      return child.filename().native().starts_with("PROF_");
    });
    if (capture == children.end()) return;
    std::error_code error;
    const fs::path folder = fs::canonical(*capture, error);
    if (error) return;
    if (!seen_.insert(folder).second) {
      std::erase_if(runs_, [&](const FoundRun& other) { return other.path == folder; });
    }
    AddResults(folder, run);
    run.raw = IsRaw(folder);
    if (run.raw) run.path = folder;
  }

  std::vector<fs::path> pending_;
  std::set<fs::path> seen_;
  std::vector<FoundRun> runs_;
};

}  // namespace

std::string FoundRun::name() const {
  return (IsOutputFolder(path) ? path.parent_path() : path).filename();
}

absl::StatusOr<std::vector<FoundRun>> FindRuns(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (!error && fs::is_regular_file(real, error)) {
    FoundRun run{real};
    if (LowerName(real).ends_with(".db")) {
      run.database = real;
    } else {
      run.table = {real};
    }
    return std::vector{run};
  }
  if (!error) fs::directory_iterator(real, error);
  if (error) {
    return absl::NotFoundError(absl::StrCat("cannot open ", path.native(), ": ", error.message()));
  }
  std::vector<FoundRun> runs = RunSearch().Under(real);
  if (!runs.empty()) return runs;
  return absl::NotFoundError(absl::StrCat(
      "no capture in ", path.native(),
      ": looked at every depth for PROF_* directories with raw data, ascend_pytorch_profiler*.db, "
      "msprof_*.db, kernel_details.csv and op_summary*.csv"));
}

}  // namespace aclprof
