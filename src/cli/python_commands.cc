// The commands that the Python package implements, since they need DuckDB and pyarrow.
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/installation.h"

namespace aclprof {
namespace {

// Its first argument is where a build folder has the package.
constexpr const char* kStartPackage = R"(import sys
sys.path[0] = sys.argv.pop(1)
try:
    from aclprof.__main__ import main
except ImportError as error:
    sys.exit(f"aclprof: {sys.argv[1]} needs aclprof's Python package in {sys.executable} ({error}). "
             "In aclprof's source, run: pip install '.[fleet]'")
main())";

class PythonCommand final : public Command {
 public:
  PythonCommand(const char* name, const char* summary) : name_(name), summary_(summary) {}

  Usage Describe() override {
    return {.name = name_, .summary = summary_, .examples = "", .unparsed = &arguments_};
  }

  absl::StatusOr<Exit> Run() override {
    std::error_code ignored;
    const std::string built =
        std::filesystem::canonical(kOwnProgram, ignored).parent_path().parent_path() / "python";
    std::vector<const char*> words = {"python3", "-c", kStartPackage, built.c_str(), name_};
    for (const std::string& argument : arguments_) words.push_back(argument.c_str());
    words.push_back(nullptr);
    execvp(words[0], const_cast<char**>(words.data()));
    return absl::NotFoundError(absl::StrCat(name_,
                                            " needs python3 and aclprof's Python package. In "
                                            "aclprof's source, run: pip install '.[fleet]'"));
  }

 private:
  const char* name_;
  const char* summary_;
  std::vector<std::string> arguments_;
};

}  // namespace

std::unique_ptr<Command> MakeSqlCommand() {
  return std::make_unique<PythonCommand>("sql", "Query captures, or a lake of them, with SQL");
}

std::unique_ptr<Command> MakeFleetCommand() {
  return std::make_unique<PythonCommand>(
      "fleet", "Gather many hosts' captures, and find what got slower where");
}

}  // namespace aclprof
