// The files that come with the command, and how a program's environment comes to use them.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace aclprof {

inline constexpr char kOwnProgram[] = "/proc/self/exe";

// What to add to our own environment for a program.
class ProgramEnvironment {
 public:
  using Variables = std::map<std::string, std::string>;

  static absl::StatusOr<ProgramEnvironment> Make(Variables variables = {});

  // The value that the program would get, or "".
  std::string Get(const std::string& name) const;
  void Set(const std::string& name, const std::string& value) { variables_[name] = value; }
  const Variables& variables() const { return variables_; }

  // Of a file or folder in our `lib`.
  absl::StatusOr<std::filesystem::path> Find(const char* name) const;
  // These two also take such names.
  absl::Status Preload(const char* library);
  absl::Status PutFirst(const std::string& variable, const char* folder);
  // libaclprof.so, as the target of mstx and NVTX too. With `mspti`, also our libmspti.so.
  absl::Status PreloadProfiler(bool mspti);

 private:
  ProgramEnvironment(std::filesystem::path lib, Variables variables)
      : lib_(std::move(lib)), variables_(std::move(variables)) {}

  std::filesystem::path lib_;
  Variables variables_;
};

}  // namespace aclprof
