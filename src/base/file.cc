#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace aclprof {

absl::Status FileError(std::string_view action, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", Absl(action), " ", path.native()));
}

absl::StatusOr<OutputFile> OutputFile::Create(std::filesystem::path path) {
  UniqueFd fd(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (!fd) return FileError("create", path);
  return OutputFile(std::move(fd), std::move(path));
}

absl::Status OutputFile::Reopen() {
  if (fd_.is_unchanged()) return absl::OkStatus();
  UniqueFd fd(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!fd) return FileError("reopen", path_);
  std::construct_at(&fd_, std::move(fd));  // Without a close: it can have the old number again.
  return absl::OkStatus();
}

absl::Status OutputFile::Truncate(uint64_t bytes) {
  RETURN_IF_ERROR(Reopen());
  if (ftruncate(fd_.get(), static_cast<off_t>(bytes)) != 0) return FileError("shorten", path_);
  return absl::OkStatus();
}

bool OutputFile::is_deleted() const {
  struct stat info {};
  return fd_.is_unchanged() && fstat(fd_.get(), &info) == 0 && info.st_nlink == 0;
}

absl::Status OutputFile::Write(Bytes bytes) {
  while (!bytes.empty()) {
    RETURN_IF_ERROR(Reopen());
    const ssize_t written = write(fd_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return FileError("write", path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
  return absl::OkStatus();
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view content) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  return file.Write(AsBytes(content));
}

absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view content) {
  return ReplaceFile(path, [&](OutputFile& file) { return file.Write(AsBytes(content)); });
}

absl::Status ReplaceFile(const std::filesystem::path& path,
                         absl::FunctionRef<absl::Status(OutputFile&)> write) {
  const std::string draft = absl::StrCat(path.native(), ".", gettid(), ".tmp");
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(draft));
  RETURN_IF_ERROR(write(file));
  if (std::rename(draft.c_str(), path.c_str()) != 0) return FileError("replace", path);
  return absl::OkStatus();
}

absl::Status CreateDirectories(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  errno = error.value();
  return error ? FileError("create", path) : absl::OkStatus();
}

absl::StatusOr<MappedFile> MappedFile::Open(const std::filesystem::path& path) {
  // O_NONBLOCK: opening a FIFO must not wait for a writer.
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info {};
  if (!fd || fstat(fd.get(), &info) != 0) return FileError("open", path);
  if (!S_ISREG(info.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat(path.native(), " is not a regular file"));
  }
  MappedFile file;
  if (info.st_size == 0) return file;
  void* data = mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  if (data == MAP_FAILED) return FileError("map", path);
  file.bytes_ = {static_cast<const uint8_t*>(data), static_cast<size_t>(info.st_size)};
  return file;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace aclprof
