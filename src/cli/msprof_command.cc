// The part of msprof's command line that torch_npu and the service profiler use.
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/thread.h"
#include "cli/commands.h"
#include "cli/export_folder.h"
#include "export/csv/communication_json.h"
#include "export/database/communication_db.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMsprofExamples = R"(  aclprof msprof --export=on --output=PROF_DIR
  aclprof msprof --analyze=on --output=PROF_DIR

torch_npu runs these as `msprof` under `aclprof stand-in`. To export by hand, use `aclprof export`.)";

class MsprofCommand final : public Command {
 public:
  Usage Describe() override {
    // torch_npu searches the help for "--type", and for the very words that describe it.
    return {"msprof",
            "Export as the vendor's command does, for torch_npu's profiler",
            kMsprofExamples,
            {{"--output", &output_, "DIR", "The PROF_* directory, or a folder of them", {}, true},
             {"--export", &export_, "on|off", "Write its tables and timeline", {"on", "off"}},
             {"--analyze", &analyze_, "on|off", "Break its collectives down", {"on", "off"}},
             {"--type",
              &type_,
              "TYPE",
              "db, or text(which will also export the database)",
              {"text", "db"}},
             {"--reports", &reports_, "FILE", nullptr}}};
  }

  absl::StatusOr<Exit> Run() override {
    if (export_ != "on" && analyze_ != "on") {
      return absl::InvalidArgumentError(
          "this msprof is aclprof's stand-in, which serves only --export=on and --analyze=on");
    }
    ASSIGN_OR_RETURN(const Inputs inputs, OpenInputs({output_}, {}));
    for (const Input& input : inputs.usable) {
      if (!input.run.raw) return absl::NotFoundError(input.name() + " has no raw data");
      if (export_ == "on") RETURN_IF_ERROR(Export(input));
      if (analyze_ == "on") RETURN_IF_ERROR(Analyze(input));
    }
    // torch_npu looks for the files every 0.1 s. If we end before it has seen them, its scheduler
    // can quit without their result.
    if (export_ == "on") SleepNs(500 * kMillisecond);
    return Exit::kSuccess;
  }

 private:
  // torch_npu starts to read once it sees a CSV or the database, so they get their names last.
  absl::Status Export(const Input& input) const {
    const fs::path& root = input.run.path;
    const fs::path scratch = root / ".exporting";
    std::error_code error;
    fs::remove_all(scratch, error);
    ExportTarget target = TargetFor(input, scratch, scratch / kVendorOutputFolder);
    target.for_torch_npu = true;
    target.tables = CsvTableNames();
    std::erase(target.tables, "kernel_details");
    std::vector<std::string> formats = {"db"};
    if (type_ != "db") formats.insert(formats.end(), {"csv", "json"});
    std::list<ExportFolder> folders;
    folders.emplace_back(formats, target, std::nullopt, nullptr);
    RETURN_IF_ERROR(Fill(folders, input, /*framework=*/false));

    const std::string database = absl::StrCat("msprof_", target.stamp, ".db");
    fs::rename(scratch / database, root / database, error);
    if (!error && type_ != "db") {
      // torch_npu would wait for ever for a capture that has no table.
      RETURN_IF_ERROR(WriteFile(target.directory / "aclprof_done.csv", ""));
      fs::remove_all(root / kVendorOutputFolder, error);
      fs::rename(target.directory, root / kVendorOutputFolder, error);
    }
    if (!error) fs::remove_all(scratch, error);
    if (!error) return absl::OkStatus();
    return absl::InternalError(
        absl::StrCat("cannot write to ", root.native(), ": ", error.message()));
  }

  absl::Status Analyze(const Input& input) const {
    const ExportTarget target = TargetFor(input, input.run.path, input.run.path / "analyze");
    std::list<ExportFolder> folders;
    ExportFolder& folder =
        folders.emplace_back(std::vector<std::string>(), target, std::nullopt, nullptr);
    folder.Add(MakeCommunicationDb(folder.target()));
    if (type_ != "db") folder.Add(MakeCommunicationJson(folder.target()));
    return Fill(folders, input, /*framework=*/false);
  }

  std::string output_;
  std::string export_;
  std::string analyze_;
  std::string type_;
  std::string reports_;
};

}  // namespace

std::unique_ptr<Command> MakeMsprofCommand() { return std::make_unique<MsprofCommand>(); }

}  // namespace aclprof
