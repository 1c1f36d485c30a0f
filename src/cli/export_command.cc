#include <algorithm>
#include <list>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ascend/directory/metadata.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "capture/capture_reader.h"
#include "cli/commands.h"
#include "cli/export_folder.h"
#include "cli/inputs.h"
#include "cli/progress.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExportExamples =
    R"(  aclprof export ./profiles                   # CSV and JSON, where the vendor's tools look
  aclprof export ./profiles --format csv --out ./tables
  aclprof export rank0 rank1 --format perfetto --steps 10-12 --out ./trace
  aclprof export ./profiles --by-device --out ./cluster     # for msprof-analyze
  aclprof export ./profiles --format prof --out ./raw       # for the vendor's parser
  aclprof export ./worker_ascend_pt --format torch          # in place of torch_npu's analysis)";

// The vendor's tools know a capture by this prefix.
std::string ProfName(const Input& input) {
  return input.name().starts_with("PROF_") ? input.name() : "PROF_" + input.name();
}

fs::path BesideResults(const FoundRun& run) {
  if (std::error_code ignored; fs::is_directory(run.path, ignored))
    return run.path / kReexportFolder;
  return run.path.parent_path() / kReexportFolder / run.path.stem();
}

// An export of results would overwrite some of them, or be taken for them the next time.
absl::Status CheckKeepsResults(const Input& input, const fs::path& folder) {
  if (input.source->form() == Source::Form::kRaw) return absl::OkStatus();
  std::vector<fs::path> files = input.run.table;
  files.push_back(input.run.database);
  for (const fs::path& file : files) {
    if (std::error_code ignored; fs::equivalent(file.parent_path(), folder, ignored)) {
      return absl::AlreadyExistsError(
          absl::StrCat(folder.native(), " holds the input: choose another --out"));
    }
  }
  return absl::OkStatus();
}

