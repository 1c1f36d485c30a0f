#pragma once

#include <filesystem>
#include <utility>

#include "absl/status/statusor.h"
#include "base/bytes.h"

namespace aclprof {

// "cannot <action> <path>: <what errno says>"
absl::Status FileError(std::string_view action, const std::filesystem::path& path);

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// A file open for writing, without a buffer.
class OutputFile {
 public:
  // Creates the file, or empties it.
  static absl::StatusOr<OutputFile> Create(std::filesystem::path path);

  absl::Status Write(Bytes bytes);
  int fd() const { return fd_.get(); }
  const std::filesystem::path& path() const { return path_; }

 private:
  OutputFile(UniqueFd fd, std::filesystem::path path)
      : fd_(std::move(fd)), path_(std::move(path)) {}

  UniqueFd fd_;
  std::filesystem::path path_;
};

absl::Status WriteFile(const std::filesystem::path& path, std::string_view content);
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
