#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/status.h"
#include "base/file.h"
#include "export/text_buffer.h"

namespace aclprof {

// A file that another thread writes while its next part is being formatted.
class TextFile {
 public:
  // The file, and any folder above it, is made at the first write.
  explicit TextFile(std::filesystem::path path) : path_(std::move(path)) {}

  // For another thread. Its parts come between the trunk's, after all that the trunk has so far.
  explicit TextFile(TextFile* trunk);

  TextBuffer& text() { return text_; }

  // Call now and then: it starts a write if enough has gathered.
  void Spill() {
    if (text_.size() >= kSpillBytes) StartWrite();
  }

  // Returns the first error of all that was written.
  absl::Status Close();

  const std::filesystem::path& path() const { return path_; }

 private:
  static constexpr size_t kSpillBytes = 512 << 10;

  struct Output {
    std::mutex mutex;
    std::optional<OutputFile> file;
  };

  void StartWrite();
  void AwaitWrite();
  absl::Status Write(std::string_view text);

  std::filesystem::path path_;
  TextBuffer text_;
  absl::Status status_;
  std::shared_ptr<Output> output_ = std::make_shared<Output>();
  // While `write_` is valid, its thread owns `writing_`. It is last, so it is destroyed first.
  TextBuffer writing_;
  std::future<absl::Status> write_;
};

}  // namespace aclprof
