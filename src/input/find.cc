#include "input/find.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ascend/directory/prof_reader.h"
#include "capture/capture_reader.h"
#include "capture/shared_rings.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

bool IsOutputFolder(const fs::path& path) {
  return path.filename() == kTorchOutputFolder || path.filename() == kVendorOutputFolder;
}

bool IsRaw(const fs::path& folder) { return IsCapture(folder) || IsProfDirectory(folder); }

std::string LowerName(const fs::path& path) {
  return absl::AsciiStrToLower(path.filename().native());
}

// In order of name. A folder that cannot be read is empty.
std::vector<fs::path> List(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> paths;
  std::error_code error, ignored;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->status(ignored).type() == type) paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

// A file of results, such as "op_summary_slice_3_20260716092000.csv".
struct ResultFile {
  // Of two databases or two tables, the later kind is the richer.
  enum class Kind : uint8_t { kMsprofDatabase, kTorchDatabase, kOpSummary, kKernelDetails };

  fs::path path;
  Kind kind;
  std::string stamp;  // When it was exported.
  std::string slice;
  std::string label;  // The rest of its name, which tells the runs in one folder apart.
};

std::optional<ResultFile> ParseResultFile(const fs::path& path) {
  static constexpr std::pair<const char*, const char*> kNames[] = {
      // By ResultFile::Kind.
      {"msprof_", ".db"},
      {"ascend_pytorch_profiler", ".db"},
      {"op_summary", ".csv"},
      {"kernel_details", ".csv"}};
  constexpr size_t kStampDigits = 14;
  const std::string name = LowerName(path);
  for (size_t kind = 0; kind < std::size(kNames); ++kind) {
    absl::string_view rest = name;
    if (!absl::ConsumePrefix(&rest, kNames[kind].first) ||
        !absl::ConsumeSuffix(&rest, kNames[kind].second))
      continue;
    ResultFile file{path, static_cast<ResultFile::Kind>(kind)};
    absl::string_view previous;
    for (const absl::string_view word : absl::StrSplit(rest, '_', absl::SkipEmpty())) {
      if (std::exchange(previous, word) == "slice") {
        file.slice = std::string(word);
      } else if (word.size() == kStampDigits && absl::c_all_of(word, absl::ascii_isdigit)) {
        file.stamp = std::string(word);
      } else if (word != "slice") {
        absl::StrAppend(&file.label, "_", word);
      }
    }
    return file;
  }
  return std::nullopt;
}

// Takes the richest and latest of one run's files, unless `run` has some of that form.
void TakeBest(std::vector<ResultFile> files, FoundRun& run) {
  absl::c_sort(files, [](const ResultFile& a, const ResultFile& b) {
    return std::tie(a.kind, a.stamp) > std::tie(b.kind, b.stamp);
  });
  const bool needs_table = run.table.empty();
  std::set<std::string> slices;
  for (const ResultFile& file : files) {
    if (file.kind < ResultFile::Kind::kOpSummary) {
      if (run.database.empty()) run.database = file.path;
    } else if (needs_table &&
               (run.table.empty() || (!slices.contains("") && !file.slice.empty())) &&
               slices.insert(file.slice).second) {
      run.table.push_back(file.path);
    }
  }
}

// Adds the results that lie directly in `folder` to `run`, and gives those of other runs there.
std::vector<FoundRun> AddResultsIn(const fs::path& folder, FoundRun& run) {
  std::vector<ResultFile> files;
  for (const fs::path& path : List(folder, fs::file_type::regular)) {
    const std::string name = LowerName(path);
    if (absl::string_view rank = name;
        absl::ConsumePrefix(&rank, "profiler_info_") &&
        !absl::SimpleAtoi(absl::StripSuffix(rank, ".json"), &run.rank)) {
      run.rank = -1;
    }
    if (auto file = ParseResultFile(path)) files.push_back(*std::move(file));
  }
  // The PyTorch profiler puts the rank in its database's name, and in no other.
  const auto of_torch = [](const ResultFile& file) {
    return file.kind == ResultFile::Kind::kTorchDatabase;
  };
  if (absl::c_count_if(files, of_torch) == 1) absl::c_find_if(files, of_torch)->label.clear();

  std::map<std::string, std::vector<ResultFile>> by_label;
  for (const ResultFile& file : files) by_label[file.label].push_back(file);
  TakeBest(by_label[""], run);
  by_label.erase("");
  std::vector<FoundRun> others;
  for (const auto& [label, own] : by_label)
    TakeBest(own, others.emplace_back(FoundRun{own.back().path}));
  return others;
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
    // Beside anything else, aclprof's own exports would count it twice.
    if (!absl::c_all_of(runs_, IsOurExport)) std::erase_if(runs_, IsOurExport);
    std::sort(runs_.begin(), runs_.end(),
              [](const FoundRun& a, const FoundRun& b) { return a.path < b.path; });
    return std::move(runs_);
  }

 private:
  static bool IsOurExport(const FoundRun& run) {
    return !run.raw && !ExportNotesOf(run.table.empty() ? run.database : run.table[0]).empty();
  }

  void AddResults(const fs::path& folder, FoundRun& run) {
    for (const fs::path& place :
         {folder / kTorchOutputFolder, folder, folder / kVendorOutputFolder}) {
      const std::vector<FoundRun> others = AddResultsIn(place, run);
      if (!run.raw) runs_.insert(runs_.end(), others.begin(), others.end());
    }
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
        fs::exists(folder / kTorchOutputFolder, ignored) ||
        fs::exists(folder / "FRAMEWORK", ignored)) {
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
    run.raw = IsRaw(folder);
    AddResults(folder, run);
    if (run.raw) run.torch_folder = std::exchange(run.path, folder);
  }

  std::vector<fs::path> pending_;
  std::set<fs::path> seen_;
  std::vector<FoundRun> runs_;
};

}  // namespace

std::string FoundRun::name() const {
  if (IsOutputFolder(path)) return path.parent_path().filename();
  return IsOutputFolder(path.parent_path()) ? FoundRun{path.parent_path()}.name()
                                            : path.filename().native();
}

bool FoundRun::is_profilers_folder() const {
  return raw || IsOutputFolder(path) || LowerName(path).starts_with("prof_") ||
         LowerName(path).ends_with("ascend_pt");
}

fs::path ExportNotesOf(const fs::path& results) {
  for (const fs::path& folder :
       {results.parent_path(), results.parent_path() / kVendorOutputFolder}) {
    if (std::error_code ignored; fs::exists(folder / "aclprof_notes.txt", ignored))
      return folder / "aclprof_notes.txt";
  }
  return {};
}

absl::StatusOr<std::vector<FoundRun>> FindRuns(const fs::path& path) {
  RescueSharedRings();  // First, because a process can have died before its directory was made.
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
      "msprof_*.db, kernel_details*.csv and op_summary*.csv"));
}

}  // namespace aclprof
