#pragma once

#include <filesystem>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "base/descriptor.h"

namespace aclprof {

// "cannot <action> <path>: <what errno says>"
absl::Status FileError(std::string_view action, const std::filesystem::path& path);

// A file open for appending, without a buffer. If the host closes it, it is opened again.
class OutputFile {
 public:
  // Creates the file, or empties it.
  static absl::StatusOr<OutputFile> Create(std::filesystem::path path);

  absl::Status Write(Bytes bytes);
  absl::Status Truncate(uint64_t bytes);
  bool is_deleted() const;
  const std::filesystem::path& path() const { return path_; }

 private:
  OutputFile(UniqueFd fd, std::filesystem::path path)
      : fd_(std::move(fd)), path_(std::move(path)) {}

  absl::Status Reopen();

  UniqueFd fd_;
  std::filesystem::path path_;
};

absl::Status WriteFile(const std::filesystem::path& path, std::string_view content);
// A reader sees the old file or the new, never a part.
absl::Status ReplaceFile(const std::filesystem::path& path,
                         absl::FunctionRef<absl::Status(OutputFile&)> write);
absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view content);
absl::Status CreateDirectories(const std::filesystem::path& path);

// A whole regular file, mapped read-only.
class MappedFile {
 public:
  static absl::StatusOr<MappedFile> Open(const std::filesystem::path& path);

  MappedFile() = default;
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  std::string_view text() const { return AsText(bytes_); }

 private:
  Bytes bytes_;
};

}  // namespace aclprof