class ExportCommand final : public Command {
 public:
  Usage Describe() override {
    std::vector<std::string> names;
    for (const Format& format : kFormats) names.emplace_back(format.name);
    format_help_ = absl::StrCat("Any of ", absl::StrJoin(names, ", "), " (",
                                absl::StrJoin(formats_, ","), ")");
    Usage usage{
        "export",
        "Write tables, timelines or a database",
        kExportExamples,
        {{"DIR", &paths_, "...", "A capture, a database, a CSV, or a folder of them", {}, true},
         {"-f,--format", &formats_, "LIST", format_help_.c_str(), names},
         {"-o,--out,--output", &out_, "DIR", "Where to write (DIR/mindstudio_profiler_output)"},
         {"--tables", &tables_, "LIST", "Only these CSV tables, such as op_summary,task_time",
          CsvTableNames()},
         {"--by-device", &by_device_, "", "Make a PROF_* directory of each device, as of a rank"}}};
    window_.AddTo(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> Run() override {
    const std::vector<RawFormat*> raw = FormatsOf<RawFormat>(formats_);
    const std::vector<TorchFormat*> torch = FormatsOf<TorchFormat>(formats_);
    RETURN_IF_ERROR(CheckFlags(!raw.empty(), !torch.empty()));
    ASSIGN_OR_RETURN(Inputs inputs, OpenInputs(paths_, window_));
    inputs_ = std::move(inputs.usable);
    if (!out_.empty() && !by_device_ && inputs_.size() > 1) {
      shared_.emplace(formats_, ExportTarget{out_, out_, ExportStamp()}, /*several=*/true);
    }
    Exit exit = Exit::kFailure;
    for (const Input& input : inputs_) {
      const absl::Status status = !raw.empty()     ? Convert(input, raw.front())
                                  : !torch.empty() ? ExportWithFramework(input, torch.front())
                                                   : Export(input);
      if (status.ok()) {
        exit = Exit::kSuccess;
      } else if (absl::IsDataLoss(status)) {  // It costs only that capture.
        Complain(Std(status.message()));
      } else {
        return status;
      }
    }
    if (shared_ && !FormatsOf<TraceFormat>(formats_).empty()) {
      RETURN_IF_ERROR(shared_->Close());
      absl::PrintF("%s\n", out_);
    }
    return exit;
  }

 private:
  absl::Status CheckFlags(bool raw, bool torch) const {
    if (out_.empty() && (by_device_ || raw)) {
      return absl::InvalidArgumentError("--by-device and a raw format such as prof need --out");
    }
    if ((raw || torch) && (formats_.size() > 1 || by_device_ || !window_.empty())) {
      return absl::InvalidArgumentError(absl::StrCat(
          raw ? "a raw format such as prof" : "the format torch",
          " converts a whole capture: it takes no other format, window or --by-device"));
    }
    if (!tables_.empty() && std::count(formats_.begin(), formats_.end(), "csv") == 0) {
      return absl::InvalidArgumentError("--tables needs --format csv");
    }
    return absl::OkStatus();
  }

  // A folder in --out. Captures of different hosts can have the same name.
  fs::path FolderFor(const Input& input, const std::string& suffix = "") const {
    const auto namesakes = std::count_if(
        inputs_.data(), &input, [&](const Input& other) { return other.name() == input.name(); });
    return fs::path(out_) / absl::StrCat(ProfName(input),
                                         namesakes == 0 ? "" : absl::StrCat("-", namesakes + 1),
                                         suffix);
  }

  absl::Status Convert(const Input& input, RawFormat* convert) const {
    RecordSource* records = input.source->records();
    if (records == nullptr) {
      return absl::DataLossError(absl::StrCat(input.name(), " has no raw data, which --format ",
                                              formats_.front(), " needs"));
    }
    const fs::path root = FolderFor(input);
    if (std::error_code ignored; fs::exists(root, ignored)) {
      return absl::AlreadyExistsError(absl::StrCat(root.native(), " exists: choose another --out"));
    }
    Findings findings;
    RETURN_IF_ERROR(convert(*records, Progress(input.name()).Reading(), root, findings));
    PrintFindings(input, findings);
    absl::PrintF("%s\n", root.native());
    return absl::OkStatus();
  }

  absl::Status Export(const Input& input) {
    std::list<ExportFolder> folders;
    RETURN_IF_ERROR(OpenFolders(input, folders));
    RETURN_IF_ERROR(Fill(folders, input));
    for (const ExportFolder& folder : folders)
      absl::PrintF("%s\n", folder.target().directory.native());
    return absl::OkStatus();
  }

  absl::Status ExportWithFramework(const Input& input, TorchFormat* make) const {
    const FoundRun& run = input.run;
    if (run.torch_folder.empty() || input.source->form() != Source::Form::kRaw) {
      return absl::DataLossError(
          absl::StrCat(input.name(),
                       ": --format torch takes a whole *_ascend_pt directory, and of that only the "
                       "first PROF_* with raw data"));
    }
    const fs::path directory = out_.empty() ? run.torch_folder / kTorchOutputFolder
                               : inputs_.size() > 1
                                   ? out_ / run.torch_folder.filename() / kTorchOutputFolder
                                   : fs::path(out_);
    if (std::error_code ignored; fs::exists(directory / "analyse.done", ignored)) {
      return absl::DataLossError(
          absl::StrCat(directory.native(),
                       " has the results of torch_npu's own analysis; remove it, or give --out"));
    }
    torch_npu::Framework framework = torch_npu::ReadFramework(run.torch_folder, run.path);
    Findings findings;
    for (const std::string& note : framework.notes) findings.OnNote(note);
    std::list<ExportFolder> folders;
    ExportFolder& folder = folders.emplace_back(
        std::vector<std::string>(), TargetFor(input, directory, directory), std::nullopt, nullptr);
    folder.Add(make(folder.target(), std::move(framework)));
    RETURN_IF_ERROR(Fill(folders, input, /*framework=*/false, findings));
    absl::PrintF("%s\n", directory.native());
    return absl::OkStatus();
  }

  absl::Status OpenFolders(const Input& input, std::list<ExportFolder>& folders) {
    ExportTarget target = TargetFor(input, "", "");
    target.tables = tables_;
    if (by_device_) {
      if (target.devices.empty()) return absl::DataLossError(input.name() + " has no device");
      // The process's rank fits only one. With none, cluster tools count hosts and devices in
      // order.
      if (target.devices.size() > 1) target.capture.rank = -1;
      for (const DeviceInfo& device : input.source->devices()) {
        target.root = FolderFor(input, absl::StrCat("-device", device.id));
        target.directory = target.root / kVendorOutputFolder;
        target.devices = {device};
        RETURN_IF_ERROR(MakeRank(target));
        folders.emplace_back(formats_, target, device.id, nullptr);
      }
      return absl::OkStatus();
    }
    const bool in_place = out_.empty() && input.source->form() == Source::Form::kRaw;
    const fs::path root = in_place       ? input.run.path
                          : out_.empty() ? BesideResults(input.run)
                          : shared_      ? FolderFor(input)
                                         : fs::path(out_);
    target.root = root;
    target.directory = in_place ? root / kVendorOutputFolder : root;
    RETURN_IF_ERROR(CheckKeepsResults(input, root));
    RETURN_IF_ERROR(CreateDirectories(target.directory));
    if (in_place && target.devices.size() == 1) {
      RETURN_IF_ERROR(IsCapture(root) ? MakeRank(target) : CreateDirectories(root / "analyze"));
    }
    folders.emplace_back(formats_, target, std::nullopt, shared_ ? &*shared_ : nullptr);
    return absl::OkStatus();
  }

  // What msprof-analyze looks for, beside the exports.
  static absl::Status MakeRank(const ExportTarget& target) {
    RETURN_IF_ERROR(CreateDirectories(target.root / "analyze"));
    return vendor::WriteRankInfo(target.root, target.capture, target.devices.front());
  }

  std::vector<std::string> paths_;
  std::vector<std::string> formats_ = {"csv", "json"};
  std::string out_;
  std::vector<std::string> tables_;
  bool by_device_ = false;
  WindowFlags window_;

  std::string format_help_;
  std::vector<Input> inputs_;
  std::optional<Timelines> shared_;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace aclprof
