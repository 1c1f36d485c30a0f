#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace aclprof::test {

inline std::filesystem::path SourcePath(std::string_view relative) {
  return std::filesystem::path(ACLPROF_SOURCE_DIR) / relative;
}

inline std::filesystem::path BuildPath(std::string_view relative) {
  return std::filesystem::path(ACLPROF_BINARY_DIR) / relative;
}

// Reference data, which lies beside the checkout and is no part of it.
inline std::filesystem::path SharedPath(std::string_view relative) {
  return SourcePath("../shared") / relative;
}

inline bool InCi() {
  const char* ci = std::getenv("CI");
  return ci != nullptr && std::string_view(ci) == "true";
}

#define REQUIRE_SHARED_DATA()                                          \
  if (!std::filesystem::exists(::aclprof::test::SharedPath("data"))) { \
    if (::aclprof::test::InCi()) FAIL() << "../shared is missing";     \
    GTEST_SKIP() << "needs the reference data in ../shared";           \
  }

class TempDir {
 public:
  TempDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "aclprof-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) std::abort();
    path_ = pattern;
  }
  TempDir(const TempDir&) = delete;
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace aclprof::test
