#include "export/text_file.h"

#include "base/status_macros.h"

namespace aclprof {

absl::Status TextFile::Close() {
  AwaitWrite();
  if (status_.ok()) status_ = Write(text_.view());
  text_.clear();
  file_.reset();
  return status_;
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
  if (!file_) {
    RETURN_IF_ERROR(CreateDirectories(path_.parent_path()));
    ASSIGN_OR_RETURN(file_, OutputFile::Create(path_));
  }
  return file_->Write(AsBytes(text));
}

}  // namespace aclprof
