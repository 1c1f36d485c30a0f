#include "export/text_file.h"

#include "base/status_macros.h"

namespace aclprof {

absl::Status TextFile::Close() {
  AwaitWrite();
  if (status_.ok()) status_ = Write(text_.view());
  text_.clear();
  output_ = std::make_shared<Output>();
  return status_;
}

TextFile::TextFile(TextFile* trunk) : path_(trunk->path_), output_(trunk->output_) {
  trunk->StartWrite();
  trunk->AwaitWrite();
}

void TextFile::StartWrite() {
  AwaitWrite();
  text_.swap(writing_);
  text_.clear();
  if (status_.ok()) write_ = std::async([this] { return Write(writing_.view()); });
}

void TextFile::AwaitWrite() {
  if (write_.valid()) status_.Update(write_.get());
}

absl::Status TextFile::Write(std::string_view text) {
  const std::lock_guard lock(output_->mutex);
  std::optional<OutputFile>& file = output_->file;
  if (!file) {
    RETURN_IF_ERROR(CreateDirectories(path_.parent_path()));
    ASSIGN_OR_RETURN(file, OutputFile::Create(path_));
  }
  return file->Write(AsBytes(text));
}

}  // namespace aclprof
