#include "cli/inputs.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "format/capture/capture_reader.h"
#include "format/vendor/prof_reader.h"

namespace aclprof {
namespace {

// Enough for the PyTorch profiler's <output>/<rank>_ascend_pt/PROF_*.
constexpr int kSearchDepth = 2;

void FindCaptures(const std::filesystem::path& directory, int depth,
                  std::set<std::filesystem::path>& found) {
  if (IsCapture(directory) || IsProfDirectory(directory)) {
    found.insert(directory);
    return;
  }
  if (depth == 0) return;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end;
       entry.increment(error)) {
    if (entry->is_directory(error)) FindCaptures(entry->path(), depth - 1, found);
  }
}

absl::StatusOr<std::set<std::filesystem::path>> CapturesIn(const std::string& path) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::canonical(path, error);
  if (error) return absl::NotFoundError(absl::StrCat("cannot open ", path, ": ", error.message()));
  std::set<std::filesystem::path> found;
  FindCaptures(directory, kSearchDepth, found);
  if (found.empty()) {
    return absl::NotFoundError(absl::StrCat(
        "no capture in ", path, ": give a PROF_* directory with its raw data, or its parent"));
  }
  return found;
}

}  // namespace

absl::StatusOr<std::vector<Input>> OpenInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    const auto captures = CapturesIn(path);
    if (!captures.ok()) return captures.status();
    for (const std::filesystem::path& capture : *captures) {
      if (!seen.insert(capture).second) continue;
      const bool is_vendors = !IsCapture(capture);
      auto source = is_vendors ? OpenProfDirectory(capture) : OpenCapture(capture);
      if (source.ok()) {
        inputs.push_back({capture, is_vendors, *std::move(source)});
      } else {
        Complain(Std(source.status().message()));
      }
    }
  }
  if (inputs.empty()) return absl::DataLossError("no capture could be read");
  return inputs;
}

absl::StatusOr<Exit> ForEachInput(const std::vector<Input>& inputs,
                                  absl::FunctionRef<absl::Status(const Input&)> work) {
  Exit exit = Exit::kFailure;
  for (const Input& input : inputs) {
    const absl::Status status = work(input);
    if (status.ok()) {
      exit = Exit::kSuccess;
    } else if (absl::IsDataLoss(status)) {
      Complain(Std(status.message()));
    } else {
      return status;
    }
  }
  return exit;
}

}  // namespace aclprof
