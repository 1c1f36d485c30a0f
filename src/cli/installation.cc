#include "cli/installation.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"

namespace aclprof {

absl::StatusOr<ProgramEnvironment> ProgramEnvironment::Make(Variables variables) {
  std::error_code error;
  const std::filesystem::path lib =
      std::filesystem::canonical(kOwnProgram, error).parent_path().parent_path() / "lib";
  if (lib.native().find_first_of(" :") != std::string::npos) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot preload from ", lib.native(), ": LD_PRELOAD takes no path with a space or colon"));
  }
  return ProgramEnvironment(lib, std::move(variables));
}

std::string ProgramEnvironment::Get(const std::string& name) const {
  if (const auto set = variables_.find(name); set != variables_.end()) return set->second;
  return std::string(absl::NullSafeStringView(std::getenv(name.c_str())));
}

absl::StatusOr<std::filesystem::path> ProgramEnvironment::Find(const char* name) const {
  std::filesystem::path path = lib_ / name;
  if (std::error_code error; !std::filesystem::exists(path, error)) return FileError("find", path);
  return path;
}

// After the others, because a sanitizer's runtime insists on being first.
absl::Status ProgramEnvironment::Preload(const char* library) {
  ASSIGN_OR_RETURN(const std::string path, Find(library));
  const std::string others = Get("LD_PRELOAD");
  Set("LD_PRELOAD", others.empty() ? path : absl::StrCat(others, ":", path));
  return absl::OkStatus();
}

absl::Status ProgramEnvironment::PutFirst(const std::string& variable, const char* folder) {
  ASSIGN_OR_RETURN(const std::string path, Find(folder));
  const std::string others = Get(variable);
  Set(variable, others.empty() ? path : absl::StrCat(path, ":", others));
  return absl::OkStatus();
}

absl::Status ProgramEnvironment::PreloadProfiler(bool mspti) {
  constexpr char kLibrary[] = "libaclprof.so.1";
  RETURN_IF_ERROR(Preload(kLibrary));
  Set("MSTX_INJECTION_PATH", lib_ / kLibrary);
  Set("NVTX_INJECTION64_PATH", lib_ / kLibrary);
  return mspti ? Preload("aclprof/libmspti.so") : absl::OkStatus();
}

}  // namespace aclprof
